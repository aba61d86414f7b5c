// Package shard is the column store: typed vectors, compressed columns,
// immutable shards, tables, snapshots and transactions.
package shard

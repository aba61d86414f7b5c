// Package shard is the column store: typed vectors, compressed columns,
// immutable shards, tables, indexes, snapshots and transactions. It knows
// nothing of Scheme, and nothing of files beyond the bytes of a column.
//
// # Columns
//
// Values enter and leave as a [Vector]. [Encode] turns one into an immutable
// [Column] in two independent layers: a [Coding] maps values to codes in narrow
// lanes, keeping their order, and a [Layout] maps rows to those codes. Kernels
// therefore meet three lane widths and three kinds of plain value, whatever
// the data looks like.
//
// # Tables
//
// A [Table] is one immutable version of a table: a list of shards, the last of
// which may be a plain tail that later versions go on filling. A write makes a
// new version that shares nearly everything with the old:
//
//	Snapshot → Table → Shard → part (one column) → Source → Column
//	                     │       └ patches             └ orders of indexes
//	                     └ deleted rows
//
// Updates become patches, and deletions become marks. Both are folded in when
// they grow, which moves rows between shards, so writes find their rows by
// ordinal: a number that a row keeps for life.
//
// # Transactions
//
// Readers take a [Snapshot] from a [DB] and never wait. Writers take turns, each
// in a [Txn]. Every write is a [Change], and a commit hands its changes to the
// [Journal], if there is one, before readers see them.
//
// # Indexes
//
// [Table.Select] turns a [Condition] into the rows worth reading, and
// [Table.Ordered] walks them in order. Both may offer too many, so callers
// apply their own filter. Keys that ascend in row order are found by search,
// and others through a hash table that versions share. Every other index is
// kept by shard, and built by the first reader that needs it.
//
// # Caveats
//
// Immutable things fill caches when they are read, and must not be copied. A
// read may have to load a column, and so may fail. An old snapshot keeps its
// memory alive for as long as it is held.
package shard

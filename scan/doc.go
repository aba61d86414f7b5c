// Package scan runs Scheme procedures over the rows of a table: filter, map and
// reduce, in row order or in sorted order.
//
// A scan gives what plain interpretation of its callbacks, one row at a time, would
// give. Everything here is a faster way to that result, taken only where the effects
// of the callbacks allow it:
//
//  1. The filter's conditions prune shards and pick an index.
//  2. The filter runs over the shards that are left, in parallel and in kernels, and
//     leaves a Selection of rows for each.
//  3. Map and reduce take one of five ways. A reduce that amounts to sums, minima and
//     the like is run as typed aggregates. One that keeps the best row sees only the
//     contenders. One with a second stage folds each shard by itself. Any other folds,
//     in order, what the map computed in parallel. Callbacks that touch shared state
//     are interpreted in row order.
//
// The fast ways buffer their writes and have no other effects. So when one meets an
// error, its work is dropped and plain interpretation finds the error that comes first.
//
// How rows are cut into batches and tasks depends only on the shards and on which rows
// pass. That makes float sums come out the same with any workers and indexes.
//
// The sub-packages hold the parts that know nothing of callbacks: expr compiles
// expressions, group folds by key, order sorts, and cell converts values. Queries run
// on the same parts: start at package relation, and then read package query.
package scan

// Package relation holds the rows and columns that the operators of a query pass on.
//
// A Relation is a set of rows: shards, each with a selection. Its rows are numbered
// from 0 in row order. It holds no values. Those come from Columns, which are read a
// batch at a time through a Reader, and only for the rows of that batch. A column is
//
//   - stored in the shards of a table,
//   - computed from other columns of the same rows,
//   - spread from an Array that has a value for each row of a relation,
//   - fetched from a column of another relation, by row number, or
//   - lazy: it becomes one of the others once it is known which rows are asked for.
//
// A column that holds for a relation holds for any subset of its rows, so a filter or a
// limit changes no column. An operator that reorders or repeats rows starts a new
// relation, and fetches the old columns into it.
//
// Filters are put off too, until somebody needs the rows. Then those that have piled
// up run together, prune shards and use indexes, and stop early if few rows are wanted.
//
// Everything belongs to one Run and to the goroutine that started it. Only Readers
// and Builders work on other goroutines, which Walk starts.
package relation

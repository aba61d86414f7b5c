// Package delta keeps the result of a query up to date, at the cost of the change.
//
// It executes the plans that the delta rules of the standard library make. A plan is a
// tree of operators, each of which passes on how its rows have changed since the last
// time: a sequence of rows, each with a multiplicity of 1 or -1. A row's values lie in
// registers while it is passed on, so nothing is allocated for it on the way.
//
// Each row also has a place: bytes that tell it from its duplicates, and that sort in
// row order. The place of a table's row is its ordinal, that of a joined row those of
// its two halves, and that of a group its key.
//
// The first state is built by the operators of queries, from all rows at once, and so is
// the state after a change that is too large to pass on row by row.
//
// The change of a table is found by comparing two of its versions, so nothing piles up
// between reads, and a result can go back as well as forward. Joins, distinct and top
// keep only ordinals, and read rows again from those versions. Where their input is not
// a table, it is stored as one first, as the result is.
//
// An update may raise an error that the query would not: for a row that existed only on
// the way, or for a value that has no place, such as a list as a key. The Result is then
// of no more use, and the query itself has the last word.
package delta

// Package memo stores the results of queries, with the versions of the tables
// that they were computed from. It neither runs queries nor matches them.
//
// # Model
//
// An [Entry] is a query in closed form and its latest [Result]. A view is an entry
// with a name. A result serves only a snapshot that has exactly the versions in its
// [Stamp], and a database never hands out a version twice, so a result may be out
// of date but is never wrong.
//
// The entries of a database are rows of a table in the reserved [Schema], and each
// saved result is a table beside it. So adding or removing one is part of a
// transaction, a snapshot has its own [Catalog], and the log, checkpoints and
// backups know nothing about them. A saved result is committed after the versions
// that it names, so no crash can keep the one and lose the others.
//
// Readers never write. A result that a reader brings up to date stays in memory
// until [Store.Save]; without that, the next process finds the older one.
//
// An entry that cannot leave its interpreter stands on that interpreter's [Shelf].
package memo

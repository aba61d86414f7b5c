// Package persist keeps a database of [shard] tables in a directory. Its
// sub-packages read and write CSV, JSON Lines and Parquet.
//
// # Model
//
// A directory holds a checkpoint and a log. The checkpoint is a manifest, which
// describes every table, and immutable shard files, which hold each column of each
// shard as one compressed, checksummed block. The log holds the values of the
// commits since then. Opening reads the manifest and replays the log; a block is
// read when its column is first used.
//
// A commit is appended during the writer's turn and synced after it, so commits
// that arrive during one sync share the next. Readers see a commit only once it is
// synced. When the log is long, a checkpoint in the background starts a new log,
// writes the columns that have changed, replaces the manifest and removes what is
// no longer needed. A bulk load or a very large commit skips the log, and is itself
// a checkpoint. So are closing, and opening after a crash.
//
// # Guarantees
//
// A commit that has returned survives the death of the process and a power loss.
// One that has not is whole or absent. The end of the log may be torn by a crash,
// and is then dropped with a notice. Any other damage is a [*CorruptError].
//
// After a write or a sync has failed, nothing is retried, because the operating
// system may have dropped the data. The commit's error wraps [ErrNotCommitted] or
// [ErrOutcomeUnknown], later commits get [ErrFailed], and reading goes on.
//
// # Caveats
//
// The disk must keep what it has synced, also beside a sector that is being
// written. Between a crash and the next opening, damage to the very last record
// cannot be told from a torn write. The lock is advisory, and no better than the
// file system's, which matters on a network.
//
// docs/storage.md draws the files.
package persist

// Package vfs is all that the database asks of a file system, so that tests
// can supply one that crashes and fails.
package vfs

import (
	"errors"
	"io"
)

// ErrLocked is returned by [FS.Lock] when somebody else holds the lock.
var ErrLocked = errors.New("the database is already open, in this process or another")

// FS is a file system. Nothing that it does is sure to outlive a power loss
// until it is synced: a file's bytes by [File.Sync], and the creation, renaming
// or removal of a name by SyncDir of its directory. Goroutines may share it.
type FS interface {
	// Mkdir creates a directory whose parent exists.
	Mkdir(path string) error
	// List returns the names in a directory, sorted.
	List(dir string) ([]string, error)
	// SyncDir makes the names in a directory durable.
	SyncDir(dir string) error
	// Create creates or empties a file, and opens it for reading and writing.
	Create(path string) (File, error)
	// Open opens a file for reading.
	Open(path string) (File, error)
	// Edit opens an existing file for reading and writing.
	Edit(path string) (File, error)
	// Rename replaces to with from, atomically.
	Rename(from, to string) error
	// Remove removes a file's name. Whoever has it open can still read it.
	Remove(path string) error
	// Lock takes an exclusive lock, without waiting, until the result is closed
	// or the process ends.
	Lock(path string) (io.Closer, error)
}

// File is an open file. Goroutines may share it.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	// Size returns the length of the file.
	Size() (int64, error)
	// Sync makes the file's bytes and length durable.
	Sync() error
}

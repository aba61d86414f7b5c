package memlisp

import (
	"errors"
	"log"

	"github.com/memlisp/memlisp/shard"
)

// The errors of a database that hosts may want to tell apart, with errors.Is.
var (
	// ErrClosed means that the database has been closed.
	ErrClosed = shard.ErrClosed
	// ErrRepeatedKey means that a write would have left two rows with one key.
	ErrRepeatedKey = shard.ErrRepeatedKey
)

// A DB is a set of tables. Goroutines may share it.
type DB struct {
	tables *shard.DB
}

type diskOptions struct {
	NoSync bool
	Notice func(string)
}

// An OpenOption changes how Open keeps a database on disk.
type OpenOption struct{ apply func(*diskOptions) }

// WithNoSync lets a commit return before the disk has it. A crash of the
// machine may then take the last commits with it.
func WithNoSync() OpenOption {
	return OpenOption{func(o *diskOptions) { o.NoSync = true }}
}

// WithRecoveryNotices sends what the database has to say about its files, such
// as that it dropped an unfinished commit, to handle instead of the standard logger.
func WithRecoveryNotices(handle func(message string)) OpenOption {
	return OpenOption{func(o *diskOptions) { o.Notice = handle }}
}

func logNotice(message string) { log.Print("memlisp: ", message) }

// Open opens the database in dir, which it creates if need be. If dir is empty,
// the tables live in memory.
func Open(dir string, options ...OpenOption) (*DB, error) {
	if dir == "" {
		return &DB{tables: shard.NewDB(shard.Options{})}, nil
	}
	return nil, errors.New("tables cannot be kept on disk yet")
}

// Close releases the directory. Later reads and writes fail with ErrClosed.
func (db *DB) Close() error {
	db.tables.Close()
	return nil
}

// A TableInfo names a stored table and its columns.
type TableInfo struct {
	Schema, Name string
	Columns      []string
}

// Tables lists the stored tables, sorted by schema and name.
func (db *DB) Tables() []TableInfo {
	var list []TableInfo
	for _, table := range db.tables.Snapshot().Tables() {
		info := TableInfo{Schema: table.Name().Schema, Name: table.Name().Table}
		for _, column := range table.Columns() {
			info.Columns = append(info.Columns, column.Name)
		}
		list = append(list, info)
	}
	return list
}

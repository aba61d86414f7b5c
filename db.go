package memlisp

import (
	"log"

	"github.com/memlisp/memlisp/persist"
	"github.com/memlisp/memlisp/shard"
)

// The errors of a database that hosts may want to tell apart, with errors.Is.
var (
	// ErrLocked means that the directory is open already, here or in another process.
	ErrLocked = persist.ErrLocked
	// ErrClosed means that the database has been closed.
	ErrClosed = shard.ErrClosed
	// ErrRepeatedKey means that a write would have left two rows with one key.
	ErrRepeatedKey = shard.ErrRepeatedKey
	// ErrOutcomeUnknown means that the disk failed during a commit, which may
	// or may not be there when the database is opened again.
	ErrOutcomeUnknown = persist.ErrOutcomeUnknown
)

// A DB is a set of tables. Goroutines may share it.
type DB struct {
	tables *shard.DB
	store  *persist.Store // nil in memory
}

// An OpenOption changes how Open keeps a database on disk.
type OpenOption struct{ apply func(*persist.Options) }

// WithNoSync lets a commit return before the disk has it. A crash of the
// machine may then take the last commits with it.
func WithNoSync() OpenOption {
	return OpenOption{func(o *persist.Options) { o.NoSync = true }}
}

// WithRecoveryNotices sends what the database has to say about its files, such
// as that it dropped an unfinished commit, to handle instead of the standard logger.
func WithRecoveryNotices(handle func(message string)) OpenOption {
	return OpenOption{func(o *persist.Options) { o.Notice = handle }}
}

func logNotice(message string) { log.Print("memlisp: ", message) }

// Open opens the database in dir, which it creates if need be. If dir is empty,
// the tables live in memory.
func Open(dir string, options ...OpenOption) (*DB, error) {
	if dir == "" {
		return &DB{tables: shard.NewDB(shard.Options{})}, nil
	}
	settings := persist.Options{Notice: logNotice}
	for _, option := range options {
		option.apply(&settings)
	}
	store, err := persist.Open(dir, settings)
	if err != nil {
		return nil, err
	}
	return &DB{store.DB(), store}, nil
}

// Close releases the directory. Later reads and writes fail with ErrClosed.
func (db *DB) Close() error {
	defer db.tables.Close()
	if db.store == nil {
		return nil
	}
	return db.store.Close()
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

package memlisp

import (
	"context"
	"log"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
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
	memo   memo.Store
}

// An OpenOption changes how Open keeps a database.
type OpenOption struct{ apply func(*openSettings) }

type openSettings struct {
	persist.Options
	memoBudget int
}

// WithMemoBudget bounds the bytes of the results that memo-set! stores, in the
// place of 256 MiB. Beyond it, the least useful are evicted.
func WithMemoBudget(bytes int) OpenOption {
	return OpenOption{func(o *openSettings) { o.memoBudget = max(bytes, 1) }}
}

// WithNoSync lets a commit return before the disk has it. A crash of the
// machine may then take the last commits with it.
func WithNoSync() OpenOption {
	return OpenOption{func(o *openSettings) { o.NoSync = true }}
}

// WithRecoveryNotices sends what the database has to say about its files, such
// as that it dropped an unfinished commit, to handle instead of the standard logger.
func WithRecoveryNotices(handle func(message string)) OpenOption {
	return OpenOption{func(o *openSettings) { o.Notice = handle }}
}

func logNotice(message string) { log.Print("memlisp: ", message) }

// Open opens the database in dir, which it creates if need be. If dir is empty,
// the tables live in memory.
func Open(dir string, options ...OpenOption) (*DB, error) {
	settings := openSettings{Notice: logNotice}
	for _, option := range options {
		option.apply(&settings)
	}
	if dir == "" {
		return &DB{tables: shard.NewDB(shard.Options{}), memo: memo.Store{Budget: settings.memoBudget}}, nil
	}
	store, err := persist.Open(dir, settings.Options)
	if err != nil {
		return nil, err
	}
	return &DB{tables: store.DB(), store: store, memo: memo.Store{Budget: settings.memoBudget}}, nil
}

// Close releases the directory. Later reads and writes fail with ErrClosed.
func (db *DB) Close() error {
	defer db.tables.Close()
	if db.store == nil {
		return nil
	}
	// Results that are not saved are computed again, so they are not worth a wait or an error.
	_ = db.memo.Save(db.tables, 10*time.Millisecond)
	return db.store.Close()
}

// A TableInfo names a stored table and its columns.
type TableInfo struct {
	Schema, Name string
	Columns      []string
}

// Tables lists the stored tables and views, sorted by schema and name. A view
// whose query raises an error has no columns, and a closed database no tables.
func (db *DB) Tables() []TableInfo {
	var list []TableInfo
	in := db.NewInterp()
	_ = in.lisp.Do(context.Background(), func(t *lisp.Thread) {
		in.session.Listing(t, "", func(name shard.Name, table *shard.Table) {
			info := TableInfo{Schema: name.Schema, Name: name.Table}
			for i := 0; table != nil && i < len(table.Columns()); i++ {
				info.Columns = append(info.Columns, table.Columns()[i].Name)
			}
			list = append(list, info)
		})
	})
	return list
}

package shard

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
)

// Options tune a database. The zero value gives the defaults.
type Options struct {
	// ShardRows is the most rows in a shard: MaxRows unless it is set lower.
	ShardRows int
	// IndexBytes bounds the memory of automatic indexes: 256 MiB unless it is
	// set. A negative number turns them off.
	IndexBytes int64
}

// A DB is a set of tables that goroutines may share. Readers take snapshots and
// never wait; writers take turns.
type DB struct {
	shardRows int
	published atomic.Pointer[Snapshot]
	closed    atomic.Bool
	budget    budget
	news      atomic.Pointer[chan struct{}] // nil while nobody waits

	// turn is held while a writer runs, and guards the fields below.
	turn    *Turn
	journal Journal
	head    *Snapshot    // the last commit, which may not be published yet
	durable func() error // waits until head may be published
	clock   uint64       // the last version handed out
	spare   spare
}

// spare is room that writers use in turn, so that a small write allocates only
// what the table keeps.
type spare struct {
	ordinals []int64
	rows     []uint16
	columns  []int
	values   []Vector
	matching matching
}

// NewDB returns an empty database that lives in memory until it is given a journal.
func NewDB(options Options) *DB {
	db := &DB{shardRows: MaxRows, turn: NewTurn(), head: new(Snapshot)}
	if options.ShardRows > 0 {
		db.shardRows = min(options.ShardRows, MaxRows)
	}
	db.budget.db, db.budget.limit, db.budget.off = db, cmp.Or(options.IndexBytes, defaultIndexBytes), options.IndexBytes < 0
	db.published.Store(db.head)
	return db
}

// SetJournal makes every later commit go through j.
func (db *DB) SetJournal(j Journal) {
	_ = db.turn.Take(context.Background()) // which never ends
	db.journal = j
	db.turn.Leave()
}

// ShardRows returns the most rows in a shard.
func (db *DB) ShardRows() int { return db.shardRows }

// Snapshot returns the tables as of the last durable commit.
func (db *DB) Snapshot() *Snapshot { return db.published.Load() }

// Close makes every later Begin and Commit fail.
func (db *DB) Close() {
	db.closed.Store(true)
	db.announce()
}

// Closed reports whether Close was called.
func (db *DB) Closed() bool { return db.closed.Load() }

// Begin waits for the writer's turn, or until ctx ends. The caller must end the
// transaction with Commit or Rollback.
func (db *DB) Begin(ctx context.Context) (*Txn, error) {
	if err := db.takeTurn(ctx); err != nil {
		return nil, err
	}
	return &Txn{db: db, ctx: ctx, snapshot: db.head}, nil
}

var spareTxns = sync.Pool{New: func() any { return new(Txn) }}

// Transact runs f in a transaction, and commits it unless f fails or panics.
// Nobody may use the transaction afterwards.
func (db *DB) Transact(ctx context.Context, f func(tx *Txn) error) error {
	if err := db.takeTurn(ctx); err != nil {
		return err
	}
	tx := spareTxns.Get().(*Txn)
	*tx = Txn{db: db, ctx: ctx, snapshot: db.head}
	defer func() {
		tx.Rollback()
		*tx = Txn{ended: true}
		spareTxns.Put(tx)
	}()
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (db *DB) takeTurn(ctx context.Context) error {
	if err := db.turn.Take(ctx); err != nil {
		return err
	}
	if db.Closed() {
		db.turn.Leave()
		return ErrClosed
	}
	return nil
}

// publish shows s to readers, unless they already see a later commit.
func (db *DB) publish(s *Snapshot) {
	for {
		seen := db.published.Load()
		if seen.version >= s.version || db.published.CompareAndSwap(seen, s) {
			db.announce()
			return
		}
	}
}

// News returns a channel that is closed once readers see another commit, or the
// database is closed. To miss nothing, call it before taking a snapshot.
func (db *DB) News() <-chan struct{} {
	for {
		if news := db.news.Load(); news != nil {
			return *news
		}
		db.news.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

func (db *DB) announce() {
	if news := db.news.Load(); news != nil && db.news.CompareAndSwap(news, nil) {
		close(*news)
	}
}

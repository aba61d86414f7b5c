package builtins

import (
	"errors"
	"slices"
	"sync"

	"github.com/memlisp/memlisp/internal/grid"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/persist"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

// ErrReadOnly is the cause of the error that a write gets in a read-only session.
var ErrReadOnly = errors.New("the database is read-only for this interpreter")

// A Session is one interpreter's connection to a database, kept in its
// lisp.Config.Host. The exported fields are set before the first run.
//
// It belongs to the interpreter's goroutine. While that waits inside Read or
// Write, forked threads may read tables, and insert inside Defer.
type Session struct {
	DB *shard.DB
	// Store keeps DB in a directory. It is nil if DB lives in memory.
	Store *persist.Store
	// Memo holds the stored results of DB. All its sessions must share one.
	Memo *memo.Store
	// Schemas lists the schemas that scripts can see. If it is nil, they see all.
	Schemas  []string
	ReadOnly bool
	// Notice, if it is set, receives remarks that are not errors.
	Notice func(message string)
	// ResultRow, if it is set, receives the argument of each call to resultrow.
	ResultRow func(t *lisp.Thread, row lisp.Value)
	// Screen, if it is set, describes the terminal that standard output is.
	Screen func() grid.Screen
	// Files holds the settings for reading and writing tables as files.
	Files Files
	// Scans runs the scans, and keeps their compiled callbacks.
	Scans scan.Engine

	tx       *shard.Txn
	pinned   *shard.Snapshot
	held     int   // the bytes of uncommitted writes that count against the memory limit
	rows     batch // room for converting the rows of a small insert
	forked   forkedQueries
	handlers handlers
	memo     memoState
	deferred sync.Map // from a forked *lisp.Thread to its *Inserts
}

// SessionOf returns the session of t's interpreter.
func SessionOf(t *lisp.Thread) *Session {
	s, ok := t.Config().Host.(*Session)
	if !ok {
		lisp.Fail("this interpreter has no database")
	}
	return s
}

// Allows reports whether scripts can see a schema.
func (s *Session) Allows(schema string) bool {
	return schema != memo.Schema && (s.Schemas == nil || slices.Contains(s.Schemas, schema))
}

// Snapshot returns the tables as a statement that starts now sees them.
func (s *Session) Snapshot(t *lisp.Thread) *shard.Snapshot {
	switch {
	case s.tx != nil:
		return s.tx.Snapshot()
	case s.pinned != nil:
		return s.pinned
	case s.DB.Closed():
		lisp.Check(shard.ErrClosed)
	}
	return Snapshot(t.Context(), s.DB)
}

// Read runs f, during which every read sees the same commits of other sessions.
func (s *Session) Read(t *lisp.Thread, f func()) {
	if s.tx == nil && s.pinned == nil {
		s.pinned = s.Snapshot(t)
		defer func() { s.pinned = nil }()
	}
	f()
}

// Write runs f as one statement: in a savepoint of the transaction in progress,
// or else in a transaction of its own. Whatever f raises undoes its writes.
func (s *Session) Write(t *lisp.Thread, f func(tx *shard.Txn)) {
	s.CheckWritable()
	// Try runs the after thunks of dynamic-wind while their writes can still be undone.
	run := func(tx *shard.Txn) error { return t.Try(func() { f(tx) }) }
	if s.tx != nil {
		kept := s.held
		defer func() {
			if s.held > kept {
				t.Release(s.held - kept)
				s.held = kept
			}
		}()
		lisp.Check(inSavepoint(s.tx, run))
		kept = s.held
		return
	}
	lisp.Check(Write(t.Context(), s.DB, func(tx *shard.Txn) error {
		s.tx = tx
		defer func() {
			t.Release(s.held)
			s.tx, s.held = nil, 0
		}()
		return run(tx)
	}))
	if s.pinned != nil {
		s.pinned = Snapshot(t.Context(), s.DB)
	}
}

// MayWrite runs f, which might write: inside Write, or inside Read if the
// session could not write anyway.
func (s *Session) MayWrite(t *lisp.Thread, f func()) {
	if s.ReadOnly {
		s.Read(t, f)
	} else {
		s.Write(t, func(*shard.Txn) { f() })
	}
}

// CheckWritable raises ErrReadOnly if the session may not change the database.
func (s *Session) CheckWritable() {
	if s.ReadOnly {
		lisp.Check(ErrReadOnly)
	}
}

// Charge counts the bytes of a write, inside Write, against the memory limit
// until the transaction ends.
func (s *Session) Charge(t *lisp.Thread, bytes int) {
	if bytes > 0 {
		t.Hold(bytes)
		s.held += bytes
	}
}

package builtins

import (
	"context"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

var transactionBuiltins = []lisp.Builtin{
	{
		Name: "call-with-transaction", Params: "thunk", Effects: lisp.Calls0 | lisp.ReadsTables | lisp.WritesTables,
		Doc: "Calls thunk in a transaction, as the transaction form does with its body.",
		Fn1: func(t *lisp.Thread, thunk lisp.Value) (result lisp.Value) {
			thunk.AsProcedure()
			SessionOf(t).MayWrite(t, func() { result = t.Call(thunk) })
			return result
		},
	},
}

// A loan lets a host function use its caller's transaction until it returns.
// The lock is for a function that hands its context to goroutines.
type loan struct {
	sync.Mutex
	tx *shard.Txn // nil once the function has returned
}

// loanKey finds the loan for one database in a context.
type loanKey struct{ db *shard.DB }

// Lend calls f, a host function, with a context through which Write, Snapshot
// and other sessions join the transaction in progress, if there is one.
func (s *Session) Lend(ctx context.Context, f func(ctx context.Context)) {
	if s.tx == nil {
		f(ctx)
		return
	}
	l := &loan{tx: s.tx}
	defer func() {
		l.Lock()
		defer l.Unlock()
		l.tx = nil
	}()
	f(context.WithValue(ctx, loanKey{s.DB}, l))
}

// borrow returns the open loan that ctx carries, locked, or nil.
func borrow(ctx context.Context, db *shard.DB) *loan {
	l, ok := ctx.Value(loanKey{db}).(*loan)
	if !ok {
		return nil
	}
	if l.Lock(); l.tx == nil {
		l.Unlock()
		return nil
	}
	return l
}

// Snapshot returns the tables of the transaction that ctx was lent, or else
// those of the last commit.
func Snapshot(ctx context.Context, db *shard.DB) *shard.Snapshot {
	if l := borrow(ctx, db); l != nil {
		defer l.Unlock()
		return l.tx.Snapshot()
	}
	return db.Snapshot()
}

// Write runs f as one statement: in the transaction that ctx was lent, or else
// in one of its own. If f fails or panics, its writes are undone.
func Write(ctx context.Context, db *shard.DB, f func(tx *shard.Txn) error) error {
	if l := borrow(ctx, db); l != nil {
		defer l.Unlock()
		return inSavepoint(l.tx, f)
	}
	return db.Transact(ctx, f)
}

func inSavepoint(tx *shard.Txn, f func(tx *shard.Txn) error) error {
	start, done := tx.Savepoint(), false
	defer func() {
		if !done {
			tx.RollbackTo(start)
		}
	}()
	if err := f(tx); err != nil {
		return err
	}
	done = true
	return tx.Release(start)
}

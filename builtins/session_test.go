package builtins_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
	"github.com/memlisp/memlisp/stdlib"
)

// contents reads a table without a scan.
var contents = lisp.Builtin{Name: "contents", Params: "table", Effects: lisp.ReadsTables | lisp.Fresh,
	Fn1: func(t *lisp.Thread, v lisp.Value) lisp.Value {
		table := builtins.SessionOf(t).Source(t, v)
		var rows []lisp.Value
		for _, s := range table.Shards() {
			for row := range s.Len() {
				cells := make([]lisp.Value, len(table.Columns()))
				for column := range cells {
					c, err := s.Get(column, row)
					lisp.Check(err)
					cells[column] = cell.Value(t, c)
				}
				if !s.Deleted().Has(row) {
					rows = append(rows, t.List(cells...))
				}
			}
		}
		return t.List(rows...)
	}}

var tableEnvironment = sync.OnceValue(func() *lisp.Environment {
	all := append(append(library.Builtins(), builtins.Builtins()...), []lisp.Builtin{contents})
	return lisp.NewEnvironment(lisp.Definitions{Builtins: all, Libraries: stdlib.Files})
})

func connect(s *builtins.Session) *lisp.Interp {
	return tableEnvironment().NewInterp(lisp.Config{Host: s})
}

// withCounter returns a database with the table main.t, of one row.
func withCounter(t *testing.T) *shard.DB {
	t.Helper()
	db := shard.NewDB(shard.Options{})
	lisptest.Run(t, connect(&builtins.Session{DB: db}), "setup", `
		(create-table nil 't '((id int key) (n int)))
		(test 1 (insert nil 't '(id n) '((0 0))))`)
	return db
}

func TestTables(t *testing.T) {
	for _, rows := range []int{2, shard.MaxRows} {
		lisptest.Files(t, "testdata/tables/*.scm", func(*testing.T) *lisp.Interp {
			return connect(&builtins.Session{DB: shard.NewDB(shard.Options{ShardRows: rows})})
		})
	}
}

func TestSessionsTakeTurns(t *testing.T) {
	db := withCounter(t)
	var sessions sync.WaitGroup
	for range 2 {
		sessions.Go(func() {
			if _, err := connect(&builtins.Session{DB: db}).Eval(t.Context(), "add", `
				(do ((i 0 (+ i 1))) ((= i 1000))
				  (transaction (upsert nil 't '(id n) (list (list 0 (+ 1 (cadar (contents (table nil 't)))))))))`); err != nil {
				t.Error(err)
			}
		})
	}
	sessions.Wait()
	lisptest.Run(t, connect(&builtins.Session{DB: db}), "check", `(test '((0 2000)) (contents (table nil 't)))`)
}

func TestReadOnlySession(t *testing.T) {
	lisptest.Run(t, connect(&builtins.Session{DB: withCounter(t), ReadOnly: true}), "read-only", `
		(test 1 (transaction (row-count nil 't)))
		(test 1 (row-count (make-table '(a) '((1)))))
		(for-each (lambda (write) (test-error "read-only" (write)) (test-error "read-only" (transaction (write))))
		  (list (lambda () (insert nil 't '(id) '((1))))
		        (lambda () (upsert nil 't '(id n) '((0 1))))
		        (lambda () (create-table nil 'u '((a int))))
		        (lambda () (drop-table nil 't))
		        (lambda () (add-column nil 't '(a int)))
		        (lambda () (drop-column nil 't 'n))
		        (lambda () (rename-column nil 't 'n 'm))
		        (lambda () (create-index nil 't '(n)))))`)
}

func TestHiddenSchemas(t *testing.T) {
	db := withCounter(t)
	reference, err := connect(&builtins.Session{DB: db}).Eval(t.Context(), "owner", `(table nil 't)`)
	if err != nil {
		t.Fatal(err)
	}
	in := connect(&builtins.Session{DB: db, Schemas: []string{"own"}})
	in.Define("reference", reference)
	lisptest.Run(t, in, "tenant", `
		(create-table 'own 'u '((a int)))
		(test '(("own" "u" 0 1)) (contents (tables)))
		(test-error "not open" (table nil 't))
		(test-error "not open" (row-count reference))
		(test-error "not open" (insert 'own reference '(id) '((1))))
		(test-error "not open" (create-table nil 'v '((a int))))
		(test #f (string-contains (guard (e (#t (error-object-message e))) (table 'own 't)) "main"))`)
}

func TestHostFunctionsJoinTheTransaction(t *testing.T) {
	db := withCounter(t)
	s := &builtins.Session{DB: db}
	in := connect(s)
	var kept context.Context
	in.Define("elsewhere", lisp.NewBuiltin(lisp.Builtin{Name: "elsewhere", Params: "source", Effects: lisp.Unknown,
		Fn1: func(t *lisp.Thread, source lisp.Value) (result lisp.Value) {
			s.Lend(t.Context(), func(ctx context.Context) {
				var err error
				kept = ctx
				result, err = connect(&builtins.Session{DB: db}).Eval(ctx, "elsewhere", source.Str())
				lisp.Check(err)
			})
			return result
		}}))
	lisptest.Run(t, in, "caller", `
		(test-error "undo" (transaction
		  (insert nil 't '(id) '((1)))
		  (test 2 (elsewhere "(row-count nil 't)"))
		  (elsewhere "(insert nil 't '(id) '((2)))")
		  (test 3 (row-count nil 't))
		  (error "undo")))
		(test 1 (row-count nil 't))`)
	lisptest.Run(t, in, "after", `(test 1 (insert nil 't '(id) '((5))))`)
	if got := builtins.Snapshot(kept, db); got != db.Snapshot() {
		t.Error("a context that outlived its call still sees the transaction")
	}
}

func TestReadersDoNotWaitButWritersDo(t *testing.T) {
	db := withCounter(t)
	tx, err := db.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	in := connect(&builtins.Session{DB: db})
	lisptest.Run(t, in, "reader", `(test 1 (row-count nil 't))`)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	if _, err := in.Eval(ctx, "writer", `(guard (e (#t 0)) (insert nil 't '(id) '((1))))`); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	tx.Rollback()
	lisptest.Run(t, in, "afterwards", `(test 1 (insert nil 't '(id) '((1))))`)
}

func TestOnlyUncommittedWritesCountAgainstTheLimit(t *testing.T) {
	const fill = `(do ((i 1 (+ i 1))) ((= i 5000)) (insert nil 'texts '(s) (list (list (make-string 1000 #\x)))))`
	in := tableEnvironment().NewInterp(lisp.Config{Host: &builtins.Session{DB: withCounter(t)}, MemoryLimit: 1 << 20})
	lisptest.Run(t, in, "committed", `(create-table nil 'texts '((s string)))`+fill+`(test 4999 (row-count nil 'texts))`)
	for _, greedy := range []string{
		"(transaction " + fill + ")",
		`(define row (list (make-string 1000 #\x))) (make-table '(s) (make-list 5000 row))`,
		`(define kept (map (lambda (i) (make-table '(s) (list (list (make-string 10000 #\x))))) (iota 500)))`,
	} {
		if _, err := in.Eval(t.Context(), "greedy", greedy); !errors.Is(err, lisp.ErrMemoryLimit) {
			t.Errorf("%s: got %v", greedy, err)
		}
	}
	lisptest.Run(t, in, "afterwards", `(test 4999 (row-count nil 'texts))`)
}

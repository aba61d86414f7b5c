package persist_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/persist"
	"github.com/memlisp/memlisp/shard"
	"github.com/memlisp/memlisp/stdlib"
)

var environment = sync.OnceValue(func() *lisp.Environment {
	return lisp.NewEnvironment(lisp.Definitions{
		Builtins: append(library.Builtins(), builtins.Builtins()...), Rewrites: builtins.Rewrites(), Libraries: stdlib.Files,
	})
})

func run(t *testing.T, db *shard.DB, src string) {
	lisptest.Run(t, environment().NewInterp(lisp.Config{Host: &builtins.Session{DB: db}}), t.Name(), src)
}

// Each transaction adds 1 to row 0 and takes 1 away elsewhere, by inserting a row
// of -1, or by replacing its last one with a row of -2.
func TestScansBesideWritersAndCheckpoints(t *testing.T) {
	const ledger = `
		(define (change wanted action)
		  (scan nil 't '(id) (lambda (id) (= id wanted)) '(n "$update") action))
		(define (total keep?) (scan nil 't '(id) keep? '(n) (lambda (n) n) + 0))`
	dir := t.TempDir()
	s := persist.MustOpen(t, dir, persist.Tiny)
	run(t, s.DB(), `(create-table nil 't '((id int key) (n int))) (insert nil 't '(id n) '((0 0)))`)
	var group sync.WaitGroup
	for writer := range 8 {
		group.Go(func() {
			run(t, s.DB(), ledger+fmt.Sprintf(`
				(do ((id %d (+ id 1)) (i 0 (+ i 1))) ((= i 50))
				  (transaction
				    (change 0 (lambda (n $update) ($update (list "n" (+ n 1)))))
				    (if (odd? i) (change (- id 1) (lambda (n $update) ($update))))
				    (insert nil 't '(id n) (list (list id (if (odd? i) -2 -1))))))`, 1000*(writer+1)))
		})
	}
	for range 2 {
		group.Go(func() { run(t, s.DB(), ledger+`(do ((i 0 (+ i 1))) ((= i 400)) (test 0 (total (lambda (id) true))))`) })
	}
	group.Wait()
	persist.Must(t, s.Close())
	run(t, persist.MustOpen(t, dir, persist.Tiny).DB(), ledger+`
		(test 400 (total zero?))
		(test -400 (total positive?))
		(test 201 (row-count (table nil 't)))`)
}

package memlisp_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memlisp/memlisp"
)

const (
	fillNumbers = `
		(create-table "app" 'numbers '((n int) (owner string)))
		(insert "app" 'numbers '(n owner) '((1 "a") (2 "b") (3 "b")))`
	numbersQuery = `
		(define numbers (table "app" 'numbers))
		(define (square-of n) (* n n))
		(define q (query numbers (tabu () (total (sum (square-of n))))))`
	entryStates = `(rows (query (memo-table) (colord hits stale)))`
)

func TestInterpretersShareEntries(t *testing.T) {
	db := open(t)
	first, second := db.NewInterp(), db.NewInterp()
	eval(t, first, fillNumbers+numbersQuery+`(memo-set! q)`)
	expect(t, second, numbersQuery+`(rows q)`, "((14))")
	expect(t, first, entryStates, "((1 #f))")
	expect(t, second, `(define (square-of n) n) (rows (query numbers (tabu () (total (sum (square-of n))))))`, "((6))")
	expect(t, first, entryStates, "((1 #f))")
	expectEqual(t, len(db.Tables()), 1)
	expectError(t, memlisp.Insert(t.Context(), db, "%memo", "entries", []struct{ ID int }{{1}}), "reserved")
}

func TestHostFunctionsKeepEntriesPrivate(t *testing.T) {
	db := open(t)
	eval(t, db.NewInterp(), fillNumbers)
	for owner, want := range map[string]string{"a": "(1)", "b": "(2 3)"} {
		in := db.NewInterp()
		check(t, in.Define("tenant", memlisp.Pure(func() string { return owner })))
		check(t, in.Define("ask", func() string { return owner }))
		expect(t, in, `(row-count (memo-table))`, "0")
		expect(t, in, `(define q (query (table "app" 'numbers) (sel (equal? owner (tenant))))) (memo-set! q) (column q 'n)`, want)
		expect(t, in, entryStates, "((1 #f))")
		expectFailure(t, in, `(memo-set! (query (table "app" 'numbers) (sel (equal? owner (ask)))))`, "uses ask")
	}
}

func TestEntriesRespectSchemasAndReadOnly(t *testing.T) {
	db := open(t)
	const peeking = `
		(define (peek n) (guard (problem (#t 0)) (row-count "secret" 'keys)))
		(define peeking (query (table "app" 'numbers) (tabu () (m (max (peek n))))))
		(define (peek-all) (memo-scan "app" 'numbers '() (lambda () #t) '(n) peek max))`
	owner, guest := db.NewInterp(), db.NewInterp(memlisp.WithSchemas("app"))
	eval(t, owner, fillNumbers+numbersQuery+peeking+`
		(create-table "secret" 'keys '((n int)))
		(insert "secret" 'keys '(n) '((1) (2)))
		(memo-set! q) (memo-set! peeking) (peek-all)
		(memo-set! (query numbers (link (table "secret" 'keys) (n) include)))`)
	expect(t, guest, `(row-count (memo-table))`, "1")
	expect(t, guest, peeking+`(list (rows peeking) (peek-all))`, "(((0)) 0)")
	eval(t, guest, `(memo-set! peeking)`)
	expect(t, owner, `(list (rows peeking) (peek-all))`, "(((2)) 2)")

	reader := db.NewInterp(memlisp.WithReadOnly())
	eval(t, owner, `(insert "app" 'numbers '(n) '((4)))`)
	expect(t, reader, numbersQuery+`(rows q)`, "((30))")
	for _, change := range []string{`(memo-set! q)`, `(memo-drop! q)`, `(memo-clear!)`} {
		if _, err := reader.Eval(t.Context(), change); !errors.Is(err, memlisp.ErrReadOnly) {
			t.Errorf("%s gave %v", change, err)
		}
	}
	eval(t, guest, `(memo-clear!)`)
	expect(t, owner, `(row-count (memo-table))`, "2")
}

func TestEntriesFollowTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := open(t).NewInterp()
		eval(t, in, fillNumbers+numbersQuery+`
			(define (in-tokyo) (day (today "Asia/Tokyo")))
			(define-memo (this-day) (day (today)))
			(define queries (list (query numbers (tabu () (d (day (today))))) (query numbers (tabu () (d (in-tokyo)))) (query numbers (tabu () (h (hour (now)))))))
			(define (all) (append (map (lambda (q) (caar (rows q))) queries)
			                      (list (this-day) (memo-scan "app" 'numbers '() (lambda () #t) '() (lambda () (day (today))) max))))
			(for-each memo-set! queries)`)
		expect(t, in, `(all)`, "(1 1 0 1 1)")
		time.Sleep(16 * time.Hour)
		expect(t, in, `(column (memo-table) 'stale)`, "(#f #t #t)")
		expect(t, in, `(all)`, "(1 2 16 1 1)")
		time.Sleep(8 * time.Hour)
		expect(t, in, `(all)`, "(2 2 0 2 2)")
	})
}

func TestTheLeastUsefulEntriesAreEvicted(t *testing.T) {
	const budget = 100_000
	db, err := memlisp.Open("", memlisp.WithMemoBudget(budget))
	check(t, err)
	in := db.NewInterp()
	expect(t, in, `
		(create-table nil 't '((n int)))
		(insert nil 't '(n) (map list (iota 20000)))
		(define (roots size) (query (table nil 't) (limit size) (willbe r (sqrt (+ n 0.1)))))
		(define favourite (query (table nil 't) (tabu () (r (sum (sqrt (+ n 0.1)))))))
		(memo-set! favourite)
		(for-each (lambda (size) (rows favourite) (memo-set! (roots size))) (iota 20 2000))
		(list (memo-drop! favourite) (memo-drop! (roots 2019)) (< 0 (row-count (memo-table)) 6))`, "(#t #t #t)")
	expectFailure(t, in, `(memo-set! (roots 20000))`, "memo-set!: the result is larger than the budget")

	// An entry that outgrows the budget gives its rows, but does not keep them.
	eval(t, in, `(memo-clear!) (define late (query (table nil 't) (sel (< n 0)) (willbe r (sqrt (- 0.1 n))))) (memo-set! late)
		(insert nil 't '(n) (map list (iota 20000 -1 -1)))`)
	expect(t, in, `(list (row-count late) (column (memo-table) 'bytes))`, "(20000 (nil))")
}

// With the columns of the base table damaged, only an entry can answer.
func TestASecondRunDoesNotReadTheBaseTable(t *testing.T) {
	dir := t.TempDir()
	run := func(src string) (string, error) {
		db, err := memlisp.Open(dir)
		check(t, err)
		defer func() { check(t, db.Close()) }()
		v, err := db.NewInterp().Eval(t.Context(), src)
		return v.String(), err
	}
	_, err := run(`(create-table "app" 'numbers '((n int))) (insert "app" 'numbers '(n) (map (lambda (i) (list (modulo (* i i) 1009))) (iota 100000)))`)
	check(t, err)
	base, err := filepath.Glob(filepath.Join(dir, "*.shards"))
	check(t, err)
	const script = numbersQuery + `(memo-set! q) (rows q)`
	want, err := run(script)
	check(t, err)
	for _, path := range base {
		data, err := os.ReadFile(path)
		check(t, err)
		for i := 64; i < len(data); i += 64 {
			data[i] ^= 1
		}
		check(t, os.WriteFile(path, data, 0o600))
	}
	got, err := run(script)
	check(t, err)
	expectEqual(t, got, want)
	_, err = run(numbersQuery + `(parameterize ((memo-enabled #f)) (rows q))`)
	expectError(t, err, "checksum")
}

func TestClosingSavesWhatHasCaughtUp(t *testing.T) {
	dir := t.TempDir()
	for _, run := range [][2]string{
		{fillNumbers + numbersQuery + `(memo-set! q) (insert "app" 'numbers '(n) '((4)))` + entryStates, "((0 #t))"},
		{numbersQuery + `(list ` + entryStates + `(rows q))`, "(((0 #t)) ((30)))"},
		{numbersQuery + `(list ` + entryStates + `(rows q) (check-database))`, "(((0 #f)) ((30)) #t)"},
	} {
		db, err := memlisp.Open(dir)
		check(t, err)
		expect(t, db.NewInterp(), run[0], run[1])
		check(t, db.Close())
	}
}

func TestMemoizedCallsAndShardsAreNotComputedAgain(t *testing.T) {
	in := open(t).NewInterp()
	var calls atomic.Int64
	check(t, in.Define("costly", memlisp.Pure(func(n int) int { calls.Add(1); return n })))
	expectCalls := func(src string, most int64) {
		t.Helper()
		calls.Store(0)
		if eval(t, in, src); calls.Load() > most || most > 0 && calls.Load() == 0 {
			t.Errorf("%s made %d calls, want up to %d", src, calls.Load(), most)
		}
	}
	eval(t, in, `
		(create-table nil 't '((n int)))
		(insert nil 't '(n) (map list (iota 140000)))
		(define (total) (memo-scan nil 't '() (lambda () #t) '(n) costly + 0))
		(define-memo (size n) (costly (+ n (row-count nil 't))))`)
	expectCalls(`(total)`, 140000)
	expectCalls(`(total)`, 0)
	expectCalls(`(size 1) (size 1)`, 1)
	expectCalls(`(insert nil 't '(n) '((1))) (total)`, 9000)
	expectCalls(`(size 1) (size 1)`, 1)
}

func TestEntriesUnderConcurrentUse(t *testing.T) {
	db := open(t)
	eval(t, db.NewInterp(), fillNumbers)
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			_, err := db.NewInterp().Eval(t.Context(), numbersQuery+fmt.Sprintf(`
				(define (sum-by scanner) (scanner "app" 'numbers '() (lambda () #t) '(n) square-of + 0))
				;; A scan gives its callbacks one snapshot.
				(define (agree?) (scan nil '(("x" 1)) '() (lambda () #t) '() (lambda () (= (caar (rows q)) (sum-by scan) (sum-by memo-scan))) (lambda (a b) b)))
				(do ((i 0 (+ i 1))) ((= i 60))
				  (case (modulo (+ i %d) 5)
				    ((0 1) (insert "app" 'numbers '(n) (list (list i))))
				    ((2 3) (memo-set! q))
				    (else (when (odd? i) (memo-drop! q))))
				  (assert (agree?)))`, worker))
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

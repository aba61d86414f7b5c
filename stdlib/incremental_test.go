package stdlib_test

import (
	"fmt"
	"testing"

	"github.com/memlisp/memlisp/internal/sample"
	"github.com/memlisp/memlisp/lisp/lisptest"
	"github.com/memlisp/memlisp/shard"
)

// Large shards are remembered in blocks, and many shards in runs.
func TestMemoScanEqualsScanAfterWrites(t *testing.T) {
	scans := []string{
		"'() (lambda () #t) '(n x) * + 0",
		"'(n) (lambda (n) (> n 2)) '(x) values + 5 +",
		"'(n) (lambda (n) (= n 3)) '(k x) cons (by-key +)",
		"'() (lambda () #t) '(k n) cons (by-key max) nil (by-key max)",
		"'(id) (lambda (id) (< (modulo id 9000) 2)) '(id) list append '()",
		"'(x) (lambda (x) (> x 90)) '(n) values (lambda (acc n) (cons (+ (car acc) 1) (+ (cdr acc) n))) '(0 . 0) cons",
		"'(x) (lambda (x) (= x 7)) '(id n) cons (by-key (lambda (a b) (+ a b)))",
		"'(id) (lambda (id) (< id 5000)) '(id n) cons (by-key +)",
		"'(x) (lambda (x) (= x 3)) '(id) values gcd 0 gcd",
	}
	for _, size := range []struct{ shard, rows, writes int }{{40_000, 60_000, 25}, {16, 700, 40}} {
		in, source := newInterp(size.shard, true), sample.New(uint64(size.rows))
		eval(t, in, memoChecks+fmt.Sprintf(`
			(create-table nil 't '((id int key) (k int) (n int) (x int) (unread int)))
			(define (add! from count)
			  (insert nil 't '(id k n x) (map (lambda (i) (list i (modulo i 5) (modulo i 7) (modulo i 100))) (iota count from))))
			(add! 0 %d)`, size.rows))
		for step := range size.writes {
			where := fmt.Sprintf("(scan nil 't '(id) (lambda (id) (<= %d id (+ %[1]d %s))) '($update) ", source.IntN(size.rows), source.Pick("0", "0", "30"))
			eval(t, in, source.Pick(
				where+"(lambda ($update) ($update)))",
				where+fmt.Sprintf("(lambda ($update) ($update (list '%s %s))))", source.Pick("k", "n", "x", "unread"), source.Pick("3", "7", "1000")),
				where+"(lambda ($update) ($update (list 'n nil))))",
				fmt.Sprintf("(add! %d 3)", size.rows+3*step),
			))
			for _, arguments := range scans {
				if fault := eval(t, in, "(changed (lambda () (memo-scan nil 't "+arguments+")))"); fault.IsString() {
					t.Fatalf("step %d: %s\n%.500s", step, arguments, fault.Str())
				}
			}
		}
	}
}

func TestMemoScanReadsOnlyWhatChanged(t *testing.T) {
	lisptest.Run(t, withTally(newInterp(shard.MaxRows, false)), "blocks", `
		(create-table nil 't '((id int key) (n int) (unread int)))
		(insert nil 't '(id n) (map (lambda (i) (list i i)) (iota 40000)))
		(define (calls-after column)
		  (upsert nil 't (list 'id column) '((20000 -1)))
		  (memo-scan nil 't '() (lambda () #t) '(id n) (lambda (id n) (tally 'calls (+ id n))) + 0)
		  (tallied 'calls))
		(test '(40000 0 8192 0) (map-in-order calls-after '(unread unread n n)))`)
}

func TestStaleEntriesFollowTheChange(t *testing.T) {
	in := newInterp(shard.MaxRows, false)
	eval(t, in, `
		(create-table nil 't '((id int key) (k int)))
		(insert nil 't '(id k) (map (lambda (i) (list i (modulo i 3))) (iota 30000)))
		(define q (query (table nil 't) (sel (> k 0)) (tabu (k) (top (max id))) (sort (desc top))))
		(define (after id k) (upsert nil 't '(id k) (list (list id k))) (rows q))
		(memo-set! q)
		(after 30000 1)`)
	in.Config().StepLimit = 10_000 // fewer than there are rows
	lisptest.Run(t, in, "changes", "(test '((2 30001) (1 30000)) (after 30001 2)) (test '((1 30000) (2 29999)) (after 30001 0))")
}

package memlisp_test

import "testing"

// TestPitfalls has cases that systems of this kind are known to get wrong, on shards of the real size.
func TestPitfalls(t *testing.T) {
	const setUp = `
		(define (all) true)
		(define (fill name columns rows)
		  (create-table nil name columns)
		  (insert nil name (map car columns) rows)
		  (table nil name))
		(define filler (iota 70000 100))
		(define (hits name columns filter) (scan nil name columns filter '() (lambda () 1) + 0))`
	for _, c := range []struct{ name, src, want string }{
		{"loose equality and an index", `
			(fill 't '((s string)) (map list (append '("abc" "ABC") (map number->string filler) '("Abc"))))
			(define (found) (hits 't '(s) (lambda (s) (equal?? s "abc"))))
			(let ((before (found))) (create-index nil 't '(s)) (list before (found)))`, "(3 3)"},
		{"the first column of an index", `
			(fill 't '((a int) (b int)) (map (lambda (i) (list (modulo i 1000) (if (odd? (quotient i 1000)) i nil))) filler))
			(define (found) (hits 't '(a) (lambda (a) (= a 7))))
			(let ((before (found))) (create-index nil 't '(a b)) (list before (found)))`, "(70 70)"},
		{"a sum that overflows between shards", `
			(fill 't '((x int)) (map list (append (list (expt 2 62)) (make-list 70000 0) (list (expt 2 62)))))
			(scan nil 't '() all '(x) + 0)`, "9223372036854775808"},
		{"a map that inserts into the table that it scans", `
			(define t (fill 't '((x int)) (map list filler)))
			(scan nil t '() all '(x) (lambda (x) (insert nil t '(x) (list (list (+ x 10))))))
			(row-count t)`, "140000"},
		{"compressed floats", `
			(define t (fill 't '((x float)) (map list (cons* (+ 0.1 0.2) -0.0 (map (lambda (i) (/ i 10.0)) filler)))))
			(rows (query t (limit 3)))`, "((0.30000000000000004) (-0.0) (10.0))"},
		{"an entry of a transaction that was rolled back", `
			(define t (fill 't '((x int)) '((1))))
			(define q (query t (tabu () (total (sum x)))))
			(guard (e (#t #f)) (transaction (insert nil t '(x) '((10))) (memo-set! q) (raise 'undo)))
			(let ((first (rows q))) (insert nil t '(x) '((20))) (list first (rows q)))`, "(((1)) ((21)))"},
		{"multiplicities add up", `
			(define t (fill 't '((x int)) '((1) (1))))
			(create-view nil 'v (query t (tabu (x) (n (count)))))
			(insert nil t '(x) '((1) (1)))
			(rows (table nil 'v))`, "((1 4))"},
		{"the change of a join uses the old states", `
			(define r (fill 'r '((x int)) '((1) (2) (3))))
			(define s (fill 's '((y int)) '((1) (2))))
			(create-view nil 'v (query r (join s ())))
			(define change nil)
			(on-change (table nil 'v) (lambda (added removed) (set! change (map row-count (list added removed)))))
			(transaction (insert nil r '(x) '((4))) (insert nil s '(y) '((3))))
			change`, "(6 0)"},
		{"select filters before its windows", `
			(define t (fill 't '((day int) (x int)) '((1 100) (2 2) (3 4))))
			(rows (select ((total (sums x))) (from t) (assuming day) (where (> day 1))))`, "((2) (6))"},
		{"a crossing that starts from equality", `
			(define t (fill 't '((day int) (fast int) (slow int)) '((1 1 2) (2 2 2) (3 3 2))))
			(column (query t (sel (and (> fast slow) (<= (prev fast) (prev slow))))) 'day)`, "(3)"},
		{"a sort that a link, a limit or a row number observes", `
			(define t (fill 't '((k int) (x int)) '((1 1) (1 3) (1 2))))
			(define down (query t (sort (desc x))))
			(list (column (query '(("k" 1)) (link down (k))) 'x)
			      (column (query down (limit 2) (sort x)) 'x)
			      (column (query down (willbe n (i_)) (sort x)) 'n)
			      (column (query down (sort k)) 'x))`, "((3) (2 3) (3 2 1) (3 2 1))"},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, open(t).NewInterp(), setUp+c.src, c.want) })
	}
}

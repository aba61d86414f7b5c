(define t (make-table '(k x) '(("a" 1) ("b" 2) ("a" 3) ("b" nil) ("a" 5))))
(define u (make-table '(K label) '(("a" "first") ("c" "third"))))

;; A query is a base and a plain list.
(define least 1)
(define q (query t (sel (> x least)) (tabu (k) (n (count)))))
(test '((sel (> x 1)) (tabu (k) (n (count)))) (query-ops q))
(test #t (eq? t (query-base (query q (limit 1)))))
(test '(limit 1) (last (query-ops (query q (limit 1)))))
(test (rows q) (rows (make-query t '((sel (> x least)) (tabu (k) (n (count)))))))
(test '((willbe s (over (k) (sum (if (> x 1) x nil))))) (query-ops (query t (willbe s (g_sum (k) (> x 1) x)))))
(define everything
  (query t (link (query u (sel (member label '("first")))) (k)) (willbe f (g_first1 (k) (> x 0) ((desc x))))
         (amend x (let loop ((i 0)) (if (< i 2) (loop (+ i 1)) x)) f) (sort (desc x)) (edgeby (k) first 2)))
(test (query-ops everything) (query-ops (make-query (query-base everything) (query-ops everything))))
(test '(("a" 1 9)) (rows (make-query '(("k" "a" "x" 1)) '((link (("k" "a" "y" 9)) (k))))))
(test 3 (scan nil q '() (lambda () #t) '(n) + 0))
(test '("k" "x" "label") (columns (query t (merge u))))
(test '(("b" 2)) (let ((name 'x)) (rows (query t (sort (desc "k") ,name) (colord k ,name) (limit 1)))))

(test '(1 3 nil) (column (query t (sel (or (member x '(1 3)) (and (nil? x) (member k '("b")))))) 'x))
(test '(1 3) (column (query t (sel (member x '(1 3)))) 'x))
(test #f (string-index (with-output-to-string (lambda () (explain (query (make-table '("a\x1b;[31m") '()))))) #\escape))

;; Ops after one whose columns depend on the data.
(define wide (query t (crosstab () k (sum x))))
(test '("a" "b") (columns wide))
(test '((9 2 8)) (rows (query wide (willbe gap (+ (- a b) least)))))
(test '((9 2 8)) (let ((q (query wide (willbe gap (+ (- a b) least))))) (rows (make-query t (query-ops q)))))
(test '(("a" 1 9 2)) (rows (query t (limit 1) (link wide ()))))
(test '(("n" 2)) (rows (query q (transpose) (colord k a))))

;; Cuts, lists and positions.
(test '(("a" (2 2)) ("b" (nil))) (rows (query t (tabu (k) (d (- (drop 1 x) (first (- 3 least) (drop 1 (prev x)))))))))
(test '(("a" (3 5) 4.0) ("b" (2 nil) 2.0)) (rows (query t (tabu (k) (l (last 2 x)) (m (avg (last 2 x)))))))
(test '(((1.0 2.0 4.0) 3) ((2.0 2.0) 2))
      (rows (query t (tabu (k) (l x)) (willbe a (each (lambda (v) (avgs 2 v)) l)) (willbe n (each length l)) (colord a n))))
(test '(3 1) (column (query t (at '(2 0))) 'x))
(test '(5) (column (query t (at (- (n_) 1))) 'x))
(test '(3 5) (column (query t (at (index (> x 2)))) 'x))
(test '(6 nil 5 nil 2) (column (query t (willbe y (over (k) (+ (* 0 x) (sums (i_))) (where (odd? x)) (order (desc x))))
                                      (amend y (+ y (if (= x 3) 2 (if (= x 5) 1 0))))) 'y))

;; select
(test '((2 1) (4 2)) (rows (select ((x (* 2 x)) (old x)) (from t) (where (< x 3)))))
(test '(("a" 1 11)) (rows (query (select (* (all (sum x))) (from t)) (limit 1))))
(test '((11 5)) (rows (select ((s (sum x)) (n (count))) (from t))))
(test '((5 11) (3 11)) (rows (select ((top (first 2 x)) (all (sum x))) (from t) (assuming (desc x)))))
(test '((9 "A")) (rows (select ((s (sum x)) (k (string-upcase k))) (from t) (group-by k) (having (> (count) 2) (> s 1)))))
(test '((#f 1) (#t 3) (nil 0)) (rows (select (odd (n (count x))) (from t) (group-by (odd (odd? x))))))
(test '(("first" (5 3 1))) (rows (select (label x) (from t (join u (k))) (assuming (desc x)) (group-by label))))

;; A live table may change between the form and a run.
(create-table nil 'live '((a int) (b int)))
(define live (query (table nil 'live) (sort a) (colord a b)))
(insert nil 'live '(a b) '((1 1) (2 2)))
(test '(1 2) (column live 'a))
(insert nil 'live '(a b) '((0 3)))
(test '(0 1 2) (column live 'a))
(scan nil 'live '(a) zero? '($update) (lambda ($update) ($update)))
(scan nil 'live '(a) odd? '($update) (lambda ($update) ($update '("a" 9))))
(test '(2 9) (column live 'a))
(drop-column nil 'live 'b)
(test-error "op 2 (colord), where the columns are a: there is no column \"b\"" (rows live))

;; Queries inside callbacks and expressions.
(define (total-for key) (caar (rows (query t (sel (= k key)) (tabu () (s (sum x)))))))
(test 31 (scan nil t '() (lambda () #t) '(k) total-for + 0))
(test '(9 2 9 2 9) (column (query t (willbe s (total-for k))) 's))
(test '(3 5) (column (query t (sel (> x (caar (rows (select ((m (avg x))) (from t))))))) 'x))
(test '(3 2 3 2 3) (column (query t (willbe n (row-count (query t (sel (= k ,k)))))) 'n))
(test '(3 2 1 0 0) (column (query t (willbe n (let ((ours x)) (row-count (query t (sel (> x ours))))))) 'n))

;; Other spellings that come naturally.
(test '((6) (10)) (rows (select ((p (* x 2))) (from t) (having (> p 4)))))
(test '("k" "#f" "#t") (columns (query t (sel (> x 0)) (crosstab (k) (big (> x 1)) (count)))))
(test '((1.0 2.0 4.0) (2.0 2.0)) (column (query t (tabu (k) (l x)) (willbe a (each (avgs 2) l))) 'a))
(test '(1 3) (column (query t (at (2 0)) (sort (asc x))) 'x))

;; The empty list brings no column of its own.
(test (columns t) (columns (query '() (merge t))))
(test (rows t) (rows (query t (merge '()))))
(test '((0)) (rows (query '() (tabu () (n (count))))))

(test '() (columns '()))

;; The count of a cut may be an aggregate, and a negative drop takes from the end.
(define runs (make-table '(g x) '((1 1) (1 2) (1 3) (1 4) (2 5) (2 6))))
(test '((1 (1 2) (4) (1 2 3) ()) (2 (5) (5 6) (5) ()))
      (rows (query runs (tabu (g) (half (first (quotient (n_) 2) x)) (end (last (first g) x)) (most (drop -1 x)) (none (drop -9 x))))))
(test-error "x must be the same for all rows" (query runs (tabu () (y (first x x)))))

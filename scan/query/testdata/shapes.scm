(create-table nil 't '((k string) (n int) (x float)))
(insert nil 't '(k n x) '(("b" 1 1.5) ("a" 2 nil) ("b" 2 2.5) (nil 1 4.0) ("b" 1 1.0)))
(define t (table nil 't))

(test '(("b" 1 1.0) ("b" 1 1.5) ("b" 1 1.5)) (rows (query t (at '(4 0 0)))))
(test-error "position 5 is out of range" (rows (query t (at '(5)))))
(test '(2 1) (column (query t (sel (> x 1)) (limit 2 1)) 'n))
(test '() (rows (query t (limit 3 9))))
(test 5 (row-count (query t (limit 1000000000))))

(test '(("b" 1.0 nil) ("a" 2.0 nil) (nil 0.5 #t))
      (rows (query t (limit 2) (colord k n) (merge (make-table '(n ok) '((0.5 #t)))))))
(test '(9007199254740993 0.5) (column (query (make-table '(n) '((9007199254740993))) (merge (make-table '(n) '((0.5))))) 'n))
(test '(("b" "n" 1.0) ("b" "x" 1.5) ("a" "n" 2.0) ("a" "x" nil)) (rows (query t (limit 2) (unpivot n x))))

(define crossed (query t (crosstab (k) n (count))))
(test '("k" "1" "2") (columns crossed))
(test '(("a" nil 1) ("b" 2 1) (nil 1 nil)) (rows crossed))
(test-error "two columns named" (rows (query t (willbe c "k") (crosstab (k) c (count)))))
(test '(("n" 1 2) ("x" 1.5 nil)) (rows (query t (limit 2) (transpose))))

(define nested (query t (tabu (k) (ns n) (xs x))))
(test '(("a" 2 nil) ("b" 1 1.5) ("b" 2 2.5) ("b" 1 1.0) (nil 1 4.0)) (rows (query nested (flatten))))
(test '(2 4 1) (column (query nested (willbe s (each sum ns))) 's))
(test-error "differ in length" (rows (query nested (willbe l '(1 2)) (flatten))))

;; Consumers
(test '("k" "n" "x") (columns t))
(test '(1 2 2 1 1) (column t "N"))
(test '((1 nil) (2 3)) (rows '(("a" 1) ("a" 2 "b" 3))))
(test-error "did you mean" (column (query t (rename (n number))) 'nunber))
(test 4 (scan nil (query t (sel (= n 2))) '() (lambda () #t) '(n) + 0))
(test 2 (scan nil (query t (sel (= n 2))) '() (lambda () #t) '() (lambda () 1) + 0))
(test '(2.5 1.5) (reverse (scan_order nil (query t (sel (< x 3))) '() (lambda () #t) '(x) '(#t) 0 2 '(x) values (lambda (l x) (cons x l)) '())))
(test-error "no column \"x\"" (scan nil (query t (colord n)) '() (lambda () #t) '(x) + 0))

(define kept (materialize (query t (willbe half (/ n 2))) "s" "kept"))
(insert nil 't '(n) '((9)))
(test '(0.5 1.0 1.0 0.5 0.5) (column kept 'half))
(test 1 (insert "s" "kept" '(n) '((7))))
(test '(1 2 2 1 1 7) (column kept 'n))
(test-error "already" (materialize t "s" "kept"))
(test '("string" "int" "float") (column (describe (materialize (query t (sel #f) (sort x)))) 'type))
(test-error "column \"f\"" (materialize (query t (willbe f ,car))))

;; An error names the op that defined the column, however late it is raised.
(test-error "op 1 (willbe)" (rows (query t (willbe bad (/ n 0)) (sort x) (limit 2))))
(test-error "a boolean or nil" (rows (query t (sel (if (> n 1) n #f)))))

;; Effects run now and in order, and a query does not meet its own writes.
(define order '())
(test 1 (row-count (query t (willbe e (begin (set! order (cons n order)) (insert nil 't '(n) '((0))))) (limit 1))))
(test '(9 1 1 2 2 1) order)
(define box (vector 0))
(test '(1 2) (column (query t (limit 2) (willbe before (+ n (vector-ref box 0))) (willbe e (vector-set! box 0 50))) 'before))

(define size 100000)
(define t (make-table '(id g) (map (lambda (i) (list i (quotient i 10))) (iota size))))
(define (shown q) (with-output-to-string (lambda () (show q))))

;; What nothing reads is never evaluated.
(test size (length (column (query t (willbe y (tally 'y id))) 'id)))
(test size (row-count (query t (willbe y (tally 'y id)) (willbe z (+ y 1)) (sort z))))
(test 0 (tallied 'y))
(define other (query t (sel (tally 'other (> id 5))) (willbe w 1) (colord id w)))
(test '((100000)) (rows (query t (willbe key (tally 'key id)) (link other ((key id))) (tabu () (n (count))))))
(test '(0 0) (list (tallied 'other) (tallied 'key)))

;; Showing 20 rows computes 20 values, or their groups.
(shown (query t (willbe y (tally 'y id))))
(test 20 (tallied 'y))
(shown (query t (willbe y (tally 'y id)) (sort (desc id))))
(test 20 (tallied 'y))
(shown (query t (willbe key (tally 'key id)) (link (query t (rename (g h))) ((key id)))))
(test 20 (tallied 'key))
(shown (query t (sel (>= id 5)) (willbe s (g_sum (g) #t (tally 'x id)))))
(test 25 (tallied 'x))

;; A column is computed once in an op, however often it is named.
(rows (query t (willbe y (tally 'y id)) (tabu () (s (sum y)) (a (avg y)) (m (max (+ y y))))))
(test size (tallied 'y))
(row-count (query t (willbe y (tally 'y id)) (sel (> y 1) (< (* y y) 50))))
(test size (tallied 'y))
(rows (query t (tabu () (s (sum (tally 'y id))) (a (avg (tally 'y id))))))
(test size (tallied 'y))

;; A group function is computed once for all the ops that read it, and keys group once.
(rows (query t (willbe hit (g_or (g) #t (= (tally 'hit id) 7))) (sel hit) (willbe once (g_first1 (g) hit ())) (tabu (hit) (n (sum once)))))
(test size (tallied 'hit))
(rows (query t (willbe key (tally 'key id)) (willbe a (g_sum (key) #t g)) (willbe b (g_hi (key) #t g)) (tabu () (n (sum (- a b))))))
(test size (tallied 'key))

;; A column sees the rows that were present at its place.
(define cities
  (make-table '(state city sales)
              '(("CA" "Los Angeles" 10) ("CA" "Los Angeles" 10) ("CA" "San Francisco" 10) ("CA" "San Francisco" 10) ("NJ" "Newark" 10)
                ("CT" "Hartford" 10) ("CT" "Hartford" 10) ("CT" "Hartford" 10) ("TX" "Houston" 10) ("TX" "Austin" 10))))
(test '(20) (column (query cities (willbe a (g_sum (city) #t sales)) (sel (= (i_ 0) 3))) 'a))
(test '(10) (column (query cities (sel (= (i_ 0) 3)) (willbe a (g_sum (city) #t sales))) 'a))
(define three (make-table '(x) '((1) (2) (3))))
(test '(6 6) (column (query three (willbe s (g_sum () #t x)) (sel (> x 1))) 's))
(test '(5 5) (column (query three (sel (> x 1)) (willbe s (g_sum () #t x))) 's))

;; Effects happen once a row and in order, whatever is read.
(define (printed q) (with-output-to-string (lambda () (row-count q))))
(test "123" (printed (query three (willbe y (begin (display x) x)) (sel (> x 2)))))
(test "321" (printed (query three (sort (desc x)) (sel (begin (display x) #t)) (limit 1))))
(test "a1a2b2a3b3" (printed (query three (sel (begin (display (concat "a" x)) (> x 1)) (begin (display (concat "b" x)) #t)))))
(test "123" (printed (query three (willbe y (begin (for-each display (list x)) x)))))
(test "123" (let ((procedures (list display))) (printed (query three (willbe y (begin ((car procedures) x) x))))))
(test "123" (printed (query three (tabu () (unread (sum (begin (display x) x)))))))
(test "123" (printed (query three (link (query three (willbe y (begin (display x) x))) (x)))))
(test '(1 3 6) (let ((total 0)) (column (query three (willbe y (begin (set! total (+ total x)) total))) 'y)))
(test #f (apply = (car (rows (query three (willbe a (random-real)) (willbe b (random-real)) (colord a b))))))

;; The last price for a name reads only the end of the table.
(define ticks (make-table '(id seq price) (map (lambda (i) (list (remainder i 50) i (* i 0.5))) (iota 300000))))
(define base (make-table '(id name) (map (lambda (i) (list i (concat "n" i))) (iota 50))))
(define watched (query ticks (sel (tally 'read (>= seq 0)))))
(test '((149978.5)) (rows (select ((p (last price))) (from watched (join base (id))) (assuming name seq) (where (= name "n7")))))
(test-assert (< 0 (tallied 'read) 70000))
(test '((149978.5)) (rows (select ((p (last price))) (from watched (link base (id))) (assuming name seq) (where (= name "n7")))))
(test-assert (< 0 (tallied 'read) 70000))

;; Of two costly conditions, the one that drops more rows comes to run first.
(define (slowly x) (do ((i 0 (+ i 1))) ((= i 40) x)))
(define (rare? id) (slowly (tally 'rare (= (remainder id 100) 0))))
(define (common? id) (slowly (tally 'common (> (remainder id 10) -1))))
(test 1000 (row-count (query t (sel (rare? id) (common? id)))))
(test-assert (< (tallied 'common) (/ size 4)))
(test 1000 (row-count (query t (sel (common? id)) (sel (rare? id)))))
(test-assert (< (tallied 'common) (/ size 4)))

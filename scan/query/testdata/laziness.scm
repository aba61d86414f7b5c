(define t (make-table '(i k) (map (lambda (i) (list i (modulo (* i 7) 10))) (iota 3000))))
;; Values that lie close together would be computed once each.
(define q (query t (willbe c (quotient (seen (* 100000 (+ i k))) 100000))))
(define-macro (calls-of . body) `(begin (calls) ,@body (calls)))
(define (shown q) (parameterize ((current-output-port (open-output-string))) (show q)))

(test 0 (calls-of (row-count q) (columns q) (column q 'i) (rows (query q (tabu (k) (n (count)))))))
(test 20 (calls-of (shown q)))
(test 20 (calls-of (shown (query q (sort k)))))
(test 20 (calls-of (shown (query q (merge q)))))
(test 3 (calls-of (rows (query q (at '(5 2999 5 7))))))
(test 300 (calls-of (rows (query q (sel (= k 3))))))

;; Once within an op, however often it is named.
(test 3000 (calls-of (rows (query q (sel (> c 5) (< c 90) (odd? c)) (colord i)))))
(test 3000 (calls-of (rows (query q (tabu () (s (sum c)) (m (median c)) (d (count-distinct c)))))))
(test 3000 (calls-of (rows (query q (tabu (c (twice (* 2 c))) (s (sum c)))))))
(test 3000 (calls-of (materialize (query q (willbe d (+ c 1)) (willbe e (* c d))))))
(test 3000 (calls-of (rows (query q (sort (desc c))))))

;; A limit stops the conditions before it.
(test-assert (< (calls-of (rows (query q (sel (odd? (quotient c 2))) (limit 5)))) 100))

;; Of two costly conditions the better one comes to run first, however they are written.
(define (lax? i k) (>= (seen (+ i k)) 0))
(define (strict? i k) (equal? (number->string (+ i k)) "17"))
(test-assert (< (calls-of (rows (query t (sel (lax? i k) (strict? i k))))) 300))
(test-assert (< (calls-of (rows (query t (sel (strict? i k) (lax? i k))))) 300))

;; But none raises an error ahead of its guard.
(define (guard? i k) (not (equal? (number->string (+ i k)) "2002")))
(define (risky? i k) (equal? (number->string (quotient 1 (- (+ i k) 2002))) "1"))
(test (rows (query t (sel (= (+ i k) 2003)))) (rows (query t (sel (guard? i k) (risky? i k)))))
(test 0 (row-count (query t (sel (< (* i k) 0) (if (> k 1) k #f)))))

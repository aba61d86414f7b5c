(define (series . xs) (make-table '(x) (map list xs)))
(define-macro (of xs e) `(column (query (apply series ,xs) (willbe w ,e)) 'w))

(define prices '(15 19 13 7 4 5 4 7 12 2))
(test '(15 15 13 7 4 4 4 4 4 2) (of prices (mins x)))
(test 8 (car (of prices (max (- x (mins x))))))
(test '(nil 2 1.5 nil nil) (of '(1 2 3 nil 4) (ratios x)))
(test '(0 1.5 1.5 0) (of '(nil 1.5 nil nil) (sums 2 x)))
(test '(3 4 nil nil) (of '(1 2 3 4) (g_rshift () #t () x 2)))
(test '(3 1 1 nil) (of '(1 5 5 nil) (g_rank () #t () x)))
(test '(((0 2))) (rows (query (series #t #f #t) (tabu () (places (index x))))))
(test '(4611686018427387904 9223372036854775808 4611686018427387905) (of '(4611686018427387904 4611686018427387904 1) (sums 2 x)))

;; What has left a window leaves no trace.
(test '(1e16 1e16 0.5 0.5) (of '(1e16 0.25 0.25 0.25) (sums 2 x)))
(test '(3.0 5.0) (take-right (of '(+nan.0 +inf.0 -inf.0 1.0 2.0 3.0) (sums 2 x)) 2))
(test '(1.0 2.0) (take-right (of '(+nan.0 -inf.0 1.0 2.0 3.0) (mins 2 x)) 2))
(test '(0.0 0.0 6.0) (of '(0.0 2.0 3.0) (prds 2 x)))

;; A month before the 31st of March is earlier in the day than a month before the 30th.
(define times (make-table '(x time)
  '((1 #@2023-02-28T12:00:00Z) (2 #@2023-03-30T23:00:00Z) (4 #@2023-03-31T01:00:00Z) (8 nil))))
(test '(1 2 7 nil) (column (query times (willbe w (sums (months 1) x time))) 'w))
(test-error "the times are not sorted" (rows (query times (sort (desc x)) (willbe w (sums (days 1) x time)))))
(test-error "a window of positive length" (rows (query times (willbe w (sums (days 0) x time)))))
(test-error "cannot measure a window" (rows (query times (willbe w (sums (days 1) x x)))))
(test-error "a positive number of rows" (of '(1 2) (avgs 0 x)))
(test-error "expected a number" (of '("a") (sums x)))
(test-error "a boolean or nil" (of '(0) (g_or () #t x)))
(test-error "a boolean or nil" (of '(1 0) (g_and () #t x)))

(define t (make-table '(i k) (map (lambda (i) (list i (modulo i 300))) (iota 3000))))
(define q (query t (willbe c (seen (+ i 1)))))
(define-macro (calls-for . ops) `(begin (calls) (rows (query q ,@ops)) (calls)))

;; Only the groups of the rows asked for, and of those only the rows that a function looks back on.
(test 0 (calls-for (willbe w (sums c)) (colord i)))
(test 200 (calls-for (willbe w (g_sum (k) #t c)) (colord w) (limit 20)))
(test 200 (calls-for (willbe w (over (k) (rank c))) (colord w) (limit 20)))
(test 20 (calls-for (willbe w (over (k) (avgs 5 c))) (colord w) (limit 20)))

;; Once, however many ops and functions read it.
(test 3000 (calls-for (willbe w (- (avg c) (prev (* 2 c)) c)) (colord w)))
(test 3000 (calls-for (willbe w (g_sum (k) #t c)) (sel (> w 0)) (sort (desc w)) (tabu () (s (sum w)))))
(test 3000 (calls-for (willbe w (+ (g_sum (c) #t i) (g_cnt (c) #t) (over (c) (sums i)))) (colord w)))
(test 3000 (calls-for (willbe w (- c (avg c) (prev (* 2 c)))) (colord w)))

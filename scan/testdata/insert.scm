;; A map that inserts gives the same in kernels as one row at a time, which an assignment forces.
(define (all) true)
(create-table nil "from" '((k int) (x float) (s string) (v any)))
(insert nil "from" '(k x s v)
        (map (lambda (k) (list k (if (= 0 (modulo k 7)) nil (/ k 4)) (if (odd? k) nil (number->string k)) (if (odd? k) k (list k)))) (iota 150)))
(define calls 0)
(define names '(a b))

(define (outcome map)
  (guard (e (#t #f)) (drop-table nil "to"))
  (create-table nil "to" '((a int key) (b float) (c string) (d any)))
  (list (guard (e (#t (error-object-message e))) (scan nil "from" '(k) (lambda (k) (not (= k 9))) '(k x s v) map xcons '()))
        (scan nil "to" '() all '(a b c d) list xcons '())))

(define-macro (agree rows body)
  `(let ((fast (outcome (lambda (k x s v) ,body))))
     (test ,rows (length (cadr fast)))
     (test (outcome (lambda (k x s v) (set! calls (+ calls 1)) ,body)) fast)))

(define (put a b) (insert nil "to" names (list (vector a b))))

(agree 149 (insert nil "to" '(d c b a) (list (list v s x k))))
(agree 149 (insert nil "to" '(a b c d) `((,(* k 1.0) ,k "same" ,(list s x)))))
(agree 149 (put (- k) (if (odd? k) 1 x)))
(agree 74 (and (odd? k) (put k x)))
(agree 50 (if (< k 100) 'none (let ((twice (* 2 k))) (+ (put twice nil) twice))))
(agree 149 (= (put k x) 1))
(agree 149 (member (put k x) '(1 "one")))
(agree 149 (equal? (put k x) "one"))
(agree 149 (equal?? (put k x) "1"))
(agree 149 (< 0 (put k x) 2.5))
(agree 298 (+ (put k 1) (put (+ k 1000) 2)))
(agree 298 (begin (for-each (lambda (a) (put a 1)) (list k)) (put (+ k 1000) 2)))
(agree 298 (begin (insert nil "to" '(a) (make-list 1 (list k))) (put (+ k 1000) 2)))

;; Errors are those of the first row that has one, and leave nothing.
(agree 0 (put k (if (> k 120) "text" x)))
(agree 0 (put (/ k 2) x))
(agree 0 (insert nil "to" '(a b) (list (list k))))
(agree 0 (insert nil "to" '(a z) (list (list k x))))
(agree 0 (insert nil "nowhere" '(a) (list (list k))))

;; A list of names is looked up afresh once the columns have moved.
(define (add-to a) (insert nil "to" '(a c) (list (list a "c"))))
(add-to 1)
(drop-column nil "to" 'b)
(add-to 2)
(test '((2 "c" nil) (1 "c" nil)) (scan nil "to" '() all '(a c d) list xcons '()))

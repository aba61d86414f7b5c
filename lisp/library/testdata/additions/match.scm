(define (kind x)
  (match x
    (nil 'missing) (#f 'no) (1 'one) ("s" 'text) (#\c 'character) ('a 'symbol) (() 'empty) ('(1 2) 'constant)
    ((? symbol?) 'other-symbol)
    ((_) 'single) ((_ . _) 'pair) (#() 'empty-vector) (#(_ _) 'vector)
    (else 'unknown)))
(test '(missing no one one text character symbol empty constant other-symbol single pair empty-vector vector unknown)
      (map kind '(nil #f 1 1.0 "s" #\c a () (1 2) b (1) (1 . 2) #() #(1 2) #(1))))

(test '(1 2 (3)) (match '(1 (2) 3) ((a (b) . c) (list a b c))))
(test '(same other) (map (match-lambda ((a a) 'same) (_ 'other)) '(((1) (1)) (1 2))))
(test '(5 5) (match 5 ((and a (? odd? b)) (list a b))))
(test 'rising (match '(1 2) ((a (? (lambda (b) (> b a)))) 'rising)))
(test '(1 2 no) (map (match-lambda ((or ('a x) (x 'b)) x) (_ 'no)) '((a 1) (2 b) (3 4))))
(test '(#f #f #t) (map (match-lambda ((not 1 2) #t) (_ #f)) '(1 2 3)))
(test 3 (match "abc" ((= string-length n) n)))
(test 'small (match 1 (n (=> next) (if (> n 5) 'big (next))) (_ 'small)))

(test '(1 (2 3) 4) (match '(1 2 3 4) ((a b ... c) (list a b c))))
(test '((a b) (1 2)) (match '((a 1) (b 2)) (((name value) ...) (list name value))))
(test '((a b) ((1 2) ())) (match '((a 1 2) (b)) (((name value ...) ...) (list name value))))
(test '(no yes no no) (map (match-lambda (((? odd?) ..1) 'yes) (_ 'no)) '(() (1 3) (1 2) (1 . 3))))
(test '(1 (2 3)) (match #(1 2 3) (#(a b ...) (list a b))))
(test 'no (match (circular-list 1) ((a ...) 'yes) ((a ... b) 'yes) (_ 'no)))

(test '((> x 1) (more)) (match '(sel (> x 1) more) (`(sort . ,_) 'no) (`(sel ,test . ,rest) (list test rest))))
(test '((1 2) 3) (match '(and 1 2 end 3) (`(and ,@middle end ,last) (list middle last))))
(test '(1 2) (match '(f (g 1) (g 2)) (`(f (g ,x) ...) x)))
(test 1 (match #(a 1) (`#(a ,x) x)))

(define-record-type point (make-point x y) point? (x point-x) (y point-y))
(test '(2 no) (map (match-lambda (($ point 1 y) y) (_ 'no)) (list (make-point 1 2) '(1 2))))

(test 6 ((match-lambda* ((a) a) ((a b) (* a b))) 2 3))
(test '(1 2 3) (match-let (((a b) '(1 2)) (c 3)) (list a b c)))
(test 2 (match-let* (((a) '((2))) ((b) a)) b))
(test 3 (match 1 (x (define y 2) (+ x y))))

(test-error "no clause fits (1 2)" (match '(1 2) ((a) a)))
(test-error "same variables" (eval '(match 1 ((or a b) 1)) (interaction-environment)))
(test-error "fixed number" (eval '(match 1 ((a ... b ...) 1)) (interaction-environment)))
(test-error "(pattern body ...)" (eval '(match 1 (a)) (interaction-environment)))

;; The value is computed once, the body is in tail position, and no name is captured.
(test 1 (let ((calls 0)) (match (begin (set! calls (+ calls 1)) 5) (1 'no) (2 'no) (_ calls))))
(test 'done (let loop ((n 3000000)) (match n (0 'done) ((or (? odd?) _) (loop (- n 1))))))
(test '(1 2 3) (match '(1 2 3) ((car if pair?) (list car if pair?))))
(define-syntax head-or
  (syntax-rules () ((_ list otherwise) (match list ((x _ (... ...)) x) ((or 'x `(,_)) 'odd) (_ otherwise)))))
(test '(1 outer) (let ((x 'outer)) (list (head-or '(1 2) x) (head-or 5 x))))

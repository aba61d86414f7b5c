;; Hygiene

(define-syntax swap! (syntax-rules () ((_ a b) (let ((tmp a)) (set! a b) (set! b tmp)))))
(test '(2 1) (let ((tmp 1) (other 2)) (swap! tmp other) (list tmp other)))
(test 'outer (let ((x 'outer)) (let-syntax ((m (syntax-rules () ((m) x)))) (let ((x 'inner)) (m)))))
(test 7 (letrec-syntax ((my-or (syntax-rules ()
                                 ((_) #f)
                                 ((_ e) e)
                                 ((_ e1 e2 ...) (let ((temp e1)) (if temp temp (my-or e2 ...)))))))
          (let ((x #f) (y 7) (temp 8) (let odd?) (if even?)) (my-or x (let temp) (if y) y))))
(define-syntax define-counter
  (syntax-rules () ((_ name) (begin (define (name) (bump)) (define (bump) (set! n (+ n 1)) n) (define n 0)))))
(define-counter tick)
(define-counter tock)
(define n 'mine)
(test '(1 2 1 mine) (list (tick) (tick) (tock) n))
(test '(1 1) (let () (define-counter a) (define-counter b) (list (a) (b))))
(define-syntax is-else? (syntax-rules (else) ((_ else) #t) ((_ x) #f)))
(test '(#t #f) (list (is-else? else) (let ((else 1)) (is-else? else))))
(define-syntax quoted (syntax-rules () ((_ x) '(x inserted #(inserted)))))
(test #t (equal? (quoted a) '(a inserted #(inserted))))
(test-error "cannot change a constant" (set-car! (quoted a) 0))

;; Patterns

(define-syntax shapes
  (syntax-rules ()
    ((_ #(a ...)) '(vector a ...))
    ((_ (a b ...) ...) '((a ...) (b ... ...) ((a b) ...) ...))
    ((_ a ... y z . rest) '((a ...) y z rest))))
(test '(vector 1 2) (shapes #(1 2)))
(test '((1 4) (2 3) ((1 2) (1 3)) ()) (shapes (1 2 3) (4)))
(test '((1 2) 3 4 5) (shapes 1 2 3 4 . 5))
(define-syntax cross (syntax-rules () ((_ (a ...) (b ...)) '((a b ...) ...))))
(test '((1 x y z) (2 x y z)) (cross (1 2) (x y z)))
(define-syntax be-like-begin
  (syntax-rules () ((_ name) (define-syntax name (syntax-rules () ((_ e (... ...)) (begin e (... ...))))))))
(be-like-begin sequence)
(test 3 (sequence 1 2 3))
(define-syntax own-ellipsis (syntax-rules ::: () ((_ x :::) '(x ::: ...))))
(test '(1 2 ...) (own-ellipsis 1 2))
(test 'ok (let ((... 2)) (let-syntax ((s (syntax-rules () ((_ x ...) 'bad) ((_ . r) 'ok)))) (s a b c))))
(test-error "swap!: no rule matches (swap! 1)" (eval '(swap! 1)))
(test-error "too few ellipses after a" (eval '(define-syntax m (syntax-rules () ((_ a ...) a)))))
(define-syntax refuse (syntax-rules () ((_ x) (syntax-error "cannot use" x))))
(test-error "cannot use (1 2)" (eval '(refuse (1 2))))

;; define-macro

(define (twice form) (list form form))
(define-macro (both form) `(list ,@(twice form)))
(test '(1 2) (let ((i 0)) (both (begin (set! i (+ i 1)) i))))
(define-macro (local? name) (syntax-local? name))
(test '(#f #t) (list (local? n) (let ((n 1)) (local? n))))
(define-macro (closed x) `(,(syntax-close 'list) ,x))
(test '(1) (let ((list vector)) (closed 1)))
(define-macro (is-sel? op) (eq? (car op) 'sel))
(define-syntax wrapped (syntax-rules () ((_ x) (is-sel? (sel x)))))
(test #t (wrapped 1))
(define-macro (column form) (caddr (syntax-position form)))
(test 18 (column (here)))
(test 2 (let () (define-macro (two) 2) (two)))
(test-error "cannot use the local variable x" (eval '(let ((x 1)) (define-macro (m) x) (m))))

;; Libraries

(define-library (example stack)
  (export push! (rename pop take!) depth with-depth)
  (import (scheme base))
  (begin
    (define items '())
    (define (push! x) (set! items (cons x items)))
    (define (pop) (let ((x (car items))) (set! items (cdr items)) x))
    (define (depth) (length items))
    (define-syntax with-depth (syntax-rules () ((_ f) (f (length items)))))))
(import (prefix (except (example stack) depth) s:) (rename (only (example stack) depth) (depth size)))
(define (length x) 'mine)
(test '(2 (2) b 1) (begin (s:push! 'a) (s:push! 'b) (list (size) (s:with-depth list) (s:take!) (size))))
(test-error "undefined variable items" items)
(test-error "does not export psh!; did you mean \"push!\"?" (eval '(import (only (example stack) psh!))))
(test-error "there is no library (no such)" (eval '(import (no such))))
(test-error "exported but not defined: f" (eval '(define-library (broken) (export f))))
(import (libraries greeting))
(test "hello, you" (greet "you"))
(test-error "imports itself" (eval '(import (libraries circular))))
(test "hello, " (let () (include "libraries/prefix.scm") prefix))
(load "libraries/prefix.scm")
(test "hello, " prefix)

;; _ and ... are special only where they are not variables

(test 5 (let ((_ 1)) (let-syntax ((m (syntax-rules () ((m _) _)))) (m 5))))
(test 'ok (let ((... 2)) (let-syntax ((m (syntax-rules () ((_ x ...) 'bad) ((_ . r) 'ok)))) (m a b c))))

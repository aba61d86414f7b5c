;; What R7RS asks for and Guile 3.0 does otherwise, so ../r7rs cannot hold it.

(test 'missing (cond-expand ((or (library (no such library))) 'found) (else 'missing)))
(define-library (test conditional)
  (import (scheme base))
  (cond-expand (r7rs (export (rename inner n)) (begin (define inner 1))) (else)))
(test 1 (eval 'n (environment '(test conditional))))
(define-syntax distribute (syntax-rules () ((_ (a b ...) ...) '(((a b) ...) ...))))
(test '(((x 1) (x 2)) ((y 3))) (distribute (x 1 2) (y 3)))

(test "axλy" (with-output-to-string (lambda () (string-for-each (lambda (a b) (display a) (display b)) "aλc" "xy"))))
(test '(3) (member 2 '(1 2 3) <))
(test #t (string-ci=? "Straße" "STRASSE"))
(test "|a b|" (call-with-output-string (lambda (port) (write '|a b| port))))
(test #t (guard (e (#t (file-error? e))) (open-input-file "no such file")))
(test #t (guard (e (#t (file-error? e))) (delete-file "no such file")))
(test '("a" "b" "c") (let* ((p (open-input-string "a\r\nb\rc")) (a (read-line p)) (b (read-line p))) (list a b (read-line p))))

(test 'b (list-ref '#0=(a b . #0#) 5))
(test #t (equal? '#0=(a b . #0#) '#1=(a b a b . #1#)))
(test "#0=(1 . #0#)" (call-with-output-string (lambda (port) (display '#0=(1 . #0#) port))))
(test #t (let ((x (read (open-input-string "(#0=(1) #0#)")))) (eq? (car x) (cadr x))))
(test '(0.0 +inf.0 +nan.0) (list (rationalize 3 +inf.0) (rationalize +inf.0 3) (rationalize +inf.0 +inf.0)))

;; Floats have digits in each radix that is a power of two.
(test '("0.1" "-ff.c" "-0.0" "+inf.0") (map number->string '(0.5 -255.75 -0.0 +inf.0) '(2 16 8 2)))
(test '(0.5 -1.875 2 #f) (list (string->number ".1" 2) #x-1.e #e#b10.0 (string->number "0.1" 3)))
(test-assert (every (lambda (radix)
                      (every (lambda (x) (eqv? x (string->number (number->string x radix) radix)))
                             '(0.1 -0.0 5e-324 1.7976931348623157e308 -123456.789)))
                    '(2 8 16 32)))
(test-error "neither 10 nor a power of two" (number->string 0.5 3))
(test '("0.000001" "1.0e-7") (map number->string '(1e-6 1e-7)))

;; Large sets are hashed, and give what comparing each pair does.
(let* ((a (list-tabulate 200 (lambda (i) (modulo (* i i) 131))))
       (b (list-tabulate 90 (lambda (i) (if (odd? i) (* i 3) (* i 1.0))))))
  (for-each (lambda (same?)
              (for-each (lambda (operation) (test (operation (lambda (x y) (same? x y)) a b) (operation same? a b)))
                        (list lset-union lset-intersection lset-difference lset-xor lset= lset<=
                              (lambda (same? a b) (delete-duplicates (append a b) same?)))))
            (list eqv? equal?)))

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

;; What Guile needs before it runs the R7RS tests.
(import (scheme base) (scheme case-lambda) (scheme char) (scheme cxr) (scheme eval)
        (scheme file) (scheme inexact) (scheme lazy) (scheme process-context)
        (scheme read) (scheme repl) (scheme time) (scheme write)
        (only (scheme r5rs) null-environment scheme-report-environment))

;; Guile's define-library stays in the new library; R7RS goes back to the program.
(define-syntax define-library
  (syntax-rules ()
    ((_ part ...)
     (save-module-excursion (lambda () (primitive-eval '((@ (guile) define-library) part ...)))))))

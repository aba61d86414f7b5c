(define-library (memlisp transaction)
  (export transaction)
  (begin
    ;; Runs the body so that its writes happen together or not at all, and
    ;; gives its last value. Inside another transaction it is a savepoint.
    (define-syntax transaction
      (syntax-rules ()
        ((_ body more ...)
         (call-with-transaction (lambda () body more ...)))))))

(define-library (memlisp profile)
  (export profile)
  (begin
    ;; (profile expression)
    ;; Gives the value of expression, and reports for each scan in it the shards
    ;; read and pruned, the index, the rows, the time, and how the callbacks ran.
    (define-syntax profile
      (syntax-rules ()
        ((_ expression) (call-with-profile (lambda () expression)))))))

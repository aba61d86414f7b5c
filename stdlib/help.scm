(define-library (memlisp help)
  (export help)
  (begin
    ;; (help [subject])
    ;; Prints the help for a name, as in (help scan), or searches all help for
    ;; the words of a string. With no argument it says where to begin.
    (define-syntax help
      (syntax-rules (quote)
        ((_) (%help))
        ((_ (quote subject)) (%help 'subject))
        ((_ subject) (%help 'subject))))))

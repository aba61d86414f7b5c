(define-library (memlisp memoize)
  (export memoize define-memo)
  (begin
    ;; Returns a procedure that gives what a pure procedure gives, and remembers its recent
    ;; results by their arguments. It forgets them when a table or a variable that they
    ;; were computed from changes.
    (define (memoize procedure)
      (let ((calls (%memo-calls procedure)))
        (lambda arguments (%memo-call calls procedure arguments))))

    ;; (define-memo (name parameter ...) body ...)
    ;; Defines a memoized procedure. Its calls to itself are remembered too.
    (define-syntax define-memo
      (syntax-rules ()
        ((_ (name . parameters) body more ...)
         (define name (memoize (lambda parameters body more ...))))))))

;; Fills the holes of ops. Expressions are not run but reified: they become data, with the
;; values of their variables inside.
(define-library (memlisp query reading)
  (export as-operand ops-code read-ops with-table plain-ops as-source)
  (import (memlisp query expressions) (memlisp query ops) (memlisp query syntax))
  (begin
    (define (as-source x)
      (cond ((query? x) (make-source (query-base x) (%query-spec x)))
            ((table? x) x)
            ((null? x) (make-source (materialize x) '((colord)))) ; a table must have a column
            ((list? x) (materialize x))
            (else (error 'query "expected a table, a query or a list of rows, got" x))))

    ;; What these two cannot convert is reported when its op is resolved.
    (define (as-operand x) (if (or (query? x) (pair? x) (null? x)) (as-source x) x))

    (define (as-name x) (if (or (symbol? x) (string? x)) (%column-name x) '%no-name))

    ;; Inside a macro, gives the code that builds the ops.
    (define (ops-code ops)
      (define (quoted x) (list (syntax-close 'quote) x)) ; the program may have its own meaning for quote
      (define (holes? template) (if (pair? template) (any holes? template) (hole? template)))
      (let code ((template (map op-template ops)))
        (cond ((not (holes? template)) (quoted template))
              ((pair? template) (cons list (map code template)))
              (else (let ((form (hole-form template)))
                      (case (hole-kind template)
                        ((expression) (list '%reify form))
                        ((constant) (list '%reify (quoted form)))
                        ((value) form)
                        ((source) (list %call-as-pure as-operand (if (null? form) (quoted form) form)))
                        ((name) (list as-name form))))))))

    ;; Builds ops as if they stood at the program's top level.
    (define (read-ops ops) (eval (cons '%ops ops)))

    ;; In an op that a program has made, a list of rows as an operand is data, not a call.
    (define (with-table op)
      (if (and (list? op) (>= (length op) 2) (operand? op) (list? (cadr op)) (every list? (cadr op)))
          (cons* (car op) (materialize (cadr op)) (cddr op))
          op))

    ;; Gives what read-ops would for the shape of ops that use no macros, without running
    ;; any code. Variables is as %plain-variables gives it. Raises an error if it cannot.
    (define (plain-ops ops variables)
      (define (give-up) (error "the ops must be expanded"))
      (define (value form)
        (cond ((constant? form) form) ((assq form variables) => cadr) (else (give-up))))
      (define (reified e)
        (cond ((assq e variables) => (lambda (variable) (cons '%global variable)))
              ((symbol? e) (keyword e))
              ((or (null? e) (and (pair? e) (rearranged? e))) (give-up))
              ((pair? e) (map reified e))
              (else e)))
      (let fill ((template (map op-template ops)))
        (cond ((pair? template) (map fill template))
              ((not (hole? template)) template)
              ((eq? (hole-kind template) 'expression) (reified (hole-form template)))
              ((memq (hole-kind template) '(value source)) (value (hole-form template)))
              (else (give-up)))))

    ;; Whether the expander would give e another form.
    (define (rearranged? e)
      (case (car e)
        ((if) (not (= (length e) 4)))
        ((and or) (or (< (length e) 3) (headed? (car e) (last e))))
        (else #f)))))

(define-library (memlisp query)
  (export query select make-query query-ops %ops %build-query %as-operand)
  (import (only (memlisp query syntax) keyword) (only (memlisp query reading) ops-code with-table as-operand) (only (memlisp query ops) shortened)
          (prefix (memlisp query plan) plan:))
  (begin
    ;; The names by which a stored query calls what its query forms expand to.
    (define %build-query plan:build-query)
    (define %as-operand as-operand)

    ;; A form at the top level is likely to run once, so it is not worth expanding.
    (define (query-code source ops forms)
      (let* ((mark (syntax-close 'quote)) (written (list mark forms)))
        (if (and (%at-top-level?) (%plain-variables ops))
            (list plan:read-query source (list mark ops) written)
            (list %call-as-pure plan:build-query source (ops-code ops) written))))

    ;; (query source op ...)
    ;; Makes a query, which runs when rows, show or the like consume it. The source is a
    ;; table, a query or a list of rows. The ops are sel, willbe, amend, link, join, tabu,
    ;; crosstab, unpivot, transpose, sort, colord, rename, merge, distinct, limit, at,
    ;; flatten and edgeby.
    (define-macro (query source . ops) (query-code source ops ops))

    ;; (select (column ...) (from source link ...) clause ...)
    ;; Makes a query from the clauses (assuming key ...), (where condition ...),
    ;; (group-by break ...) and (having condition ...), which apply in that order.
    ;; A column is a name, (name expression), or * for all.
    (define-macro (select columns . clauses)
      (define (named? name) (lambda (clause) (and (pair? clause) (list? clause) (eq? (keyword (car clause)) name))))
      (define (clause name) (find (named? name) clauses))
      (define (operands name) (and (clause name) (cdr (clause name))))
      (for-each (lambda (given)
                  (unless (any (lambda (name) (eq? given (clause name))) '(from assuming where group-by having))
                    (syntax-error-at given "expected from, assuming, where, group-by and having, each at most once, got" given)))
                clauses)
      (unless (pair? (operands 'from)) (syntax-error-at columns "expected a clause (from source)"))
      (let* ((links (cdr (operands 'from)))
             (plain (filter (lambda (pair) (clause (car pair))) '((assuming sort) (where sel))))
             (columns (if (eq? (keyword columns) '*) '(*) columns)))
        (query-code (car (operands 'from))
                    `(,@links
                      ,@(map (lambda (pair) (cons (cadr pair) (operands (car pair)))) plain)
                      (%select ,columns ,(operands 'group-by) ,(or (operands 'having) '())))
                    `(,@links ,@(map (lambda (pair) (clause (car pair))) plain) (select ,columns)))))

    ;; Makes a query from a source and a list of ops, as the query form does. Names in
    ;; them may refer to top-level variables.
    (define (make-query source ops)
      (unless (list? ops) (error 'make-query "expected a list of ops, got" ops))
      (plan:read-query source (map with-table ops) ops))

    ;; Gives the ops of a query form as a list, reified but not resolved.
    (define-macro (%ops . ops) (ops-code ops))

    ;; Returns the ops of a query as a plain list, with its variables replaced by their values.
    (define (query-ops q) (map shortened (plan:query-ops q)))))

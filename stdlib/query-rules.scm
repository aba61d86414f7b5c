(define-library (memlisp query-rules)
  (export define-rule drop-rule! explain)
  (import (prefix (memlisp query rules) rules:) (prefix (memlisp query explain) explain:))
  (begin
    ;; (define-rule name (pattern ...) body ...)
    ;; Adds a rewrite rule to this interpreter's optimizer, or replaces the one of that name.
    ;; Where neighbouring ops fit the patterns, as in match, body gives the list of ops
    ;; to run in their place, or #f to leave them.
    (define-syntax define-rule
      (syntax-rules ()
        ((_ name (pattern more ...) body ...) (rules:add-rule! (rules:rule name (pattern more ...) body ...)))))

    ;; Removes a rule that define-rule has added. The name is a symbol.
    (define (drop-rule! name) (rules:drop-rule! name))

    ;; Prints a query as it was written and as it will run, with each rule that fires
    ;; and each stored result that is used or passed over. For a view, and each view
    ;; that a query reads, it says which ops are maintained and which are recomputed.
    (define (explain q) (explain:explain q))))

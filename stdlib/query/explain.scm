;; Prints what the planner makes of a query.
(define-library (memlisp query explain)
  (export explain)
  (import (memlisp query expressions) (memlisp query ops) (memlisp query resolve)
          (memlisp query optimize) (memlisp query plan))
  (begin
    (define (explain x)
      (unless (or (query? x) (and (table? x) (%view x))) (error 'explain "expected a query or a view, got" x))
      (when (query? x) (explain-query x))
      (for-each (lambda (table) (when (%view table) (%explain-view table text))) (delete-duplicates (tables-in (as-source x)) eq?)))

    (define (tables-in source)
      (cons (source-base source) (append-map (lambda (op) (tables-in (cadr op))) (filter operand? (source-ops source)))))

    (define (explain-query q)
      (print-query "as written" (query-base q) (query-ops q))
      (let* ((stored (cdr (prepared q (lambda (text) (line "memo: " text)))))
             (base (car stored)))
        (print-query "as run" base (optimize base (resolve-ops base (cdr stored) '()) print-rule))))

    ;; Names come from files, and must not reach a terminal as its controls.
    (define (line . parts)
      (print (string-map (lambda (c) (if (or (char<? c #\space) (char<=? #\x7f c #\x9f)) #\xfffd c))
                         (apply concat (map (lambda (part) (format "~a" part)) parts)))))

    (define (print-query title base ops)
      (line title ": " base)
      (for-each (lambda (op position) (line "  " position " " (text op))) ops (iota (length ops) 1)))

    (define (print-rule name old new)
      (define (texts ops) (if (null? ops) "nothing" (string-join (map text ops) " ")))
      (line "rule " name ":")
      (line "    " (texts old))
      (line " => " (texts new)))

    (define (text op) (format "~s" (shortened op)))))

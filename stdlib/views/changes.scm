;; The plans that the delta rules make, and that package scan/delta executes. Each stands
;; for how some rows have changed: rows that come, and rows that go.
;;
;;   (changes table)                     between two versions of a table
;;   (keep Δ call)                       the rows for which the call gives true
;;   (extend Δ name call)                with one more column
;;   (project Δ (new old) …)             with these columns
;;   (append Δ Δ)                        the one's rows, then the other's
;;   (order Δ keys)  (top Δ keys n offset)
;;   (distinct Δ (name …))
;;   (match Δ Δ (ours …) (theirs …) ((new theirs) …) all|first|none unmatched?)
;;   (group Δ ((new key) …) (new aggregate [input]) …)
;;
;; A call is (lambda-expression column …), and keys are ((column descending?) …).
(define-library (memlisp views changes)
  (export keep extend project with-columns with-keys fresh-name row-wise?)
  (import (memlisp query expressions))
  (begin
    (define names 0)

    (define (fresh-name)
      (set! names (+ names 1))
      (string->symbol (concat "%d" names)))

    ;; Whether e is plain Scheme that looks at one row.
    (define (row-wise? e)
      (not (or (window? e) (headed? 'each e) (not (every row-wise? (parts e))))))

    ;; Columns are renamed, since (day day) calls the procedure on the column.
    (define (call e)
      (let ((renamed (map (lambda (column) (list column (fresh-name))) (columns-of e))))
        (cons `(lambda ,(map cadr renamed) ,(substitute renamed e)) (map car renamed))))

    (define (keep change condition) `(keep ,change ,(call condition)))

    (define (extend change name e) `(extend ,change ,name ,(call e)))

    ;; A column that goes under several names is copied for all but the last.
    (define (project change new old)
      (with-columns change
                    (map (lambda (name i) (if (memq name (drop old i)) `(begin ,name) name)) old (iota (length old) 1))
                    (lambda (change old) `(project ,change ,@(zip new old)))))

    ;; Calls use with the change, extended by the expressions, and the column of each.
    (define (with-columns change expressions use)
      (let ((columns (map (lambda (e) (if (symbol? e) e (fresh-name))) expressions)))
        (use (fold (lambda (column e change) (if (symbol? e) change (extend change column e))) change columns expressions)
             columns)))

    ;; The same for sort keys.
    (define (with-keys change keys use)
      (with-columns change (map key-expression keys)
                    (lambda (change columns) (use change (zip columns (map descending? keys))))))))

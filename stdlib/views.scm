(define-library (memlisp views)
  (export create-view %view-ops %delta-plan %reads-column? %explain-view)
  (import (memlisp query ops) (only (memlisp query plan) as-source) (memlisp query resolve)
          (memlisp views rules) (memlisp views reading))
  (begin
    ;; Creates a view: a stored table that always equals a query, and follows the tables
    ;; that it reads at the cost of their changes. The variables and procedures that the
    ;; query uses keep the values that they have now.
    (define (create-view schema name query)
      (unless (or (query? query) (table? query)) (error 'create-view "expected a query, got" query))
      (let* ((source (as-source query)) (effect (any op-effect (source-ops source))))
        (when effect (error 'create-view (concat "a view cannot have effects or use randomness, and this query uses " effect)))
        (%create-view schema name (cons (source-base source) (source-ops source)))))

    ;; The tables may have gained columns since the ops were resolved.
    (define (%view-ops query) (resolve-ops (car query) (cdr query) '()))

    ;; Gives (plan columns later-ops) for (base op …), or #f if the first op has no rule.
    (define (%delta-plan query)
      (let* ((ops (%view-ops query)) (found (maintained (car query) ops)) (later (cdr found)))
        (and (not (eq? later ops))
             (let ((columns (source-columns (make-source (car query) (drop-right ops (length later))))))
               (list (car found) (columns-to-keep columns later) later)))))

    (define (%reads-column? query table name)
      (reads-column? (make-source (car query) (cdr query)) table name))

    ;; Prints how a table is kept up to date, if it is a view. Text gives that of an op.
    (define (%explain-view table text)
      (match (%view table)
        ((query reads-tables? updates passes failure)
         (let* ((ops (%view-ops query))
                (kept (if reads-tables? 0 (- (length ops) (length (cdr (maintained (car query) ops)))))))
           (print "view " table ": " (car query))
           (for-each (lambda (op position)
                       (print "  " position " " (text op) ": "
                              (cond ((<= position kept) "maintained")
                                    (reads-tables? "recomputed, since a procedure of the view reads tables")
                                    ((= position (+ kept 1)) "recomputed, since it has no delta rule")
                                    (else "recomputed"))))
                     ops (iota (length ops) 1))
           (print "  updates from a change: " updates ", passes over all rows: " passes)
           (unless (string-null? failure) (print "  last reason for a pass: " failure))))
        (#f #f)))))

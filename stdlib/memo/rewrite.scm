;; Rewrites a query onto stored results. In the place of its base and of the ops that an
;; entry has, the query gets that entry, which can be read as a table.
;;
;; Report is #f, or takes a line for explain.
(define-library (memlisp memo rewrite)
  (export rewritten readable equivalent-entry)
  (import (memlisp query expressions) (memlisp query ops) (only (memlisp query resolve) resolve-ops)
          (only (memlisp query rules) added-rules) (memlisp memo sources) (memlisp memo keys) (memlisp memo match))
  (begin
    ;; Gives source on the cheapest entries that serve it and its operands, or #f if none does.
    (define (rewritten source report)
      (let ((found (%memo-match source (not (or report (pair? (added-rules)))) (lambda (search) (match-query search report)))))
        (if (nil? found) (give-up report "the values that the query uses are larger than those of any entry") found)))

    (define (give-up report reason)
      (when report (report (concat "no entry is used: " reason)))
      #f)

    ;; The normal form and the effects are the same for all queries of one shape.
    (define (match-query search report)
      (let ((shaped (%by-shape (list 'normal (%memo-source search))
                               (lambda (shape)
                                 (guard (problem ((error-object? problem) "its ops no longer suit its tables"))
                                   (let* ((source (normal-source (cadr shape))) (effect (any op-effect (source-ops (settled-part source)))))
                                     (if effect (concat "the query has effects: " effect) (list source))))))))
        (if (string? (car shaped))
            (give-up report (car shaped))
            (let* ((source (car (%fill (car shaped) (cdr shaped))))
                   (found (match-source search source (rules-used (%memo-filled search source)) report)))
              (and (not (same? found source)) found)))))

    (define (match-source search source rules report)
      (let ((found (or (and (pair? (source-ops source)) (match-base search source rules report)) source)))
        (if (pair? (unsettled-part source))
            found
            (make-source (source-base found)
                         (map-sources (lambda (other) (match-source search other rules report)) (source-ops found))))))

    ;; Gives (base op …) in normal form. A view keeps its ops as they were written.
    (define (stored-query search entry)
      (let ((query (%memo-shape search entry)))
        (if (%memo-view? entry)
            (guard (problem ((error-object? problem) query)) (source->list (normal-source (list->source query))))
            query)))

    ;; Gives source on the entry, or a string that says why that does not serve it.
    (define (on-entry search entry source rules)
      (let ((stored (stored-query search entry)) (base (source-base source)))
        (cond ((not (eq? (car stored) base)) "it starts from another table")
              ((not (if (%memo-rules entry) (eq? (%memo-rules entry) (added-rules)) (not rules))) "it was computed under other rules")
              (else (let ((left (ops-left (cdr stored) (source-ops source) (%table-columns base))))
                      (if (string? left) left (make-source entry left)))))))

    (define (match-base search source rules report)
      (define (attempt entry) (on-entry search entry source rules))
      (let ((found (any (lambda (entry) (let ((found (attempt entry))) (and (not (string? found)) found)))
                        (candidates search source))))
        (when report (explain-entries (%memo-candidates (source-base source)) (and found (source-base found)) attempt report))
        found))

    (define (explain-entries entries used attempt report)
      (define most 20)
      (define (title entry) (format "~a ~a" (%memo-path entry) (%memo-label entry)))
      (when used (report (concat "used " (title used))))
      (let ((others (remove (lambda (entry) (and used (equal? (%memo-path entry) (%memo-path used)))) entries)))
        (for-each (lambda (entry)
                    (let ((outcome (attempt entry)))
                      (report (format "passed over ~a: ~a" (title entry) (if (string? outcome) outcome "another is cheaper")))))
                  (take others (min most (length others))))
        (when (> (length others) most) (report (format "passed over ~a more" (- (length others) most))))))

    ;; The entry whose query is source, apart from the order of its ops, or #f.
    (define (equivalent-entry query)
      (let* ((search (%memo-search query)) (source (%memo-source search)) (base (source-base source)))
        (and (pair? (source-ops source))
             (find (lambda (entry)
                     (let ((stored (%memo-shape search entry)))
                       (and (not (%memo-view? entry)) (eq? (car stored) base) (eq? (%memo-rules entry) (rules-used query))
                            (equivalent? (cdr stored) (source-ops source) (%table-columns base)))))
                   (candidates search source)))))

    ;; Gives source with the present rows of each entry in its place, or #f if they cannot be used.
    (define (readable source count? report)
      (let ((ready (with-rows source count? report)))
        (cond ((not ready) #f)
              ((and (pair? (source-ops ready)) (car (%by-shape (list 'readable ready) (lambda (shape) (type-obstacle (cadr shape))))))
               => (lambda (reason) (give-up report reason)))
              (else ready))))

    (define (with-rows source count? report)
      (let* ((base (source-base source))
             (front (if (%memo-entry? base) (entry-rows base count? report) base))
             (ops (and front (map-sources (lambda (other) (with-rows other count? report)) (source-ops source)))))
        (and front
             (every (lambda (op) (or (not (operand? op)) (cadr op))) ops)
             (apply extend-source front ops))))

    ;; A computed column of mixed types is stored as any. It is made a computed one again,
    ;; so that whatever turns the result into a table infers its type as it would have.
    (define (entry-rows entry count? report)
      (let ((table (%memo-read entry count?)))
        (if (string? table)
            (give-up report (format "~a cannot be brought up to date: ~a" (%memo-path entry) table))
            (let ((mixed (%any-columns table)))
              (make-source table
                           (map (lambda (name) `(amend ,name (coalesce ,name nil)))
                                (if (null? mixed) '() (lset-difference eq? mixed (stored-any-columns (list->source (%memo-query entry)))))))))))

    (define (stored-any-columns source)
      (append (%any-columns (source-base source))
              (append-map (lambda (op) (if (operand? op) (stored-any-columns (cadr op)) '())) (source-ops source))))

    ;; A stored column has a type where the computed one had none. Says how that could matter, or gives #f.
    (define (type-obstacle source)
      (guard (problem ((error-object? problem) (error-object-message problem)))
        (and (converts? (settled-part (make-source (source-base source) (resolve-ops (source-base source) (source-ops source) '()))))
             "a merge or an unpivot might turn its integers into floats")))

    (define (converts? source)
      (define (mixed? types)
        (define (may-be type) (lambda (other) (memq other (list type 'number 'any))))
        (and (pair? (cdr types)) (any (may-be 'int) types) (any (may-be 'float) types)))
      (define (types-of name . sides) (filter-map (lambda (columns) (cond ((assq name columns) => cadr) (else #f))) sides))
      (let loop ((ops (source-ops source)) (columns (%table-columns (source-base source))))
        (and (pair? ops)
             (let ((op (car ops)))
               (or (and (operand? op) (converts? (cadr op)))
                   (case (car op)
                     ((merge) (let ((theirs (source-columns (cadr op)))) (any (lambda (column) (mixed? (types-of (car column) columns theirs))) columns)))
                     ((unpivot) (and (pair? (cdr op)) (mixed? (append-map (lambda (name) (types-of name columns)) (cdr op)))))
                     (else #f))
                   (loop (cdr ops) (columns-after op columns)))))))))

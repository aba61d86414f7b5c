(define-library (memlisp memo)
  (export memo-set! memo-get memo-drop! %use-stored %view-keys)
  (import (memlisp query ops) (only (memlisp query plan) resolved-query)
          (memlisp memo sources) (memlisp memo keys) (memlisp memo rewrite))
  (begin
    (define (source-of who q)
      (unless (query? q) (error who "expected a query, got" q))
      (unfold-stored (make-source (query-base q) (%query-spec q))))

    ;; Runs a query and stores its result. From then on it answers the queries that begin
    ;; with its ops, in any order that means the same, and follows changes to its tables.
    (define (memo-set! q) (for-each store! (storable-parts (source-of 'memo-set! q))))

    (define (store! source)
      (let* ((source (normal-source source)) (effect (any op-effect (source-ops source))))
        (when effect (error 'memo-set! (concat "a query with effects cannot be stored, and this one uses " effect)))
        (when (pair? (source-ops source))
          (%memo-store (or (equivalent-entry source) (source->list source)) (match-keys source) (rules-used source)))))

    ;; Returns the query rewritten onto stored results, as every run rewrites it.
    (define (memo-get q)
      (let-values (((head tail) (split-unsettled (source-of 'memo-get q))))
        (let ((source (and (memo-enabled) (rewritten head #f))))
          (if (and source (readable source #f #f))
              (resolved-query (source-base source) (append (source-ops source) tail))
              q))))

    ;; Removes the stored result of a query, and tells whether there was one.
    (define (memo-drop! q)
      (let ((entries (filter-map (lambda (part) (equivalent-entry (normal-source part))) (storable-parts (source-of 'memo-drop! q)))))
        (for-each %memo-remove entries)
        (pair? entries)))

    (define (%use-stored query report)
      (let* ((source (rewritten (unfold-stored (list->source query)) report))
             (ready (and source (readable source (not report) report))))
        (if ready (source->list ready) query)))

    ;; Gives the keys by which a view of (base op …) is matched, or #f if it cannot be.
    (define (%view-keys query)
      (let-values (((head tail) (split-unsettled (list->source query))))
        (and (pair? (cdr query)) (null? tail) (match-keys (normal-source head)))))))

(define-library (memlisp memo)
  (export memo-set! memo-get memo-drop! %use-stored %view-keys)
  (import (memlisp query ops) (only (memlisp query plan) resolved-query settle tabulated)
          (only (memlisp query resolve) resolve-ops)
          (memlisp memo sources) (memlisp memo keys) (memlisp memo rewrite))
  (begin
    (define (source-of who q)
      (unless (query? q) (error who "expected a query, got" q))
      (unfold-stored (make-source (query-base q) (%query-spec q))))

    ;; Runs a query and stores its result. From then on it answers the queries that begin
    ;; with its ops, in any order that means the same, and follows changes to its tables.
    (define (memo-set! q)
      (let ((source (normal-source (source-of 'memo-set! q))))
        (settled-without-effects (source->list source))
        (when (pair? (source-ops source))
          (%memo-store (or (equivalent-entry source) (source->list source)) (match-keys source) (rules-used source)))))

    ;; The effects of the ops after a crosstab are known only once that has run.
    (define (settled-without-effects query)
      (let* ((settled (settle query (cdr query) (lambda (part) (tabulated (settled-without-effects part)))))
             (effect (any op-effect (cdr settled))))
        (when effect (error 'memo-set! (concat "a query with effects cannot be stored, and this one uses " effect)))
        settled))

    ;; Returns the query rewritten onto stored results, as every run rewrites it.
    (define (memo-get q)
      (define (onto-entries source tail)
        (let* ((found (rewritten source #f)) (base (and found (source-base found))))
          (and found (readable found #f #f) (resolved-query base (resolve-ops base (append (source-ops found) tail) '())))))
      (let* ((source (source-of 'memo-get q)) (tail (unsettled-part source)))
        (or (and (memo-enabled) (or (onto-entries source '()) (and (pair? tail) (onto-entries (settled-part source) tail))))
            q)))

    ;; Removes the stored result of a query, and tells whether there was one.
    (define (memo-drop! q)
      (let ((entry (equivalent-entry (normal-source (source-of 'memo-drop! q)))))
        (when entry (%memo-remove entry))
        (and entry #t)))

    (define (%use-stored query report)
      (let* ((source (rewritten (unfold-stored (list->source query)) report))
             (ready (and source (readable source (not report) report))))
        (cond ((not ready) query)
              ((null? (unsettled (cdr query))) (source->list ready))
              (else (cons (source-base ready) (resolve-ops (source-base ready) (source-ops ready) (cdr query)))))))

    ;; Gives the keys by which a view of (base op …) is matched, or #f if it has no ops.
    (define (%view-keys query)
      (and (pair? (cdr query)) (match-keys (normal-source (list->source query)))))))

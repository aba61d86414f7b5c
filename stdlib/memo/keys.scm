;; Keys that tell, without matching, which entries cannot serve a query. They keep the
;; cost of a miss from growing with the entries.
;;
;; An entry needs a key for each of its ops, and a query must offer them all. A bound is
;; ranked, and is met by an offer that is at least as narrow. An entry that ends in a tabu
;; gives a key for each break and aggregate, and must give what one tabu of the query wants.
(define-library (memlisp memo keys)
  (export match-keys candidates)
  (import (memlisp query expressions) (memlisp query ops) (memlisp memo implication) (memlisp memo sources))
  (begin
    (define (tabu? op) (eq? (car op) 'tabu))

    (define (bound-key search bound)
      (%memo-key search (list (bound-side bound) (bound-expression bound)) (bound-limit bound) (eq? (bound-side bound) 'above)))

    ;; Appends what f gives for each settled op, the ops after it and the columns before it.
    (define (collect f source)
      (let loop ((ops (source-ops (settled-part source))) (columns (%table-columns (source-base source))))
        (cond ((null? ops) '())
              ((null? (cdr ops)) (f (car ops) '() columns))
              (else (append (f (car ops) (cdr ops) columns) (loop (cdr ops) (columns-after (car ops) columns)))))))

    ;; Ops that are not settled are compared as they stand.
    (define (whole-parts source) (cons (source-base source) (unsettled-part source)))

    (define (aggregated e) (if (window? e) (list (cons 'aggregate (cdr e))) (append-map aggregated (parts e))))

    (define (tabu-aggregates op) (append-map aggregated (map cadr (cddr op))))

    ;; Gives (needs gives) for a query that is to be stored.
    (define (match-keys query)
      (define search (%memo-search query))
      (define source (%memo-source search))
      (define (key datum) (%memo-key search datum))
      (define end-tabu (let ((end (last (source-ops source)))) (and (tabu? end) (null? (unsettled-part source)) end)))
      (define (needs op later columns)
        (cond ((eq? op end-tabu) (list (key 'tabu)))
              ;; A narrower selection that is left over could not pass a sticky op.
              ((and (pair? (bounds op columns))
                    (or (not (any sticky? later)) (any (lambda (other) (implies? other op columns)) later)))
               (map (lambda (bound) (bound-key search bound)) (bounds op columns)))
              (else (list (key op)))))
      (list (append (collect needs source) (map key (whole-parts source)))
            (if end-tabu (map key (cons 'tabu (append (map cadr (cadr end-tabu)) (tabu-aggregates end-tabu)))) '())))

    ;; The entries that may serve source, cheapest first.
    (define (candidates search source)
      (define (key datum) (%memo-key search datum))
      ;; Another limit finds the same entries if it meets the same needs.
      (define (offer bound)
        (let* ((key (bound-key search bound)) (ranks (%memo-ranks (source-base source) key)))
          (unless (zero? (vector-length ranks)) (ask-about-limit %memo-ranks-met bound ranks (eq? (bound-side bound) 'above)))
          key))
      (define (offers op later columns)
        (cons (key op) (if (tabu? op) (list (key 'tabu)) (map offer (bounds op columns)))))
      ;; A break may be computed from a stored one, which is then some part of it.
      (define (with-parts e) (if (constant? e) '() (cons e (append-map with-parts (parts e)))))
      (define (wants op)
        (append (map (lambda (aggregate) (list (key aggregate))) (tabu-aggregates op))
                (filter-map (lambda (e) (and (pair? (columns-of e)) (map key (with-parts e)))) (map cadr (cadr op)))))
      (%memo-candidates (source-base source)
                        (append (map key (whole-parts source)) (collect offers source))
                        (map wants (filter tabu? (source-ops (settled-part source))))))))

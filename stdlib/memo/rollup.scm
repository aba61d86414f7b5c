;; When a stored tabu serves another: if it has the same groups and more results, or
;; finer groups and aggregates that merge exactly.
(define-library (memlisp memo rollup)
  (export rolled-up)
  (import (memlisp query expressions) (memlisp query types) (memlisp query merging) (only (memlisp query swap) plain?))
  (begin
    ;; Gives the ops that make, of the result of the stored tabu, what `ops` make of its
    ;; input, which has these columns. Gives #f if there are none.
    (define (rolled-up stored ops columns)
      (let-values (((selections rest) (span (lambda (op) (eq? (car op) 'sel)) ops)))
        (let ((front (and (pair? rest) (eq? (caar rest) 'tabu)
                          (or (and (null? selections) (picked stored (car rest)))
                              (regrouped stored selections (car rest) columns)))))
          (and front (append front (cdr rest))))))

    ;; The name that a list of (name expression) has for e, or #f.
    (define (name-of e named)
      (cond ((find (lambda (item) (same? (cadr item) e)) named) => car) (else #f)))

    (define (picked stored tabu)
      (let ((names (append (map car (cadr stored)) (map (lambda (result) (name-of (cadr result) (cddr stored))) (cddr tabu)))))
        (and (same? (map cadr (cadr stored)) (map cadr (cadr tabu)))
             (every values names)
             (equal? names (delete-duplicates names))
             `((colord ,@names) (rename ,@(zip names (map car (append (cadr tabu) (cddr tabu)))))))))

    (define (regrouped stored selections tabu columns)
      (call/cc
       (lambda (give-up)
         ;; Values such as 0.0 and -0.0 share a group, so theirs cannot stand for them.
         (define breaks (filter (lambda (break) (exact-type? (type-of (cadr break) columns))) (cadr stored)))
         (define (on-breaks e)
           (cond ((name-of e breaks))
                 ((or (column? e) (window? e)) (give-up #f))
                 (else (map-parts on-breaks e))))
         (define (partial call) (or (name-of call (cddr stored)) (give-up #f)))
         (define (merged e)
           (cond ((not (window? e)) (map-parts merged e))
                 ((and (every plain? (cdr e)) (merging e columns partial)))
                 (else (give-up #f))))
         (define (named f) (lambda (item) (list (car item) (f (cadr item)))))
         ;; Without breaks the stored tabu has a row even where there were none.
         (and (pair? (cadr stored))
              (every plain? (append (map cadr (cadr stored)) (append-map cdr selections) (map cadr (cadr tabu))))
              (every reduced? (map cadr (cddr tabu)))
              `(,@(map (lambda (op) (cons 'sel (map on-breaks (cdr op)))) selections)
                (tabu ,(map (named on-breaks) (cadr tabu)) ,@(map (named merged) (cddr tabu))))))))))

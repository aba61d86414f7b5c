;; Rules for queries that want only the first or last rows.
(define-library (memlisp query edges)
  (export edge-rules)
  (import (memlisp query expressions) (memlisp query types) (memlisp query ops) (memlisp query swap)
          (memlisp query places) (memlisp query rules) (memlisp query links))
  (begin
    (define (positive-count? x) (and (exact-integer? x) (< 0 x 4611686018427387904)))

    (define (some? n) (and (constant? n) (%ask positive-count? n)))

    (define (side? head) (memq head '(first last)))

    ;; The outermost query functions in the results of a tabu, or #f if they also see whole columns.
    (define (outer-calls results)
      (let ((leaves (let collect ((e (cons 'list (map cadr results))))
                      (if (or (column? e) (window? e)) (list e) (append-map collect (parts e))))))
        (and (pair? leaves) (every pair? leaves) leaves)))

    ;; Whether all calls are first, or all are last, with the same count and on plain expressions.
    (define (one-edge? calls)
      (and calls (side? (caar calls))
           (every (lambda (call) (and (same? (drop-right call 1) (drop-right (car calls) 1)) (plain? (last call)))) calls)))

    (define edge-rules
      (list
       (rule top-k (('sort . keys) ('limit n offset))
         `((top ,n ,offset ,@keys)))

       (rule top-k (('sort . keys) ('edgeby () 'first (? some? n)))
         `((top ,n 0 ,@keys)))

       (rule (push-limit here later) ((? keeps-rows? op) (and cut ((or 'limit 'edgeby) . _)))
         (and (can-precede? cut op (place-columns here)) (list cut op)))

       ;; The aggregates first and last skip nil, so they see an edge only where there is none.
       (rule (first-or-last-to-edgeby here later) ((and op ('tabu breaks . results)))
         (let ((calls (outer-calls results)) (keys (map cadr breaks)))
           (and (one-edge? calls) (every plain? keys) (not (cut-before? here))
                (match (car calls)
                  ((side n _) (and (some? n) `((edgeby ,keys ,side ,n) ,op)))
                  ((side e)
                   (cond ((every (lambda (call) (never-nil? (last call) here)) calls) `((edgeby ,keys ,side 1) ,op))
                         ((and (null? keys) (every (lambda (call) (same? (last call) e)) calls))
                          `((sel (not (nil? ,e))) (edgeby () ,side 1) ,op))
                         (else #f)))))))

       ;; Rows with the same link keys get the same matches, so the edge of any group is
       ;; among the edges for those keys. Without keys, a link is read from the edge anyway.
       (rule (edgeby-beneath-link here later) ((and op ((or 'link 'join) other keys kind)) (and edge ('edgeby by side (? some? n))))
         (let* ((columns (place-columns here))
                (ours (filter (lambda (e) (and (column? e) (assq e columns))) by))
                (grouping (lset-union eq? (map car keys) ours)))
           (and (every column? by) (not (memq kind '(full asof))) (not (cut-before? here))
                (cond ((pair? by)
                       (and (every (lambda (key) (not (eq? (type-of (car key) columns) 'any))) keys)
                            ;; Groups by our own columns are found faster than more of them would be.
                            (or (eq? (car op) 'join) (not (equal? ours by)) (lset<= eq? grouping by))
                            `((edgeby ,grouping ,side ,n) ,op ,edge)))
                      ((eq? (car op) 'link) #f)
                      ((or (eq? kind 'left) (prefiltered? op here)) `(,edge ,op ,edge))
                      (else `((link ,other ,keys include) ,edge ,op ,edge))))))))))

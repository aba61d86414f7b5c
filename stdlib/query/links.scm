;; Rules that give links and joins less to do.
(define-library (memlisp query links)
  (export link-rules one-match? prefiltered?)
  (import (memlisp query expressions) (memlisp query types) (memlisp query ops) (memlisp query swap)
          (memlisp query merging) (memlisp query places) (memlisp query rules))
  (begin
    ;; Whether each key compares two columns of one exact type: a date matches many timestamps.
    (define (exact-keys? op here)
      (let ((theirs (source-columns (cadr op))))
        (every (lambda (key)
                 (let ((type (type-of (car key) (place-columns here))))
                   (and (exact-type? type) (eq? type (type-of (cadr key) theirs)))))
               (caddr op))))

    ;; Whether a link or join finds at most one match for a row.
    (define (one-match? op here)
      (and (exact-keys? op here) (unique-by? (map cadr (caddr op)) (end-of (cadr op)))))

    ;; Whether an earlier link has been put there to drop the rows that this join would.
    (define (prefiltered? op here)
      (any (lambda (earlier) (and (eq? (link-kind earlier) 'include) (same? (caddr earlier) (caddr op))
                                  (eq? (source-base (cadr earlier)) (source-base (cadr op)))
                                  (same? (filters (cadr earlier)) (filters (cadr op)))))
           (ops-before here)))

    (define (filtered? source) (assq 'sel (source-ops source)))

    (define (filters source) (remove (lambda (op) (eq? (car op) 'colord)) (source-ops source)))

    ;; Gives e with each aggregate replaced by one that combines partial results, or #f.
    ;; (partial! call) names the column of such a result.
    (define (combined e columns partial!)
      (call/cc
       (lambda (give-up)
         (let walk ((e e))
           (cond ((not (window? e)) (map-parts walk e))
                 ((not (every (lambda (x) (and (not (can-raise? x columns)) (lset<= eq? (columns-of x) (map car columns)))) (cdr e)))
                  (give-up #f))
                 ;; The others can raise, on rows that the link would have dropped.
                 ((and (memq (car e) '(count n_ min max sum avg)) (merging e columns partial!)))
                 (else (give-up #f)))))))

    (define link-rules
      (list
       (rule (join-to-link here later) ((and op ('join other keys (and kind (or 'inner 'left)))))
         (and (one-match? op here) `((link ,other ,keys ,(if (eq? kind 'inner) 'select 'plain)))))

       ;; A link that only filters tests each row against a bitmap of the other side's keys.
       (rule (filter-through-small-side here later) ((and op ('join other (and keys (_ . _)) 'inner)))
         (and (filtered? other) (smaller? other here)
              (not (prefiltered? op here)) (not (cut-before? here))
              `((link ,other ,keys include) ,op)))

       ;; One look-up for each key, and not for each row, unless the link would spare most rows the work.
       (rule (aggregate-before-link here later) ((and op ('link other keys (and kind (or 'plain 'select)))) ('tabu breaks . results))
         (let* ((columns (place-columns here))
                (taken (map car (columns-after op columns)))
                (grouping (lset-union eq? (delete-duplicates (map car keys))
                                      (filter (lambda (name) (assq name columns)) (delete-duplicates (append-map columns-of (map cadr breaks))))))
                (partials '()))
           (define (partial! call)
             (unless (assoc call partials same?)
               (let ((name (%column-name (format "part ~a" (+ 1 (length partials))))))
                 (set! partials (append partials (list (list call name))))))
             (cadr (assoc call partials same?)))
           (and (pair? keys) (smaller? other here) (not (cut-before? here)) (not (and (eq? kind 'select) (filtered? other)))
                (every plain? (map cadr breaks)) (every reduced? (map cadr results))
                (lset<= eq? grouping (map car keys))
                (every (lambda (name) (exact-type? (type-of name columns))) grouping)
                (let ((finals (map (lambda (result) (combined (list 'begin (cadr result)) columns partial!)) results)))
                  (and (every values finals) (not (any (lambda (partial) (memq (cadr partial) taken)) partials))
                       `((tabu ,(zip grouping grouping) ,@(map reverse partials))
                         ,op
                         (tabu ,breaks ,@(zip (map car results) (map cadr finals)))))))))))))

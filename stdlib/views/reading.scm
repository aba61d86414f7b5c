;; Which columns a view reads.
(define-library (memlisp views reading)
  (export columns-to-keep reads-column?)
  (import (memlisp query ops))
  (begin
    (define (names columns) (map car columns))

    ;; The columns that op needs to give those that are wanted after it.
    (define (wanted-before op columns wanted)
      (let ((suffixed? (and (link-kind op) (pair? (cddddr op)))))
        (cond ((eq? (car op) 'colord) (cdr op))
              ((memq (car op) '(tabu crosstab)) (reads op columns))
              ;; A suffix goes only on the names that we have too.
              (else (lset-union eq? (reads op columns) (lset-intersection eq? (names columns) wanted)
                                (if suffixed? (lset-intersection eq? (names columns) (names (source-columns (cadr op)))) '()))))))

    (define (wanted-of-operand op columns wanted)
      (if (eq? (car op) 'merge)
          wanted
          (append (map cadr (caddr op))
                  (filter-map (lambda (column) (and (memq (car column) wanted) (caddr column))) (link-additions op columns)))))

    ;; Gives the names of the columns that ops need, for those that are wanted at their end
    ;; (#t for all). Calls visit with each operand and what is wanted of it.
    (define (needed columns ops wanted visit)
      (cond ((null? ops) (if (eq? wanted #t) (names columns) wanted))
            ((and (dynamic? (car ops)) (any operand? ops))
             (for-each (lambda (op) (visit (cadr op) #t)) (filter operand? ops))
             (names columns))
            ((dynamic? (car ops)) (reads (car ops) columns))
            (else
             (let* ((op (car ops)) (wanted (needed (columns-after op columns) (cdr ops) wanted visit)))
               (when (operand? op) (visit (cadr op) (wanted-of-operand op columns wanted)))
               (wanted-before op columns wanted)))))

    ;; The columns that have to be stored for later ops. A table needs at least one.
    (define (columns-to-keep columns later)
      (let* ((wanted (needed columns later #t (lambda (source wanted) #f)))
             (kept (filter (lambda (column) (memq (car column) wanted)) columns)))
        (if (null? kept) (take columns 1) kept)))

    (define (reads-column? source table name)
      (define found #f)
      (define (visit source wanted)
        (let* ((base (source-base source)) (wanted (needed (%table-columns base) (source-ops source) wanted visit)))
          (when (and (equal? (format "~a" base) (format "~a" table)) (memq name wanted)) (set! found #t))))
      (visit source #t)
      found)))

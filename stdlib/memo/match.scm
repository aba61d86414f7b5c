;; Whether the ops of a query can be reordered to begin with the ops of a stored one.
;; Both are in normal form, and start from the same table.
(define-library (memlisp memo match)
  (export ops-left equivalent?)
  (import (memlisp query expressions) (memlisp query ops) (only (memlisp query swap) order-obstacle)
          (memlisp memo implication) (memlisp memo rollup))
  (begin
    ;; Gives the place of the first op that is wanted and can go before all the others.
    ;; If there is none, gives what keeps a wanted one in its place, or #f.
    ;;
    ;; It may pass a guard, as it has raised no error when the stored query ran.
    (define (find-first wanted? ops columns)
      (let loop ((ops ops) (columns columns) (passed '()) (reason #f))
        (define (next reason) (loop (cdr ops) (columns-after (car ops) columns) (cons (cons (car ops) columns) passed) reason))
        (define (obstacle earlier)
          (let ((why (order-obstacle (car ops) (car earlier) (cdr earlier))))
            (and why (format "~s cannot go before ~s: ~a" (car ops) (car earlier) why))))
        (cond ((null? ops) reason)
              ((not (wanted? (car ops))) (next reason))
              ((any obstacle passed) => (lambda (why) (next (or reason why))))
              (else (length passed)))))

    ;; Takes the stored ops off the front of ops. Gives the rest, or a string that says why it cannot.
    (define (take-off stored ops columns loosely?)
      (if (null? stored)
          ops
          (let* ((op (car stored)) (place (find-first (lambda (other) (same? other op)) ops columns)))
            (define (go-on ops) (take-off (cdr stored) ops (columns-after op columns) loosely?))
            (cond ((number? place) (go-on (append (take ops place) (drop ops (+ place 1)))))
                  ((and loosely? (number? (find-first (lambda (other) (implies? other op columns)) ops columns))) (go-on ops))
                  ((and loosely? (eq? (car op) 'tabu) (null? (cdr stored)) (rolled-up op ops columns)))
                  (else (or place (format "the query has no ~s" op)))))))

    (define (names ops columns) (map car (fold columns-after columns (remove dynamic? ops))))

    ;; Gives the ops that make the query's result of the stored one, with its columns in
    ;; their order, or a string that says why there are none.
    (define (ops-left stored ops columns)
      (cond ((pair? (unsettled stored)) (unsettled-left stored ops columns))
            ((pair? (unsettled ops)) "it is compared with the part of the query that runs first")
            (else (settled-left stored ops columns))))

    (define (settled-left stored ops columns)
      (let ((left (take-off stored ops columns #t)))
        (if (string? left)
            left
            (let ((wanted (names ops columns)))
              (cond ((and (pair? wanted) (equal? wanted (names (append stored left) columns))) left)
                    ((not (any dynamic? stored)) `(,@(remove dynamic? left) (colord ,@wanted) ,@(filter dynamic? left)))
                    ((eq? (car (last stored)) 'crosstab) left)
                    (else "the columns that it transposes are in another order"))))))

    ;; Nothing is known about ops that are not settled, so they must be the same, in the same order.
    (define (unsettled-left stored ops columns)
      (define (settled ops) (drop-right ops (length (unsettled ops))))
      (let ((ours (unsettled ops)) (count (length (unsettled stored))))
        (if (and (>= (length ours) count) (same? (unsettled stored) (take ours count))
                 (null? (take-off (settled stored) (settled ops) columns #f))
                 (or (null? (settled ops)) (null? (settled-left (settled stored) (settled ops) columns))))
            (drop ours count)
            "it goes on after a crosstab or transpose, and the query does not begin with all of its ops")))

    ;; Whether the two are the same ops, in orders that mean the same.
    (define (equivalent? stored ops columns)
      (let ((left (ops-left stored ops columns)))
        (and (not (string? left))
             (null? (if (pair? (unsettled stored)) left (take-off stored ops columns #f))))))))

;; A place lies between two ops. Rules ask it what is known of the rows that reach it,
;; and ask the ops that follow what they will notice.
(define-library (memlisp query places)
  (export start-of end-of place-after place-columns place-op place-earlier ops-before place-base
          fixed? never-nil? ordered-by? unique-by? smaller? cut-before? read-later? order-observed?)
  (import (memlisp query expressions) (memlisp query types) (memlisp query ops))
  (begin
    ;; Op is the one that leads here from the earlier place, or #f at the start.
    (define (make-place base columns op earlier) (vector base columns op earlier))
    (define (place-base place) (vector-ref place 0))
    (define (place-columns place) (vector-ref place 1))
    (define (place-op place) (vector-ref place 2))
    (define (place-earlier place) (vector-ref place 3))

    (define (start-of base) (make-place base (%table-columns base) #f #f))

    (define (place-after op place) (make-place (place-base place) (columns-after op (place-columns place)) op place))

    (define (end-of source) (fold place-after (start-of (source-base source)) (source-ops source)))

    (define (ops-before place)
      (unfold-right (lambda (place) (not (place-op place))) place-op place-earlier place))

    ;; Whether the op before place only picks, repeats or orders the values of these columns.
    (define (handed-on? names place)
      (and (not (memq (car (place-op place)) '(merge flatten unpivot tabu)))
           (null? (lset-intersection eq? names (writes (place-op place) (place-columns (place-earlier place)))))))

    ;; Whether a column has the same value in all rows.
    (define (fixed? name place)
      (let ((op (place-op place)))
        (cond ((not op) #f)
              ((and (eq? (car op) 'sel) (any (lambda (e) (fixes? e name (place-columns place))) (cdr op))))
              ((handed-on? (list name) place) (fixed? name (place-earlier place)))
              (else (and (memq (link-kind op) '(select inner)) (fixed? name (end-of (cadr op))))))))

    ;; A timestamp that equals a date is not fixed, so the types must agree.
    (define (fixes? e name columns)
      (and (pair? e) (memq (car e) '(= equal? eqv? string=?)) (= (length e) 3) (memq name (cdr e))
           (let ((other (if (eq? (second e) name) (third e) (second e))) (type (type-of name columns)))
             (and (constant? other)
                  (or (and (exact-type? type) (eq? type (%constant-type other)))
                      (equal? (list type (%constant-type other)) '(date string)))))))

    (define (never-nil? e place)
      (let ((op (place-op place)))
        (cond ((not (column? e)) #f)
              ((not op) (%ask %never-nil? (place-base place) e))
              ((and (eq? (car op) 'sel) (any (lambda (condition) (rejects-nil? condition (list e))) (cdr op))))
              (else (and (handed-on? (list e) place) (never-nil? e (place-earlier place)))))))

    ;; Whether a stable sort by these keys, which look at one row, would change nothing.
    (define (ordered-by? keys place)
      (define op (place-op place))
      (define (varying keys) (remove (lambda (key) (let ((e (key-expression key))) (and (column? e) (fixed? e place)))) keys))
      (define (after-sort? keys sorted)
        (cond ((null? keys) #t)
              ((null? sorted) (and (not (eq? (car op) 'tabu)) (ordered-by? keys (place-earlier place))))
              (else (and (same? (car keys) (car sorted)) (after-sort? (cdr keys) (cdr sorted))))))
      (let ((keys (varying keys)))
        (cond ((null? keys) #t)
              ((not op) (every (lambda (key) (and (column? key) (%ask %ascending? (place-base place) key))) keys))
              (else
               (case (car op)
                 ((sort) (after-sort? keys (varying (cdr op))))
                 ((top) (after-sort? keys (varying (cdddr op))))
                 ((tabu) (after-sort? keys (map car (cadr op))))
                 ((at) #f)
                 (else (and (not (eq? (link-kind op) 'full))
                            (handed-on? (append-map columns-of keys) place)
                            (ordered-by? keys (place-earlier place)))))))))

    ;; Whether no two rows agree in all of these columns.
    (define (unique-by? names place)
      (let ((op (place-op place)))
        (cond ((not op)
               (let ((key (filter third (place-columns place))))
                 (and (pair? key) (lset<= eq? (map car key) names))))
              ((eq? (car op) 'tabu) (lset<= eq? (map car (cadr op)) names))
              (else (and (not (memq (car op) '(join at))) (handed-on? names place) (unique-by? names (place-earlier place)))))))

    (define (magnitude-of table)
      (do ((rows (row-count table) (quotient rows 4)) (magnitude 0 (+ magnitude 1)))
          ((= rows 0) magnitude)))

    ;; Whether a source starts from a much smaller table than place does.
    (define (smaller? source place)
      (< (+ 1 (%ask magnitude-of (source-base source))) (%ask magnitude-of (place-base place))))

    ;; Whether an earlier op has already cut the rows down to the edges or to groups.
    (define (cut-before? place)
      (any (lambda (op) (memq (car op) '(edgeby limit top tabu))) (ops-before place)))

    (define (mentions? name x)
      (if (pair? x) (or (and (not (headed? 'quote (car x))) (mentions? name (car x))) (mentions? name (cdr x))) (eq? x name)))

    ;; How many later ops are asked. Those beyond are taken to notice everything.
    (define foresight 48)

    ;; Whether the later ops, or whoever consumes the query, may read a column.
    (define (read-later? name later)
      (let look ((later later) (ops foresight))
        (or (null? later) (zero? ops)
            (reads-all? (car later))
            (and (mentions? name (car later)) (memq name (reads (car later) '())) #t)
            (and (not (memq (caar later) '(colord tabu crosstab))) (look (cdr later) (- ops 1))))))

    ;; Whether the later ops, or whoever consumes the query, could tell that the rows
    ;; were not sorted by these keys.
    (define (order-observed? keys later) (observed-within? foresight keys later))

    (define (observed-within? ops keys later)
      (or (null? later) (zero? ops)
          (let* ((op (car later)) (blind? (every order-blind? (op-expressions op))))
            (define (goes-on keys) (or (not blind?) (observed-within? (- ops 1) keys (cdr later))))
            (or (and (op-effect op) #t)
                (case (car op)
                  ((tabu) (not (and blind? (every (lambda (result) (reduced? (cadr result))) (cddr op)))))
                  ((crosstab) (not (and blind? (reduced? (last op)))))
                  ((sort) (and (not (and blind? (covers? (cdr op) keys))) (goes-on keys)))
                  ((top) (not (and blind? (covers? (cdddr op) keys))))
                  ((sel link) (goes-on keys))
                  ((willbe) (goes-on (and keys (not (memq (cadr op) (append-map columns-of keys))) keys)))
                  ((colord) (and (not (equal? later '((colord)))) (goes-on keys)))
                  ((amend rename join merge unpivot flatten) (goes-on #f))
                  (else #t))))))

    ;; Rows that tie in the later keys tie in the earlier ones, in whichever direction.
    (define (covers? later-keys keys)
      (and keys (lset<= same? (map key-expression keys) (map key-expression later-keys))))))

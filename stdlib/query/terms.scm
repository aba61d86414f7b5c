;; Lowers expressions. Each query function becomes a step with a column of its own,
;; and what is left is a term: an expression of one row, and the rows that it is for.
;;
;; Those rows are #f for all, single for a value that suits any, or a column that is
;; true on them. So a cut moves no data: (last 3 x) is x on the last three rows.
(define-library (memlisp query terms)
  (export make-scope row-expression column-for order-for reduce-groups!)
  (import (memlisp query expressions) (memlisp query steps))
  (begin
    ;; Names is a list of (name column). Query functions work on the rows where
    ;; `where` holds, in groups by keys, sorted by order.
    (define-record-type scope
      (new-scope program names keys order where)
      scope?
      (program program) (names names) (keys keys) (order order) (where where))

    (define (make-scope program names) (new-scope program names '() '() #f))

    (define term cons)
    (define term-code car)
    (define term-rows cdr)

    (define (rows-in s rows) (if (eq? rows 'single) (where s) rows))

    (define (only-where rows code) (if rows `(if ,rows ,code nil) code))

    ;; A column with the values of code on those rows, and anything on the others.
    (define (column-on s rows code)
      (if (symbol? code) code (compute! (program s) (only-where rows code))))

    (define (row-expression s e) (term-code (lower s e)))

    ;; A column with the values of e, and nil where it has none.
    (define (column-for s e)
      (let ((t (lower s e))) (car (aggregate-inputs s (list (term-code t)) (term-rows t)))))

    (define (order-for s keys)
      (map (lambda (key) (list (column-for s (key-expression key)) (descending? key))) keys))

    (define (lower s e)
      (case (kind-of e)
        ((aggregate) (term (apply window! s (where s) (order-blind? e) (aggregate-call s e)) 'single))
        ((column) (lower-column-function s e))
        ((cut) (lower-cut s e))
        ((over) (lower-over s e))
        (else (cond ((column? e) (term (use! (program s) (cadr (assq e (names s)))) (where s)))
                    ((headed? 'each e) (lower-each s e))
                    (else (lower-row-wise s e))))))

    (define (map-leaves f e)
      (if (or (column? e) (window? e) (headed? 'each e)) (f e) (map-parts (lambda (part) (map-leaves f part)) e)))

    (define (lower-row-wise s e)
      (let ((leaves '()))
        (map-leaves (lambda (leaf) (set! leaves (cons leaf leaves))) e)
        (let-values (((codes rows) (side-by-side s (reverse leaves))))
          (term (map-leaves (lambda (_) (let ((code (car codes))) (set! codes (cdr codes)) code)) e) rows))))

    ;; Gives the code of each expression, and the rows that all are for. Cuts on
    ;; different rows are first moved to the front of the group.
    (define (side-by-side s expressions)
      (let* ((terms (map-in-order (lambda (e) (lower s e)) expressions))
             (kinds (delete 'single (delete-duplicates (map term-rows terms)))))
        (define (packed t)
          (if (memq (term-rows t) (list 'single (where s)))
              (term-code t)
              (window! s (where s) #f 'pack (list (column-on s (term-rows t) (term-code t)) (term-rows t)) '())))
        (cond ((null? kinds) (values (map term-code terms) 'single))
              ((null? (cdr kinds)) (values (map term-code terms) (car kinds)))
              (else (let* ((lengths (map (lambda (rows) (length-of s rows)) kinds)) (position (position-in s (where s))))
                      (values (map packed terms)
                              (compute! (program s) `(< ,position (%same-length ,@lengths)))))))))

    (define (window! s rows any-order? name inputs settings)
      (let ((p (program s)) (place (list (keys s) (if any-order? '() (order s)) rows)))
        (remembered p (list 'window name inputs settings place)
                    (lambda (column) (emit! p `(window ,column ,name ,inputs ,(map (lambda (e) (slot! p e)) settings) ,@place))))))

    (define (position-in s rows) (window! s rows #f 'i_ '() '(0)))

    (define (length-of s rows)
      (window! s (where s) #t (if rows 'sum 'count) (if rows (list rows) '()) '()))

    (define (operands-in role e)
      (append-map (lambda (operand its-role) (if (eq? its-role role) (list operand) '())) (cdr e) (function-roles e)))

    ;; Aggregates skip nil, so that is what the rows outside a cut get.
    (define (aggregate-inputs s codes rows)
      (let ((rows (rows-in s rows)))
        (map (lambda (code) (column-on s rows (if (and (symbol? code) (not (eq? rows (where s)))) `(begin ,code) code)))
             codes)))

    ;; Gives (name inputs settings).
    (define (aggregate-call s e)
      (let-values (((codes rows) (side-by-side s (operands-in 'x e))))
        (list (if (eq? (car e) 'n_) 'count (car e)) (aggregate-inputs s codes rows) (operands-in 'setting e))))

    (define (lower-column-function s e)
      (let*-values (((codes rows) (side-by-side s (operands-in 'x e)))
                    ((rows) (rows-in s rows)))
        (term (window! s rows #f
                       (case (car e) ((%shift) 'shift) ((%rank-down) 'rank-down) (else (car e)))
                       (map (lambda (code) (column-on s rows code)) codes)
                       (if (equal? e '(i_)) '(1) (operands-in 'setting e)))
              rows)))

    (define (lower-cut s e)
      (let* ((x (lower s (last e)))
             (rows (rows-in s (term-rows x)))
             (position (position-in s rows))
             (n (and (pair? (cddr e)) `(%row-count ',(car e) ,(row-expression s (cadr e))))))
        (define (keeping code condition) (term code (compute! (program s) `(and ,position ,condition))))
        (case (car e)
          ((first) (keeping (term-code x) `(< ,position ,n)))
          ((drop) (keeping (term-code x) `(and (>= ,position ,n) (< ,position (+ ,(length-of s rows) ,n)))))
          ((last) (keeping (term-code x) `(>= ,position (- ,(length-of s rows) ,n))))
          ((index) (keeping position `(%condition ,(term-code x)))))))

    (define (lower-over s e)
      (let* ((conditions (map (lambda (condition) (row-expression s condition)) (over-clause 'where e)))
             (rows (if (null? conditions)
                       (where s)
                       (column-on s (where s) (if (and (null? (cdr conditions)) (not (where s))) (car conditions) `(and ,@conditions)))))
             (inner (new-scope (program s) (names s)
                               (lset-union eq? (keys s) (map (lambda (key) (column-for s key)) (cadr e)))
                               (append (order-for s (over-clause 'order e)) (order s))
                               rows))
             (code (row-expression inner (caddr e))))
        (term (if (or (null? conditions) (window? (caddr e))) code (only-where rows code)) (where s))))

    (define (lower-each s e)
      (let* ((p (program s))
             (cells (lower s (caddr e)))
             (input (column-on s (rows-in s (term-rows cells)) (term-code cells)))
             (item (new-column p))
             (body (substitute `((,(caadr (cadr e)) cell)) (caddr (cadr e))))
             (inner (nested-steps p (lambda () (cadr (reduce-groups! (make-scope p `((cell ,item))) '() (list body))))))
             (column (new-column p)))
        (emit! p `(each ,column ,input ,item ,(car inner) ,(cadr inner)))
        (term column (term-rows cells))))

    ;; Emits a group step, and gives the columns of the breaks and those of the results.
    (define (reduce-groups! outer breaks results)
      (let* ((p (program outer))
             (inputs (map (lambda (e) (column-for outer e)) breaks))
             (s (new-scope p (names outer) (delete-duplicates inputs) '() #f))
             (aggregates '()))
        (define (aggregate! call)
          (unless (assoc call aggregates same?) (set! aggregates (alist-cons call (new-column p) aggregates)))
          (cdr (assoc call aggregates same?)))
        (define (reduced e)
          (cond ((window? e) (aggregate! (aggregate-call s e)))
                ((headed? 'each e) (list 'each (cadr e) (reduced (caddr e))))
                (else (map-parts reduced e))))
        (define (listed e)
          (let* ((t (lower s e)) (rows (rows-in s (term-rows t))))
            (aggregate! `(list (,(column-on s rows (term-code t)) ,@(if rows (list rows) '())) ()))))
        (let ((codes (map-in-order (lambda (e) (if (reduced? e) (reduced e) (listed e))) results))
              (outputs (map (lambda (_) (new-column p)) inputs)))
          (change-rows! p `(group ,(zip outputs inputs)
                                  ,@(map (lambda (entry)
                                           (let ((call (car entry)))
                                             (list (cdr entry) (car call) (cadr call) (map (lambda (e) (slot! p e)) (caddr call)))))
                                         (reverse aggregates))))
          (let ((after (make-scope p (map (lambda (entry) (list (cdr entry) (cdr entry))) aggregates))))
            (list outputs (map-in-order (lambda (code) (column-for after code)) codes))))))))

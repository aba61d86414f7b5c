;; When two neighbouring ops may change places. The optimizer and the matching of
;; stored results both go by these rules, and by no others.
(define-library (memlisp query swap)
  (export can-precede? swap-obstacle order-obstacle op-can-raise? plain? conjuncts without-suffix normal-form oriented)
  (import (memlisp query expressions) (memlisp query types) (memlisp query effects) (memlisp query ops))
  (begin
    ;; Whether `first` and then `second`, on these columns, give the same rows in the same
    ;; order as `second` and then `first`. Only the order of the columns may differ.
    (define (can-precede? second first columns) (not (swap-obstacle second first columns)))

    ;; Says why they may not, or gives #f.
    (define (swap-obstacle second first columns)
      (or (order-obstacle second first columns)
          (and (drops-rows? first) (op-can-raise? second columns) "the second could raise on a row that the first removes")))

    ;; The same, for a second op that is known to raise no error.
    (define (order-obstacle second first columns)
      (define (either holds?) (or (holds? first second) (holds? second first)))
      (define (fixed? op) (or (memq (car op) '(merge flatten unpivot tabu crosstab transpose)) (eq? (link-kind op) 'full)))
      (cond ((or (fixed? first) (fixed? second)) "one of them makes new rows")
            ((or (op-effect first) (op-effect second)) "one of them has effects")
            ((either (lambda (a b) (and (sticky? a) (not (keeps-rows? b))))) "one looks at neighbouring rows, and the other changes them")
            ((and (memq (car first) '(sort join)) (eq? (car first) (car second))) "both decide the order of the rows")
            ((conflict? second first columns) "one writes a column that the other uses")
            (else #f)))

    (define (conflict? second first columns)
      (let* ((between (columns-after first columns))
             (written (list (writes first columns) (writes second between))))
        (define (overlap? a b) (any (lambda (name) (memq name b)) a))
        (or (overlap? (car written) (append (reads second between) (cadr written)))
            (overlap? (cadr written) (reads first columns))
            (and (pair? (cadr written)) (sees-all-names? first))
            (and (pair? (car written)) (sees-all-names? second)))))

    ;; Whether op would do something else if there were one column more or less.
    (define (sees-all-names? op)
      (or (reads-all? op) (eq? (car op) 'colord) (and (link-kind op) (pair? (cddddr op)))))

    (define (op-can-raise? op columns)
      (case (car op)
        ((sel) (any (lambda (e) (condition-can-raise? e columns)) (cdr op)))
        ((sort) (any (lambda (key) (let ((e (key-expression key))) (or (can-raise? e columns) (eq? (type-of e columns) 'any)))) (cdr op)))
        ((link join)
         (let ((theirs (source-columns (cadr op))))
           (any (lambda (key) (not (comparable? (type-of (car key) columns) (type-of (cadr key) theirs)))) (caddr op))))
        (else (any (lambda (e) (can-raise? e columns)) (op-expressions op)))))

    ;; Whether e looks at one row, and has no effects.
    (define (plain? e) (not (or (sticky-expression? e) (effect-of e))))

    ;; The conditions that e is the `and` of. Only its last operand has to be a boolean.
    (define (conjuncts e columns)
      (define (boolean e) (if (eq? (type-of e columns) 'bool) e `(and ,e #t)))
      (cond ((eq? e #t) '())
            ((and (headed? 'and e) (pair? (cdr e)) (not (same? e (boolean (cadr e)))))
             (append-map (lambda (e) (conjuncts e columns)) `(,@(map boolean (drop-right (cdr e) 1)) ,(last e))))
            (else (list e))))

    ;; Has the other side of a link rename its columns itself, so that their names no
    ;; longer depend on which columns we have.
    (define (without-suffix op columns)
      (if (and (link-kind op) (pair? (cddddr op)))
          (let* ((added (link-additions op columns))
                 (keys (delete-duplicates (map cadr (caddr op))))
                 (pairs (append (map (lambda (column) (list (third column) (first column))) added)
                                (map (lambda (key) (list key (let free ((name key))
                                                               (if (or (assq name added) (and (not (eq? name key)) (assq name (source-columns (cadr op)))))
                                                                   (free (%column-name (concat name "_")))
                                                                   name))))
                                     keys)))
                 (changes (remove (lambda (pair) (eq? (car pair) (cadr pair))) pairs)))
            (list (car op)
                  (if (null? changes) (cadr op) (extend-source (cadr op) (cons 'rename changes)))
                  (map (lambda (key) (list (car key) (substitute changes (cadr key)))) (caddr op))
                  (link-kind op)))
          op))

    ;; The ops in the form in which they are compared: one plain condition to a sel,
    ;; < and <= in the place of > and >=, a constant last in =, and no suffixes.
    (define (normal-form base ops)
      (let loop ((ops ops) (columns (%table-columns base)) (done '()))
        (cond ((null? ops) (reverse done))
              ((dynamic? (car ops)) (append-reverse done ops))
              (else (loop (cdr ops) (columns-after (car ops) columns) (append-reverse (normal-ops (car ops) columns) done))))))

    (define (normal-ops op columns)
      (cond ((operand? op)
             (let* ((op (without-suffix op columns)) (base (source-base (cadr op))))
               (list (cons* (car op) (make-source base (normal-form base (source-ops (cadr op)))) (cddr op)))))
            ((op-effect op) (list op))
            ((and (eq? (car op) 'sel) (not (sticky? op)))
             (map (lambda (e) (list 'sel (oriented e))) (append-map (lambda (e) (conjuncts e columns)) (cdr op))))
            (else (list (map-expressions oriented op)))))

    (define (oriented e)
      (let ((e (map-parts oriented e)))
        (cond ((not (and (pair? e) (not (constant? e)) (= (length e) 3))) e)
              ((assq (car e) '((> . <) (>= . <=))) => (lambda (flip) (list (cdr flip) (third e) (second e))))
              ((and (eq? (car e) '=) (constant? (second e)) (not (constant? (third e)))) (list '= (third e) (second e)))
              (else e))))))

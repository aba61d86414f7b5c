;; What each resolved op gives, reads and writes.
;;
;;   (sel condition …)  (willbe name e)  (amend name e)  (sort key …)  (at e)
;;   (link source ((ours theirs) …) plain|select|include|exclude|asof [(suffix text)])
;;   (join source ((ours theirs) …) inner|left|full [(suffix text)])  (merge source)
;;   (tabu ((name e) …) (name e) …)  (crosstab ((name e) …) e e)
;;   (colord name …)  (rename (old new) …)  (unpivot name …)  (transpose)  (flatten)
;;   (distinct)  (limit n offset)  (edgeby (e …) first|last n)  (top n offset key …)
;;
;; A source is a table, or (query table op …). Columns are a list of (name type …).
(define-library (memlisp query ops)
  (export make-source source-base source-ops source-columns extend-source
          operand? link-kind link-additions columns-after dynamic? unsettled
          op-expressions map-expressions op-effect sticky? keeps-rows? drops-rows?
          reads reads-all? writes shortened)
  (import (memlisp query expressions) (memlisp query types) (memlisp query effects))
  (begin
    (define (make-source base ops) (if (null? ops) base (cons* 'query base ops)))

    (define (source-base source) (if (pair? source) (cadr source) source))

    (define (source-ops source) (if (pair? source) (cddr source) '()))

    (define (extend-source source . ops) (make-source (source-base source) (append (source-ops source) ops)))

    (define (source-columns source) (fold columns-after (%table-columns (source-base source)) (source-ops source)))

    ;; Whether op reads a second source, which is then its first operand.
    (define (operand? op) (and (memq (car op) '(link join merge)) #t))

    (define (link-kind op) (and (memq (car op) '(link join)) (cadddr op)))

    ;; Whether the columns after op depend on the data.
    (define (dynamic? op)
      (or (and (memq (car op) '(crosstab transpose)) #t)
          (and (operand? op) (any dynamic? (source-ops (cadr op))))))

    ;; The ops from the first whose input depends on the data. Their names are not resolved yet.
    (define (unsettled ops)
      (cond ((null? ops) '())
            ((not (dynamic? (car ops))) (unsettled (cdr ops)))
            ((operand? (car ops)) ops)
            (else (cdr ops))))

    ;; The columns that a link or join adds, each as (name type their-name).
    (define (link-additions op columns)
      (define (our-name name)
        (if (and (assq name columns) (pair? (cddddr op)))
            (%column-name (concat name (%ask values (cadr (last op)))))
            name))
      (if (memq (link-kind op) '(include exclude))
          '()
          (let ((keys (map cadr (caddr op))))
            (filter-map (lambda (column)
                          (and (not (memq (car column) keys)) (list (our-name (car column)) (cadr column) (car column))))
                        (source-columns (cadr op))))))

    (define (columns-after op columns)
      (define (typed name e) (list name (type-of e columns)))
      (define (without names) (remove (lambda (column) (memq (car column) names)) columns))
      (define (adding new) (append (if (any (lambda (column) (assq (car column) columns)) new) (without (map car new)) columns) new))
      (define (widened column other) (if other (list (car column) (unify (cadr column) (cadr other))) column))
      (case (car op)
        ((willbe) (adding (list (apply typed (cdr op)))))
        ((amend) (map (lambda (column) (if (eq? (car column) (cadr op)) (apply typed (cdr op)) column)) columns))
        ((link join)
         (let ((columns (adding (link-additions op columns))))
           (if (eq? (link-kind op) 'full)
               (map (lambda (column)
                      (let ((key (assq (car column) (caddr op))))
                        (widened column (and key (assq (cadr key) (source-columns (cadr op)))))))
                    columns)
               columns)))
        ((merge)
         (let ((theirs (source-columns (cadr op))))
           (append (map (lambda (column) (widened column (assq (car column) theirs))) columns)
                   (remove (lambda (column) (assq (car column) columns)) theirs))))
        ((tabu)
         (append (map (lambda (break) (apply typed break)) (cadr op))
                 (map (lambda (column) (if (reduced? (cadr column)) (apply typed column) (list (car column) 'any))) (cddr op))))
        ((colord) (map (lambda (name) (assq name columns)) (cdr op)))
        ((rename)
         (map (lambda (column) (cond ((assq (car column) (cdr op)) => (lambda (pair) (list (cadr pair) (cadr column)))) (else column)))
              (without (lset-difference eq? (map cadr (cdr op)) (map car (cdr op))))))
        ((unpivot)
         (append (without (cons* 'name 'value (cdr op)))
                 `((name string) (value ,(fold unify 'null (map (lambda (name) (type-of name columns)) (cdr op)))))))
        ((crosstab transpose) '())
        (else columns)))

    ;; Rebuilds op with f applied to each of its expressions. A sort key may be (desc e).
    (define (map-expressions f op)
      (define (named pair) (list (car pair) (f (cadr pair))))
      (case (car op)
        ((sel sort at) (cons (car op) (map f (cdr op))))
        ((willbe amend) (cons (car op) (named (cdr op))))
        ((tabu) (cons* 'tabu (map named (cadr op)) (map named (cddr op))))
        ((crosstab) (cons* 'crosstab (map named (cadr op)) (map f (cddr op))))
        ((edgeby) (cons* 'edgeby (map f (cadr op)) (cddr op)))
        ((top) (cons* 'top (cadr op) (caddr op) (map f (cdddr op))))
        (else op)))

    ;; An op as one would write it, without what goes without saying.
    (define (shortened op)
      (define (pairs list) (map (lambda (pair) (if (eq? (car pair) (cadr pair)) (car pair) pair)) list))
      (define (source other) (make-source (source-base other) (map shortened (source-ops other))))
      (case (car op)
        ((link join) `(,(car op) ,(source (cadr op)) ,(pairs (caddr op)) ,@(delete 'plain (cdddr op))))
        ((merge) (list 'merge (source (cadr op))))
        ((tabu crosstab) (cons* (car op) (map (lambda (break) (if (pair? break) (car (pairs (list break))) break)) (cadr op)) (cddr op)))
        ((limit) (if (eqv? (caddr op) 0) (take op 2) op))
        (else op)))

    (define (op-expressions op)
      (let ((found '()))
        (map-expressions (lambda (e) (set! found (cons e found))) op)
        (reverse found)))

    ;; Names the cause of an effect of op, or gives #f.
    (define (op-effect op)
      (if (operand? op)
          (any op-effect (source-ops (cadr op)))
          (any effect-of (op-expressions op))))

    ;; Whether op looks at neighbouring rows.
    (define (sticky? op)
      (or (and (memq (car op) '(limit top at distinct edgeby tabu crosstab transpose)) #t)
          (any sticky-expression? (op-expressions op))))

    ;; Whether op leaves the set and the order of the rows as they are.
    (define (keeps-rows? op)
      (and (or (memq (car op) '(willbe amend colord rename)) (memq (link-kind op) '(plain asof))) #t))

    (define (drops-rows? op)
      (not (or (keeps-rows? op) (memq (car op) '(sort merge)) (memq (link-kind op) '(left full)))))

    (define (reads-all? op) (and (memq (car op) '(distinct flatten transpose)) #t))

    ;; The names of the columns that op needs, apart from those that it only hands on.
    (define (reads op columns)
      (case (car op)
        ((link join) (map car (caddr op)))
        ((colord unpivot) (cdr op))
        ((rename) (map car (cdr op)))
        ((amend) (lset-adjoin eq? (columns-of (caddr op)) (cadr op)))
        (else (if (reads-all? op) (map car columns) (append-map columns-of (op-expressions op))))))

    ;; The names of the columns that op adds, changes or removes.
    (define (writes op columns)
      (case (car op)
        ((sel sort top limit at distinct edgeby) '())
        ((willbe amend) (list (cadr op)))
        ((link join) (append (if (eq? (link-kind op) 'full) (map car columns) '()) (map car (link-additions op columns))))
        ((colord) (lset-difference eq? (map car columns) (cdr op)))
        ((rename) (concatenate (cdr op)))
        (else (lset-union eq? (map car columns) (map car (columns-after op columns))))))))

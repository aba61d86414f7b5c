;; A resolved expression is Scheme without macros or variables of the program.
;;
;;   qty                       a column
;;   %v1                       a name that the expression binds
;;   5, "a", '(1 2), #<proc>   a constant
;;   (year day)                a call of a standard procedure, or of a query function
;;   (#<procedure f> day)      a call of any other procedure
;;   (if …) (and …) (or …) (begin …) (let …) (letrec* …) (lambda …) (set! …)
;;   (over (key …) expression [(where condition)] [(order key …)])
;;   (each (lambda (%v1) expression) cells)
;;
;; While a query is planned, a constant may be a placeholder. Ask about it with %ask.
(define-library (memlisp query expressions)
  (export constant? local? column? headed? same? parts map-parts bound-names
          columns-of free-locals substitute over-clause key-expression descending?
          function-kind function-roles function-usage kind-of
          window? sticky-expression? reduced? cut? order-blind?)
  (begin
    (define (headed? head e) (and (pair? e) (eq? (car e) head)))

    (define (constant? e) (if (pair? e) (eq? (car e) 'quote) (not (symbol? e))))

    (define (local? e)
      (and (symbol? e)
           (let ((name (symbol->string e)))
             (and (string-prefix? "%v" name) (string->number (substring name 2 (string-length name))) #t))))

    (define (column? e) (and (symbol? e) (not (local? e))))

    ;; Is equal?, except that 1 is not 1.0.
    (define (same? a b)
      (cond ((pair? a) (and (pair? b) (same? (car a) (car b)) (same? (cdr a) (cdr b))))
            ((string? a) (equal? a b))
            (else (eqv? a b))))

    (define (descending? key) (headed? 'desc key))

    (define (key-expression key) (if (descending? key) (cadr key) key))

    ;; The operands of the where or order clause of an over.
    (define (over-clause name e)
      (cond ((assq name (cdddr e)) => cdr) (else '())))

    ;; Rebuilds e with f applied to each expression directly inside it.
    (define (map-parts f e)
      (define (operands form) (cons (car form) (map f (cdr form))))
      (cond ((or (not (pair? e)) (constant? e)) e)
            ((memq (car e) '(let letrec*)) (let ((bindings (map operands (cadr e)))) (list (car e) bindings (f (caddr e)))))
            ((eq? (car e) 'lambda) (list 'lambda (cadr e) (f (caddr e))))
            ((eq? (car e) 'over) (cons* 'over (map f (cadr e)) (f (caddr e)) (map operands (cdddr e))))
            ((column? (car e)) (operands e))
            (else (map f e))))

    (define (parts e)
      (cond ((or (not (pair? e)) (constant? e)) '())
            ((memq (car e) '(let letrec* lambda over))
             (let ((found '()))
               (map-parts (lambda (part) (set! found (cons part found))) e)
               (reverse found)))
            ((column? (car e)) (cdr e))
            (else e)))

    (define (bound-names e)
      (cond ((headed? 'lambda e)
             (let names ((formals (cadr e)))
               (cond ((pair? formals) (cons (car formals) (names (cdr formals))))
                     ((null? formals) '())
                     (else (list formals)))))
            ((or (headed? 'let e) (headed? 'letrec* e)) (map car (cadr e)))
            (else '())))

    (define (columns-of e)
      (reverse (let collect ((e e) (found '()))
                 (cond ((not (column? e)) (fold collect found (parts e)))
                       ((memq e found) found)
                       (else (cons e found))))))

    (define (free-locals e)
      (if (local? e)
          (list e)
          (lset-difference eq? (append-map free-locals (parts e)) (bound-names e))))

    ;; Replaces each name that has a (name expression) among the bindings.
    (define (substitute bindings e)
      (cond ((and (symbol? e) (assq e bindings)) => cadr)
            (else (map-parts (lambda (part) (substitute bindings part)) e))))

    ;; The query functions, by kind. An aggregate gives one value for a column, a
    ;; column function one for each row, and a cut fewer. Among the arguments, x is a
    ;; column and a setting is the same for all rows.
    (define functions
      '((aggregate (count n_))
        (aggregate (count sum avg min max prod first last any all count-distinct median stddev variance) x)
        (aggregate (quantile) setting x)
        (aggregate (corr wavg) x x)
        (aggregate (fold) setting setting x)
        (column (i_))
        (column (i_) setting)
        (column (prev next deltas ratios sums prds mins maxs avgs reverse fills rank %rank-down) x)
        (column (sums prds mins maxs avgs tile %shift) setting x)
        (column (sums prds mins maxs avgs) setting x x)
        (cut (first last drop) setting x)
        (cut (index) x)))

    (define function-names (append-map cadr functions))

    (define (function name arguments)
      (and (memq name function-names)
           (find (lambda (f) (and (memq name (cadr f)) (= (length (cddr f)) arguments))) functions)))

    (define (function-kind name arguments)
      (cond ((function name arguments) => car) (else #f)))

    (define (function-roles call) (cddr (function (car call) (length (cdr call)))))

    ;; The ways to call the query function of that name.
    (define (function-usage name)
      (filter-map (lambda (f) (and (memq name (cadr f)) (cons name (cddr f)))) functions))

    ;; One of aggregate, column, cut and over, or #f if e itself looks at one row.
    (define (kind-of e)
      (and (pair? e) (symbol? (car e))
           (if (eq? (car e) 'over) 'over (function-kind (car e) (length (cdr e))))))

    (define (window? e) (and (kind-of e) #t))

    ;; The procedure of an each looks at a cell, not at the rows.
    (define (row-parts e) (if (headed? 'each e) (cddr e) (parts e)))

    ;; Whether the value for one row depends on other rows.
    (define (sticky-expression? e) (or (window? e) (any sticky-expression? (row-parts e))))

    ;; Whether e has one value for all the rows.
    (define (reduced? e)
      (case (kind-of e)
        ((aggregate) #t)
        ((#f) (and (not (column? e)) (every reduced? (row-parts e))))
        (else #f)))

    ;; Whether e may have fewer values than there are rows.
    (define (cut? e)
      (case (kind-of e)
        ((cut) #t)
        ((aggregate) #f)
        (else (any cut? (row-parts e)))))

    ;; Whether each row's value is the same in any order of the rows.
    (define (order-blind? e)
      (and (case (kind-of e)
             ((aggregate) (not (memq (car e) '(first last fold))))
             ((column) (memq (car e) '(rank %rank-down tile)))
             ((cut) #f)
             (else #t))
           (every order-blind? (row-parts e))))))

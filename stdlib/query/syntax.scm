;; Turns the ops of a query form into code that builds them as lists. Expressions are
;; not run but reified: they become data, with the values of their variables inside.
;; An op of the wrong form becomes (%malformed), to be reported with the columns there.
(define-library (memlisp query syntax)
  (export op-code clause-code ops-code read-ops keyword usage)
  (begin
    (define usage
      '((sel . "condition ...") (willbe . "name expression") (amend . "name expression [condition]")
        (link . "other (key ...) [select|include|exclude|asof] [(suffix text)]")
        (join . "other (key ...) [inner|left|full] [(suffix text)]")
        (tabu . "(break ...) (name expression) ...") (crosstab . "(break ...) cbreak expression")
        (unpivot . "name ...") (transpose . "") (sort . "key ...") (colord . "name ...") (rename . "(old new) ...")
        (merge . "other") (distinct . "") (limit . "n [offset]") (at . "positions") (flatten . "")
        (edgeby . "(key ...) first|last n")))

    ;; The plain name of a symbol, which another macro may have renamed.
    (define (keyword x) (and (symbol? x) (string->symbol (symbol->string x))))

    (define (unquoted? x) (and (pair? x) (eq? (keyword (car x)) 'unquote) (pair? (cdr x))))

    ;; Each of these gives code, or #f for a form that is wrong. The code is kept small,
    ;; since compiling it is much of what a small query costs.

    (define (datum x) (list 'quote x))

    (define (datum? code) (and (pair? code) (eq? (car code) 'quote)))

    (define (build . items) (build* items))

    (define (build* items)
      (cond ((memq #f items) #f)
            ((every datum? items) (datum (map cadr items)))
            (else (cons list (map closed items)))))

    ;; The program may have its own meaning for quote.
    (define (closed code) (if (datum? code) (cons (syntax-close 'quote) (cdr code)) code))

    (define (all code forms) (and (list? forms) (build* (map code forms))))

    (define (expression form) (list '%reify form))

    (define (value form)
      (cond ((unquoted? form) (value (cadr form)))
            ((or (symbol? form) (pair? form)) form)
            (else (datum form))))

    (define (source-code form) (list %call-as-pure (syntax-close 'as-source) (closed (value form))))

    (define (ops-code codes) (closed (build* codes)))

    (define (name form)
      (cond ((or (symbol? form) (string? form)) (datum (%column-name form)))
            (else (and (unquoted? form) (list %column-name (cadr form))))))

    (define (two first second form)
      (and (list? form) (= (length form) 2) (build (first (car form)) (second (cadr form)))))

    (define (positions form)
      (expression (if (and (list? form) (every exact-integer? form)) (closed (datum form)) form)))

    (define (named form) (two name expression form))

    (define (break form) (or (name form) (named form)))

    (define (key form)
      (if (name form) (build (name form) (name form)) (two name name form)))

    ;; The kind and the suffix of a link or join, in either order.
    (define (link-options options kinds)
      (let-values (((words others) (partition symbol? options)))
        (let ((kind (if (null? words) (car kinds) (keyword (car words)))))
          (cons (and (<= (length words) 1) (<= (length others) 1) (memq kind kinds) (datum kind))
                (map (lambda (option) (two (lambda (word) (and (eq? (keyword word) 'suffix) (datum 'suffix))) value option))
                     others)))))

    (define (operand-codes head operands)
      (define count (length operands))
      (define (link kinds)
        (and (>= count 2)
             (cons* (source-code (car operands)) (all key (cadr operands)) (link-options (cddr operands) kinds))))
      (case head
        ((sel sort) (map expression operands))
        ((at) (and (= count 1) (map positions operands)))
        ((willbe) (and (= count 2) (list (name (car operands)) (expression (cadr operands)))))
        ((amend) (and (<= 2 count 3) (cons (name (car operands)) (map expression (cdr operands)))))
        ((link) (link '(plain select include exclude asof)))
        ((join) (link '(inner left full)))
        ((merge) (and (= count 1) (map source-code operands)))
        ((tabu) (and (>= count 1) (cons (all break (car operands)) (map named (cdr operands)))))
        ((crosstab) (and (= count 3) (cons (all break (car operands)) (map expression (cdr operands)))))
        ((colord unpivot) (map name operands))
        ((rename) (map (lambda (pair) (two name name pair)) operands))
        ((distinct flatten transpose) (and (= count 0) '()))
        ((limit) (and (<= 1 count 2) (map value (take (append operands '(0)) 2))))
        ((top) (and (>= count 2) (append (map value (take operands 2)) (map expression (cddr operands)))))
        ((edgeby)
         (and (= count 3) (memq (keyword (cadr operands)) '(first last))
              (list (all expression (car operands)) (datum (keyword (cadr operands))) (value (caddr operands)))))
        ((%select)
         (list (all break (car operands)) (if (cadr operands) (all break (cadr operands)) (datum #f)) (all expression (caddr operands))))
        (else #f)))

    (define (clause-code head operands)
      (let ((codes (operand-codes head operands)))
        (or (and codes (build* (cons (datum head) codes))) (datum '(%malformed)))))

    (define (op-code form)
      (if (and (pair? form) (list? form))
          (clause-code (keyword (car form)) (cdr form))
          (datum '(%malformed))))

    ;; Builds ops that a program has made as lists, as if they stood at its top level.
    (define (read-ops ops) (eval (cons '%ops (map with-table ops))))

    ;; A list of rows as an operand is data, not a call.
    (define (with-table op)
      (if (and (list? op) (>= (length op) 2) (memq (car op) '(link join merge)) (list? (cadr op)) (every list? (cadr op)))
          (cons* (car op) (materialize (cadr op)) (cddr op))
          op))))

;; The syntax of ops. An op as it was written becomes a template: the op as a list, with a
;; hole for each part that has to be worked out. An op of the wrong form becomes
;; (%malformed), to be reported with the columns there.
(define-library (memlisp query syntax)
  (export op-template hole? hole-kind hole-form keyword usage)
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

    ;; The kind is expression, constant, value, source, name or wrong.
    (define-record-type template-hole (hole kind form) hole? (kind hole-kind) (form hole-form))

    (define (wrong form) (hole 'wrong form))

    (define (wrong? template)
      (if (list? template) (any wrong? template) (and (hole? template) (eq? (hole-kind template) 'wrong))))

    (define (all template forms) (if (list? forms) (map template forms) (wrong forms)))

    (define (expression form) (hole 'expression form))

    (define (bare form) (if (unquoted? form) (bare (cadr form)) form))

    (define (value form)
      (let ((form (bare form)))
        (if (or (symbol? form) (pair? form)) (hole 'value form) form)))

    (define (source form) (hole 'source (bare form)))

    (define (name form)
      (cond ((or (symbol? form) (string? form)) (%column-name form))
            ((unquoted? form) (hole 'name (cadr form)))
            (else (wrong form))))

    (define (two first second form)
      (if (and (list? form) (= (length form) 2)) (list (first (car form)) (second (cadr form))) (wrong form)))

    (define (positions form)
      (if (and (list? form) (every exact-integer? form)) (hole 'constant form) (expression form)))

    (define (named form) (two name expression form))

    (define (break form) (if (wrong? (name form)) (named form) (name form)))

    (define (key form) (if (wrong? (name form)) (two name name form) (list (name form) (name form))))

    (define (one-of words) (lambda (form) (if (memq (keyword form) words) (keyword form) (wrong form))))

    ;; The kind and the suffix of a link or join, in either order.
    (define (link-options options kinds)
      (let-values (((words others) (partition symbol? options)))
        (if (or (> (length words) 1) (> (length others) 1))
            (list (wrong options))
            (cons (if (null? words) (car kinds) ((one-of kinds) (car words)))
                  (map (lambda (option) (two (one-of '(suffix)) value option)) others)))))

    ;; Gives #f for an unknown op, or the wrong number of operands.
    (define (operand-templates head operands)
      (define count (length operands))
      (define (link kinds)
        (and (>= count 2)
             (cons* (source (car operands)) (all key (cadr operands)) (link-options (cddr operands) kinds))))
      (case head
        ((sel sort) (map expression operands))
        ((at) (and (= count 1) (map positions operands)))
        ((willbe) (and (= count 2) (named operands)))
        ((amend) (and (<= 2 count 3) (cons (name (car operands)) (map expression (cdr operands)))))
        ((link) (link '(plain select include exclude asof)))
        ((join) (link '(inner left full)))
        ((merge) (and (= count 1) (map source operands)))
        ((tabu) (and (>= count 1) (cons (all break (car operands)) (map named (cdr operands)))))
        ((crosstab) (and (= count 3) (cons (all break (car operands)) (map expression (cdr operands)))))
        ((colord unpivot) (map name operands))
        ((rename) (map (lambda (pair) (two name name pair)) operands))
        ((distinct flatten transpose) (and (= count 0) '()))
        ((limit) (and (<= 1 count 2) (map value (take (append operands '(0)) 2))))
        ((top) (and (>= count 2) (append (map value (take operands 2)) (map expression (cddr operands)))))
        ((edgeby)
         (and (= count 3) (list (all expression (car operands)) ((one-of '(first last)) (cadr operands)) (value (caddr operands)))))
        ((%select)
         (and (= count 3)
              (list (all break (car operands)) (and (cadr operands) (all break (cadr operands))) (all expression (caddr operands)))))
        (else #f)))

    (define (op-template form)
      (let ((operands (and (pair? form) (list? form) (operand-templates (keyword (car form)) (cdr form)))))
        (if (and operands (not (wrong? operands))) (cons (keyword (car form)) operands) '(%malformed))))))

;; Resolves the names in a reified expression, and checks its query functions.
;; Resolving what is resolved changes nothing.
(define-library (memlisp query names)
  (export resolve-column resolve-expression resolve-whole resolve-condition resolve-key resolve-sort-key
          find-column variable-name reject)
  (import (memlisp query expressions) (memlisp query types) (memlisp query effects))
  (begin
    ;; Whoever resolves the op adds its position and columns.
    (define (reject template . arguments) (raise (cons 'rejected (apply format template arguments))))

    (define (find-column name columns)
      (if (assq name columns)
          name
          (let* ((text (symbol->string name))
                 (matches (filter (lambda (column) (string-ci=? text (symbol->string (car column)))) columns)))
            (and (= (length matches) 1) (caar matches)))))

    (define (resolve-column name columns)
      (or (find-column name columns)
          (reject "there is no column ~s~a" (symbol->string name) (%name-hint name (map car columns)))))

    (define (variable? e) (or (headed? '%local e) (headed? '%global e)))

    ;; The name that e was written as, or #f.
    (define (variable-name e)
      (cond ((variable? e) (variable-name (cadr e)))
            (else (and (column? e) (%column-name e)))))

    (define (as-name x) (and (or (string? x) (symbol? x)) (%column-name x)))

    (define (constant-name e) (and (constant? e) (%ask as-name e)))

    (define (resolve-name e columns procedure-allowed?)
      (let ((name (variable-name e)))
        (cond ((and (assq name columns) (headed? '%local e))
               (reject "~a is both a column and a local variable; write ,~a for the variable or (col ~a) for the column" name name name))
              ((assq name columns) name)
              ((variable? e) (caddr e))
              ((find-column name columns))
              ((and procedure-allowed? (%standard-procedure name)))
              (else (resolve-column name columns)))))

    (define (resolve-head head count columns)
      (define name (variable-name head))
      (define (plain procedure)
        (let ((name (%standard-name procedure)))
          (cond ((and name (not (function-kind name count))) name)
                ((or (and (pair? procedure) (not (constant? procedure)) (not (window? procedure))) (local? procedure) (eq? (%constant-type procedure) 'procedure)) procedure)
                (else (reject "~a is not a procedure" (or (variable-name head) procedure))))))
      (cond ((not name) (plain (walk head columns #t)))
            ((function-kind name count) name)
            ((variable? head) (plain (caddr head)))
            ((%standard-procedure name) name)
            ((pair? (function-usage name))
             (reject "expected ~a" (string-join (map (lambda (call) (format "~a" call)) (function-usage name)) " or ")))
            ((eq? name 'desc) (reject "desc belongs around a whole sort key"))
            (else (reject "there is no procedure ~a" name))))

    (define (walk e columns procedure-allowed?)
      (define (inner part) (walk part columns #t))
      (cond ((or (constant? e) (local? e)) e)
            ((variable-name e) (resolve-name e columns procedure-allowed?))
            ((headed? 'let e) (open-let (map-parts inner e)))
            ((memq (car e) '(letrec* lambda set!)) (map-parts inner e))
            ((memq (car e) '(if and or begin)) (map-parts (lambda (part) (walk part columns procedure-allowed?)) e))
            ((headed? 'over e) (resolve-over (cadr e) (caddr e) (over-clause 'where e) (over-clause 'order e) columns))
            ((headed? '%over e) (resolve-over (cdr (second e)) (third e) (cdr (fourth e)) (cdr (fifth e)) columns))
            ((headed? '%condition e) (resolve-condition (cadr e) columns walk))
            ((and (eq? (variable-name (car e)) 'col) (= (length e) 2))
             (resolve-column (or (variable-name (cadr e)) (constant-name (cadr e)) (reject "col takes a name")) columns))
            ((and (eq? (variable-name (car e)) 'each) (= (length e) 3)) (resolve-each (cadr e) (walk (caddr e) columns #f) columns))
            (else (resolve-call (resolve-head (car e) (length (cdr e)) columns) (cdr e) columns))))

    (define (resolve-call head operands columns)
      (when (and (memq head '(any all)) (= (length operands) 1)) ; 0 would count as true
        (resolve-condition (car operands) columns walk))
      (let ((roles (if (window? (cons head operands)) (function-roles (cons head operands)) (map (lambda (_) #f) operands))))
        (cons head (map (lambda (operand role)
                          (walk operand columns (if role (and (eq? head 'fold) (eq? role 'setting)) (not (takes-values? head)))))
                        operands roles))))

    ;; A query function sees whole columns, so what a let binds for it is put in its place.
    (define (open-let e)
      (let ((names (bound-names e)))
        (cond ((not (let seen? ((part (caddr e)))
                      (if (or (window? part) (headed? 'each part))
                          (any (lambda (name) (memq name names)) (free-locals part))
                          (any seen? (parts part)))))
               e)
              ((or (any (lambda (binding) (effect-of (cadr binding))) (cadr e))
                   (let assigns? ((part (caddr e))) (or (headed? 'set! part) (any assigns? (parts part)))))
               (reject "a query function cannot use a local variable that has effects; make it a column with willbe"))
              (else (substitute (cadr e) (caddr e))))))

    (define (resolve-over keys body where order columns)
      (define (clause name operands) (if (null? operands) '() (list (cons name operands))))
      `(over ,(map (lambda (key) (resolve-key key columns walk)) keys)
             ,(walk body columns #f)
             ,@(clause 'where (delete #t (map (lambda (condition) (resolve-condition condition columns walk)) where)))
             ,@(clause 'order (map (lambda (key) (resolve-sort-key key columns walk)) order))))

    ;; A procedure that is no query function gets each cell as it is, a list.
    (define (resolve-each f cells columns)
      (let* ((call (if (variable-name f) (list f) f)) ; (avgs 2) lacks only its column
             (f (if (and (pair? call) (not (constant? call)) (function-kind (variable-name (car call)) (length call)))
                    `(lambda (%v0) ,(walk (append call '(%v0)) columns #f))
                    (walk f columns #t))))
        (if (and (headed? 'lambda f) (sticky-expression? (caddr f)))
            (list 'each f cells)
            (list (resolve-head f 1 columns) cells))))

    (define (check e)
      (cond ((headed? 'each e)
             (let ((f (cadr e)))
               (unless (and (list? (cadr f)) (= (length (cadr f)) 1) (null? (columns-of f)) (null? (free-locals e)))
                 (reject "the function of each takes one cell, and sees nothing else of the row"))
               (check (substitute (list (list (caadr f) 'cell)) (caddr f)))
               (check (caddr e))))
            (else (when (window? e) (check-window e))
                  (for-each check (parts e)))))

    (define (check-window e)
      (when (pair? (free-locals e))
        (reject "~a works on whole columns, and cannot use a variable of a procedure inside the expression" (car e)))
      (if (headed? 'over e)
          (for-each check-length (parts e))
          (for-each (lambda (operand role)
                      (when (and (eq? role 'setting)
                                 (if (eq? (kind-of e) 'cut)
                                     (not (reduced? operand))
                                     (or (pair? (columns-of operand)) (sticky-expression? operand))))
                        (reject "in ~s, ~s must be the same for all rows; write ,name for a variable" e operand)))
                    (cdr e) (function-roles e))))

    (define (check-length e)
      (when (cut? e)
        (reject "~s may have fewer values than there are rows; it belongs in an aggregate, tabu, select or at" e)))

    ;; Resolves an expression that may be a cut.
    (define (resolve-whole e columns)
      (let ((resolved (walk e columns #f)))
        (check resolved)
        resolved))

    ;; Resolves an expression that has a value for each row.
    (define (resolve-expression e columns . _)
      (let ((resolved (resolve-whole e columns)))
        (check-length resolved)
        resolved))

    ;; As a condition, member tells whether it has found something.
    (define (with-boolean-members e)
      (cond ((not (pair? e)) e)
            ((memq (car e) '(member memv memq)) `(and ,e #t))
            ((eq? (car e) 'or) (map-parts with-boolean-members e))
            ((eq? (car e) 'if) (cons* 'if (cadr e) (map with-boolean-members (cddr e))))
            ((and (eq? (car e) 'and) (pair? (cdr e)) (pair? (last e))) `(,@(drop-right e 1) ,(with-boolean-members (last e))))
            (else e)))

    (define (resolve-condition e columns resolve)
      (let ((resolved (with-boolean-members (resolve e columns #f))))
        (case (type-of resolved columns)
          ((bool null) resolved)
          ((any) (list '%condition resolved))
          (else => (lambda (type) (reject "a condition must give a boolean or nil, but ~s is of type ~a" resolved type))))))

    ;; As a key, a string is the name of a column.
    (define (resolve-key e columns resolve)
      (let ((resolved (resolve e columns #f)))
        (cond ((constant-name resolved) => (lambda (name) (resolve-column name columns)))
              (else resolved))))

    (define (resolve-sort-key e columns resolve)
      (case (and (pair? e) (= (length e) 2) (variable-name (car e)))
        ((desc) (list 'desc (resolve-key (cadr e) columns resolve)))
        ((asc) (resolve-key (cadr e) columns resolve))
        (else (resolve-key e columns resolve))))))

;; What is known about an expression before it runs. Columns are a list of (name type …).
;; Beside the types of tables there are number (int or float), null and procedure;
;; any stands for all that is not known.
(define-library (memlisp query types)
  (export type-of unify numeric? exact-type? comparable? takes-values? can-raise? condition-can-raise? rejects-nil?)
  (import (memlisp query expressions))
  (begin
    (define (numeric? type) (and (memq type '(int float number null)) #t))

    (define (temporal? type) (and (memq type '(date timestamp null)) #t))

    ;; Whether values that compare equal cannot be told apart, as 0.0 and -0.0 can.
    (define (exact-type? type) (and (memq type '(int string bool date timestamp)) #t))

    (define (unify a b)
      (cond ((or (eq? a b) (eq? b 'null)) a)
            ((eq? a 'null) b)
            ((and (numeric? a) (numeric? b)) 'number)
            (else 'any)))

    (define (comparable? a b)
      (or (and (numeric? a) (numeric? b))
          (and (temporal? a) (temporal? b))
          (and (memq (unify a b) '(string bool)) #t)))

    (define comparisons '(= < > <= >=))
    (define total-predicates '(not nil? eq? eqv? equal? equal?? number? string? boolean? date? timestamp? integer?))
    (define string-predicates '(string-prefix? string-suffix? string-contains? string=?))
    (define other-predicates '(like ilike regexp-match? even? odd? zero? positive? negative? nan? null? pair? %condition))
    (define date-parts '(year quarter month day week weekday day-of-year))

    ;; Whether name is a standard procedure that has no use for a procedure.
    (define (takes-values? name)
      (any (lambda (names) (memq name names))
           (list comparisons total-predicates string-predicates other-predicates date-parts
                 '(+ - * / abs min max round floor quotient remainder modulo hour minute date bucket coalesce concat))))

    (define (type-of e columns)
      (define (of e) (type-of e columns))
      (define (all operands) (fold unify 'null (map of operands)))
      (define (arithmetic operands exact)
        (let ((types (map of operands)))
          (cond ((not (every numeric? types)) 'any)
                ((every (lambda (type) (eq? type 'int)) types) exact)
                (else 'number))))
      (cond ((constant? e) (%constant-type e))
            ((symbol? e) (cond ((assq e columns) => cadr) (else 'any)))
            ((any (lambda (names) (memq (car e) names)) (list comparisons total-predicates string-predicates other-predicates)) 'bool)
            ((memq (car e) date-parts) 'int)
            ((window? e)
             (case (car e)
               ((over) (of (caddr e)))
               ((count n_ count-distinct rank %rank-down tile index) 'int)
               ((avg stddev variance corr wavg avgs i_) (if (every (lambda (x) (or (numeric? (of x)) (eq? (of x) 'bool))) (cdr e)) 'number 'any))
               ((any all) 'bool)
               ((sum sums) (if (eq? (of (last e)) 'bool) 'int (arithmetic (cdr e) 'int)))
               ((min max first last drop prev next fills reverse %shift) (of (last e)))
               (else 'any)))
            (else
             (case (car e)
               ((if) (all (cddr e)))
               ((and) (unify 'bool (of (last e))))
               ((or coalesce) (all (cdr e)))
               ((+ - * abs) (arithmetic (cdr e) 'int))
               ((/) (arithmetic (cdr e) 'number))
               (else 'any)))))

    (define (reads-as-date? text) (guard (problem (#t #f)) (= (date "2000-01-01") text) #t))

    (define (nonzero? x) (and (number? x) (not (zero? x))))

    ;; Whether evaluating e might raise an error for some row.
    (define (can-raise? e columns)
      (define (of e) (type-of e columns))
      (define (safe-comparison? a b)
        (or (comparable? (of a) (of b)) (beside-date? a b) (beside-date? b a)))
      (define (beside-date? a text)
        (and (temporal? (of a)) (constant? text) (eq? (of text) 'string) (%ask reads-as-date? text)))
      (define (safe-call? name operands)
        (let ((count (length operands)) (types (map of operands)))
          (cond ((memq name '(if and or)) #t)
                ((eq? name 'coalesce) (> count 0))
                ((memq name '(eq? eqv? equal? equal??)) (= count 2))
                ((memq name total-predicates) (= count 1))
                ((memq name comparisons) (and (> count 1) (every safe-comparison? operands (cdr operands))))
                ((memq name '(+ - *)) (and (> count 0) (every numeric? types)))
                ((eq? name '/) (and (= count 2) (every numeric? types) (constant? (cadr operands)) (%ask nonzero? (cadr operands))))
                ((memq name date-parts) (and (= count 1) (temporal? (car types))))
                ((memq name string-predicates) (equal? types '(string string)))
                ((memq name '(member memv memq)) (and (= count 2) (constant? (cadr operands)) (%ask list? (cadr operands))))
                (else #f))))
      (and (pair? e) (not (constant? e))
           (or (not (safe-call? (car e) (cdr e)))
               (any (lambda (operand) (can-raise? operand columns)) (cdr e)))))

    (define (condition-can-raise? e columns)
      (or (not (memq (type-of e columns) '(bool null))) (can-raise? e columns)))

    ;; Whether a condition fails wherever all of the named columns are nil.
    (define (rejects-nil? e names)
      (if (symbol? e)
          (memq e names)
          (and (pair? e)
               (or (memq (car e) comparisons) (memq (car e) string-predicates))
               (= (length e) 3)
               (any (lambda (operand) (memq operand names)) (cdr e)))))))

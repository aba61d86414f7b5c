;; When one condition implies another: both bound the same expression by a constant,
;; and the first bound is no wider. So a stored (sel (> qty 5)) serves (sel (> qty 10)).
(define-library (memlisp memo implication)
  (export bounds bound-side bound-expression bound-limit implies?)
  (import (memlisp query expressions) (memlisp query types))
  (begin
    (define (make-bound side expression limit strict?) (list side expression limit strict?))
    (define bound-side first) ; above: the expression is above the limit; or below
    (define bound-expression second)
    (define bound-limit third)
    (define bound-strict? fourth)

    ;; The bounds that a sel in normal form amounts to, or () if it is no such thing.
    (define (bounds op columns)
      (define (bounding sides e constant strict?)
        (let ((limit (and (not (sticky-expression? e)) (limit-for (type-of e columns) constant))))
          (if limit (map (lambda (side) (make-bound side e limit strict?)) sides) '())))
      (match op
        (('sel ((and test (or '< '<=)) (? constant? k) e)) (bounding '(above) e k (eq? test '<)))
        (('sel ((and test (or '< '<=)) e (? constant? k))) (bounding '(below) e k (eq? test '<)))
        (('sel ('= e (? constant? k))) (bounding '(above below) e k #f))
        (_ '())))

    ;; What a constant stands for beside a value of that type, or #f if that is in doubt.
    (define (limit-for type k)
      (cond ((number? k) (and (not (nan? k)) k))
            ((date? k) k)
            ((timestamp? k) (and (eq? type 'timestamp) k))
            ((not (string? k)) #f)
            ((eq? type 'string) k)
            ((memq type '(date timestamp))
             (guard (problem (#t #f)) (limit-for type (if (= (string-length k) 10) (date k) (timestamp k)))))
            (else #f)))

    ;; A date beside a timestamp stands for a whole day, so the two are not in one order.
    (define (comparable-limits? a b)
      (any (lambda (kind?) (and (kind? a) (kind? b))) (list number? string? date? timestamp?)))

    (define (within? narrow wide)
      (let ((a (bound-limit narrow)) (b (bound-limit wide)))
        (and (eq? (bound-side narrow) (bound-side wide))
             (same? (bound-expression narrow) (bound-expression wide))
             (comparable-limits? a b)
             (if (= a b)
                 (or (bound-strict? narrow) (not (bound-strict? wide)))
                 (eq? (> a b) (eq? (bound-side narrow) 'above))))))

    ;; Whether every row that passes the op `narrow` passes the op `wide`.
    (define (implies? narrow wide columns)
      (let ((needed (bounds wide columns)) (given (bounds narrow columns)))
        (and (pair? needed)
             (every (lambda (wide) (any (lambda (narrow) (within? narrow wide)) given)) needed))))))

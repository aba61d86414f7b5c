;; When one condition implies another: both bound the same expression by a constant,
;; and the first bound is no wider. So a stored (sel (> qty 5)) serves (sel (> qty 10)).
(define-library (memlisp memo implication)
  (export bounds bound-side bound-expression bound-limit ask-about-limit implies?)
  (import (memlisp query expressions) (memlisp query types))
  (begin
    (define (make-bound side expression constant type strict?) (list side expression constant type strict?))
    (define bound-side first) ; above: the expression is above the limit; or below
    (define bound-expression second)
    (define bound-constant third)
    (define bound-type fourth) ; of the expression
    (define bound-strict? fifth)

    ;; What is made of the query must not depend on it: see ask-about-limit.
    (define (bound-limit bound) (limit-for (%peek (bound-constant bound)) (bound-type bound)))

    ;; Gives (question limit argument …), and lets what is made of the query depend on that.
    (define (ask-about-limit question bound . arguments)
      (apply %ask about-limit (bound-constant bound) (bound-type bound) question arguments))

    (define (about-limit k type question . arguments)
      (let ((limit (limit-for k type))) (and limit (apply question limit arguments))))

    (define (limit? k type) (and (limit-for k type) #t))

    ;; The bounds that a sel in normal form amounts to, or () if it is no such thing.
    (define (bounds op columns)
      (define (bounding sides e constant strict?)
        (let ((type (type-of e columns)))
          (if (and (not (sticky-expression? e)) (%ask limit? constant type))
              (map (lambda (side) (make-bound side e constant type strict?)) sides)
              '())))
      (match op
        (('sel ((and test (or '< '<=)) (? constant? k) e)) (bounding '(above) e k (eq? test '<)))
        (('sel ((and test (or '< '<=)) e (? constant? k))) (bounding '(below) e k (eq? test '<)))
        (('sel ('= e (? constant? k))) (bounding '(above below) e k #f))
        (_ '())))

    ;; What a constant stands for beside a value of that type, or #f if that is in doubt.
    (define (limit-for k type)
      (cond ((number? k) (and (not (nan? k)) k))
            ((date? k) k)
            ((timestamp? k) (and (eq? type 'timestamp) k))
            ((not (string? k)) #f)
            ((eq? type 'string) k)
            ((memq type '(date timestamp))
             (guard (problem (#t #f)) (limit-for (if (= (string-length k) 10) (date k) (timestamp k)) type)))
            (else #f)))

    ;; A date beside a timestamp stands for a whole day, so the two are not in one order.
    (define (comparable-limits? a b)
      (any (lambda (kind?) (and (kind? a) (kind? b))) (list number? string? date? timestamp?)))

    (define (inside? a b side tie?)
      (and (comparable-limits? a b) (if (= a b) tie? (eq? (> a b) (eq? side 'above)))))

    ;; The wide one is an entry's, so its limit is the same wherever the outcome is used.
    (define (within? narrow wide)
      (and (eq? (bound-side narrow) (bound-side wide))
           (same? (bound-expression narrow) (bound-expression wide))
           (ask-about-limit inside? narrow (bound-limit wide) (bound-side narrow) (or (bound-strict? narrow) (not (bound-strict? wide))))))

    ;; Whether every row that passes the op `narrow` passes the op `wide`.
    (define (implies? narrow wide columns)
      (let ((needed (bounds wide columns)) (given (bounds narrow columns)))
        (and (pair? needed)
             (every (lambda (wide) (any (lambda (narrow) (within? narrow wide)) given)) needed))))))

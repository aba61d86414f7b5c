;; The delta rules. Each takes the change of the rows before an op to the change of the
;; rows after it. Where no rule fits, that op and those after it are recomputed.
(define-library (memlisp views rules)
  (export maintained)
  (import (memlisp query expressions) (memlisp query ops) (memlisp query types) (memlisp views changes))
  (begin
    ;; Gives the plan for as many of the ops as have a rule, paired with the ops that are left.
    (define (maintained base ops)
      (let loop ((change `(changes ,base)) (columns (%table-columns base)) (ops ops))
        (match ops
          ((`(sort ,@keys) `(limit ,n ,offset) . later)
           (let ((top (delta change `(top ,n ,offset ,@keys) columns)))
             (if top (loop top columns later) (cons change ops))))
          ((op . later)
           (let ((next (delta change op columns)))
             (if next (loop next (columns-after op columns) later) (cons change ops))))
          (() (list change)))))

    ;; The change of an operand, or #f unless each of its ops has a rule.
    (define (change-of source)
      (let ((found (maintained (source-base source) (source-ops source))))
        (and (null? (cdr found)) (car found))))

    (define (delta change op columns)
      (and (not (dynamic? op))
           (or (eq? (car op) 'tabu) (every row-wise? (op-expressions op)))
           (match op
             ;; Linear ops: the change of the op is the op on the change.
             (`(sel ,@conditions) (fold (lambda (condition change) (keep change condition)) change conditions))
             (`(willbe ,name ,e) (extend change name e))
             (`(amend ,name ,e) (extend change name e))
             (`(colord ,@names) (project change names names))
             (`(rename ,@pairs)
              (let ((old (lset-union eq? (map car pairs) (lset-difference eq? (map car columns) (map cadr pairs)))))
                (project change (map (lambda (name) (substitute pairs name)) old) old)))
             (`(merge ,other) (merged change columns (change-of other) (source-columns other)))

             ;; ΔR ⋈ S + R ⋈ ΔS + ΔR ⋈ ΔS, over the old R and S.
             (`(join . ,_) (matched change op columns))
             (`(link . ,_) (matched change op columns))

             (`(tabu ,breaks ,@results) (grouped change breaks results))
             (`(distinct) `(distinct ,change ,(map car columns)))
             (`(sort ,@keys) (with-keys change keys (lambda (change keys) `(order ,change ,keys))))
             (`(top ,n ,offset ,@keys) (with-keys change keys (lambda (change keys) `(top ,change ,keys ,n ,offset))))
             (`(limit ,n ,offset) `(top ,change () ,n ,offset))
             (_ #f))))

    ;; Whether integers beside floats turn into floats depends on all of them.
    (define (merged ours our-columns theirs their-columns)
      (define (padded change columns others)
        (fold (lambda (other change) (if (assq (car other) columns) change (extend change (car other) nil))) change others))
      (define (mixes-numbers? column)
        (let ((other (assq (car column) their-columns)))
          (and other (not (eq? (cadr column) (cadr other))) (eq? (unify (cadr column) (cadr other)) 'number))))
      (and theirs
           (not (any mixes-numbers? our-columns))
           `(append ,(padded ours our-columns their-columns) ,(padded theirs their-columns our-columns))))

    ;; For each kind: the matches that a row is paired with, and whether it stays without any.
    (define pairings
      '((inner all #f) (left all #t) (select first #f) (plain first #t) (include first #f) (exclude none #t)))

    (define (matched ours op columns)
      (define (alike? key)
        (let ((a (type-of (car key) columns)) (b (type-of (cadr key) (source-columns (cadr op)))))
          (or (eq? a b) (eq? (unify a b) 'number) (memq 'any (list a b)))))
      (let ((pairing (assq (link-kind op) pairings)) (theirs (change-of (cadr op))) (keys (caddr op)))
        (and pairing theirs (every alike? keys)
             `(match ,ours ,theirs ,(map car keys) ,(map cadr keys)
                     ,(map (lambda (column) (list (car column) (caddr column))) (link-additions op columns))
                     ,@(cdr pairing)))))

    ;; Rewrites e onto the aggregates from which a value can be taken away again.
    (define (in-kept-terms e)
      (match e
        (`(n_) '(count))
        (`(avg ,x) `(let ((%v0 (sum ,x))) (if (> (count ,x) 0) (/ (if (number? %v0) (inexact %v0) %v0) (count ,x)) nil)))
        (`(stddev ,x) `(sqrt (variance ,x)))
        (`(any ,x) `(> (count (if ,x #t nil)) 0))
        (`(all ,x) `(= (count (if ,x #t nil)) (count ,x)))
        (_ (map-parts in-kept-terms e))))

    (define (kept? e)
      (and (eq? (kind-of e) 'aggregate)
           (memq (car e) '(count sum variance count-distinct min max first last))
           (every row-wise? (cdr e))))

    (define (grouped change breaks results)
      (define aggregates '()) ; (call name) for each
      (define (named e)
        (cond ((not (kept? e)) (map-parts named e))
              ((assoc e aggregates same?) => cadr)
              (else (set! aggregates (cons (list e (fresh-name)) aggregates)) (cadar aggregates))))
      (define (group change inputs keys)
        (let ((arguments (zip (append-map cdar aggregates) (drop inputs (length breaks)))))
          `(group ,change ,(zip keys inputs)
                  ,@(map (lambda (entry) `(,(cadr entry) ,(caar entry) ,@(map (lambda (x) (cadr (assoc x arguments same?))) (cdar entry))))
                         aggregates))))
      (let ((finals (map (lambda (result) (named (in-kept-terms (cadr result)))) results))
            (keys (map (lambda (_) (fresh-name)) breaks)))
        (and (every reduced? (map cadr results))
             (every row-wise? (append (map cadr breaks) finals))
             (with-columns (with-columns change (append (map cadr breaks) (append-map cdar aggregates))
                                         (lambda (change inputs) (group change inputs keys)))
                           finals
                           (lambda (change columns) (project change (map car (append breaks results)) (append keys columns)))))))))

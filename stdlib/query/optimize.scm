;; The optimizer: every rule, applied until none fires.
(define-library (memlisp query optimize)
  (export optimize)
  (import (memlisp query ops) (memlisp query swap) (memlisp query places) (memlisp query rules)
          (memlisp query selections) (memlisp query pruning) (memlisp query sorting)
          (memlisp query edges) (memlisp query links))
  (begin
    ;; Each stage starts once the rules before it have done all that they can: a sort may
    ;; vanish once the selections are beneath it, and is only then worth moving.
    (define (stages)
      (let ((simplify (append (added-rules) selection-rules pruning-rules dropping-rules)))
        (list (added-rules) simplify (append simplify link-rules moving-rules edge-rules))))

    ;; Report is as for rewrite.
    (define (optimize base ops report)
      (let ((ops (fold (lambda (rules ops) (if (null? rules) ops (rewrite rules base (without-suffixes base ops) report))) ops (stages))))
        (map (lambda (op)
               (if (operand? op)
                   (let ((base (source-base (cadr op))))
                     (cons* (car op) (make-source base (optimize base (source-ops (cadr op)) report)) (cddr op)))
                   op))
             ops)))

    (define (without-suffixes base ops)
      (if (any link-kind ops)
          (ops-before (fold (lambda (op here) (place-after (without-suffix op (place-columns here)) here)) (start-of base) ops))
          ops))))

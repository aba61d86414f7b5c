;; Which aggregates follow exactly from their results over finer groups, and how.
(define-library (memlisp query merging)
  (export merging)
  (import (memlisp query types))
  (begin
    ;; Gives an expression for a call of an aggregate over the results of finer groups, or #f.
    ;; (partial call) names the column that holds such a result.
    (define (merging call columns partial)
      (define (of-type? holds?) (holds? (type-of (cadr call) columns)))
      (define (summable? type) (or (numeric? type) (eq? type 'bool)))
      (case (car call)
        ((count n_) `(sum ,(partial call)))
        ((any all) `(,(car call) ,(partial call)))
        ((sum) (and (of-type? summable?) `(sum ,(partial call))))
        ((prod) (and (of-type? numeric?) `(prod ,(partial call))))
        ((min max) (and (of-type? (lambda (type) (or (exact-type? type) (eq? type 'float)))) `(,(car call) ,(partial call))))
        ((avg)
         (and (of-type? summable?)
              (let ((count `(sum ,(partial `(count ,(cadr call))))))
                `(if (> ,count 0) (/ (inexact (sum ,(partial `(sum ,(cadr call))))) ,count) nil))))
        (else #f)))))

;; What the code of a query calls to check its values while it runs.
(define-library (memlisp query-checks)
  (export %condition %same-length %row-count %positions %over %list)
  (begin
    (define (%condition x)
      (if (or (boolean? x) (nil? x)) x (error 'query "a condition must give a boolean or nil, got" x)))

    (define (%same-length n . others)
      (for-each (lambda (other)
                  (unless (= n other) (error 'query (format "cannot put a column of ~a values beside one of ~a" n other))))
                others)
      n)

    (define (%row-count function n)
      (if (and (exact-integer? n) (or (>= n 0) (eq? function 'drop))) n (error function "expected a number of rows, got" n)))

    (define (%positions x)
      (cond ((list? x) x) ((vector? x) (vector->list x)) (else (list x))))

    (define (%list . _) (error 'over "over and the group functions work only inside a query"))

    (define (%over . _) (%list))))

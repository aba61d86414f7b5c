;; Group functions are rewrites onto over. G is a list of keys, S a condition, O a
;; list of sort keys and X an expression.
(define-library (memlisp group-functions)
  (export over g_sum g_avg g_hi g_lo g_or g_and g_ucnt g_median g_cnt
          g_first1 g_last1 g_cumsum g_rank g_rshift)
  (begin
    (define (checked keys)
      (if (list? keys) keys (syntax-error-at keys "expected a list of keys, without a quote, got" keys)))

    (define (over-code keys e conditions order)
      `(%over (%list ,@(checked keys)) ,e (%list ,@conditions) (%list ,@(checked order))))

    (define (only s x) (if (eq? s #t) x `(,(syntax-close 'if) (%condition ,s) ,x nil)))

    (define (for-every-row aggregate g s x) (over-code g (list aggregate (only s x)) '() '()))

    (define (where-selected g s o e) (over-code g e (list s) o))

    (define (flag g s o position) `(,(syntax-close 'if) ,(where-selected g s o `(,= (i_) ,position)) #t #f))

    ;; (over (key ...) expression [(where condition)] [(order key ...)])
    ;; In a query, evaluates expression for each group of rows, and gives each row its value.
    ;; With where it sees only those rows, and gives nil to the rest; with order it sees them sorted.
    (define-macro (over keys e . clauses)
      (define (named? name) (lambda (clause) (and (pair? clause) (list? clause) (equal? (format "~a" (car clause)) name))))
      (define (operands name) (append-map cdr (filter (named? name) clauses)))
      (for-each (lambda (clause) (syntax-error-at clause "expected (where condition) or (order key ...), got" clause))
                (remove (named? "where") (remove (named? "order") clauses)))
      (over-code keys e (operands "where") (operands "order")))

    ;; In a query, gives every row of a group the sum of X where S holds.
    (define-macro (g_sum G S X) (for-every-row 'sum G S X))

    ;; In a query, gives every row of a group the mean of X where S holds.
    (define-macro (g_avg G S X) (for-every-row 'avg G S X))

    ;; In a query, gives every row of a group the greatest X where S holds.
    (define-macro (g_hi G S X) (for-every-row 'max G S X))

    ;; In a query, gives every row of a group the least X where S holds.
    (define-macro (g_lo G S X) (for-every-row 'min G S X))

    ;; In a query, tells every row of a group whether X is true on any row where S holds.
    (define-macro (g_or G S X) (for-every-row 'any G S X))

    ;; In a query, tells every row of a group whether X is true on all rows where S holds.
    (define-macro (g_and G S X) (for-every-row 'all G S X))

    ;; In a query, gives every row of a group the number of distinct X where S holds.
    (define-macro (g_ucnt G S X) (for-every-row 'count-distinct G S X))

    ;; In a query, gives every row of a group the median of X where S holds.
    (define-macro (g_median G S X) (for-every-row 'median G S X))

    ;; In a query, gives every row of a group the number of rows where S holds.
    (define-macro (g_cnt G S) (over-code G (if (eq? S #t) '(count) `(sum (%condition ,S))) '() '()))

    ;; In a query, is true on a group's first row, in the order O, where S holds, and false elsewhere.
    (define-macro (g_first1 G S O) (flag G S O 1))

    ;; In a query, is true on a group's last row, in the order O, where S holds, and false elsewhere.
    (define-macro (g_last1 G S O) (flag G S O '(n_)))

    ;; In a query, gives the running sum of X in the order O within a group, and nil where S fails.
    (define-macro (g_cumsum G S O X) (where-selected G S O `(sums ,X)))

    ;; In a query, gives the rank of X within a group, the largest being 1, and nil where S fails.
    (define-macro (g_rank G S O X) (where-selected G S O `(%rank-down ,X)))

    ;; In a query, gives the X that is N rows further on in the order O within a group, and nil where S fails.
    (define-macro (g_rshift G S O X N) (where-selected G S O `(%shift ,N ,X)))))

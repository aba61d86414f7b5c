;; What the builtins need of the planner to run a stored query.
(define-library (memlisp memo-planner)
  (export %resolved-query %rules-used)
  (import (only (memlisp query plan) resolved-query) (only (memlisp query ops) make-source) (only (memlisp memo sources) rules-used))
  (begin
    (define (%resolved-query base ops) (resolved-query base ops))

    (define (%rules-used base ops) (rules-used (make-source base ops)))))

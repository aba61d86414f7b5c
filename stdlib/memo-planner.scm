;; What the builtins need of the planner to run a stored query.
(define-library (memlisp memo-planner)
  (export %resolved-query)
  (import (only (memlisp query plan) resolved-query))
  (begin
    (define (%resolved-query base ops) (resolved-query base ops))))

(define-library (memlisp control)
  (export)
  (begin))

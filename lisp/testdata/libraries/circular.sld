(define-library (libraries circular)
  (import (libraries circular)))

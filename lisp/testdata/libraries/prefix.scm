(define prefix "hello, ")

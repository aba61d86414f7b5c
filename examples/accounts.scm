;; Moves money between rows, in transactions that happen whole or not at all.

(create-table "bank" "accounts" '((name string key) (cents int not-null)))
(insert "bank" "accounts" '(name cents) '(("rent" 90000) ("travel" 5000)))

(define (add! account amount)
  (define changed?
    (scan "bank" "accounts"
          '(name) (lambda (name) (equal? name account))
          '(cents $update)
          (lambda (cents $update)
            (when (negative? (+ cents amount))
              (error "not enough in" account))
            ($update (list "cents" (+ cents amount))))
          (lambda (before now) now) #f))
  (unless changed? (error "no such account:" account)))

(define (transfer! from to amount)
  (guard (e ((error-object? e) (print "refused: " (error-object-message e) " " (car (error-object-irritants e)))))
    (transaction
      (add! to amount)
      (add! from (- amount)))))

(transfer! "rent" "travel" 2500)
(transfer! "travel" "rent" 10000)
(transfer! "savings" "rent" 100)
(show (table "bank" "accounts"))

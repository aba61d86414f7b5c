(create-table nil 't '((id int key)))
(define (add id) (insert nil 't '(id) (list (list id))))
(define (ids) (map car (contents (table nil 't))))

(test '(1 2) (transaction (add 1) (add 2) (ids)))
(test-error "stop" (transaction (add 3) (create-table nil 'u '((a int))) (drop-table nil 't) (error "stop")))
(test '(1 2) (ids))
(test 1 (row-count (tables)))

;; Any way out but the normal one undoes the innermost transaction.
(transaction
  (add 3)
  (guard (e (#t #f)) (transaction (add 4) (raise 'stop)))
  (call/cc (lambda (leave) (transaction (add 5) (leave #f))))
  (guard (e (#t #f)) (insert nil 't '(id) '((6) (1))))
  (transaction (add 7)))
(test '(1 2 3 7) (ids))
(call/cc (lambda (leave) (transaction (transaction (add 8)) (leave #f))))
(test '(1 2 3 7) (ids))
(test '(1 2) (call-with-values (lambda () (transaction (values 1 2))) list))

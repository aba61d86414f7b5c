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

;; An after thunk belongs to the transaction that it stands in.
(define (wound leave) (dynamic-wind (lambda () (add 10)) leave (lambda () (add 11))))
(test-error "stop" (transaction (wound (lambda () (error "stop")))))
(call/cc (lambda (leave) (transaction (wound leave))))
(transaction (guard (e (#t #f)) (transaction (wound (lambda () (raise 'stop))))))
(guard (e (#t #f)) (transaction (wound (lambda () (raise-continuable 'stop)))))
(test-error "stop" (scan nil 't '() (lambda () #t) '() (lambda () (wound (lambda () (error "stop"))))))
(test '(1 2 3 7) (ids))
(guard (e (#t (add 13))) (wound (lambda () (transaction (add 12) (error "stop")))))
(test '(1 2 3 7 10 11 13) (ids))

;; What the actors of the soak do. Whatever commits, these hold in every snapshot:
;; - transfers keep the sum of the balances;
;; - the one row of the ledger counts and sums the orders;
;; - a view or a memo entry equals its query.

(define account-count 70000) ; more than a shard
(define opening-balance 100)
(define kept-orders 100000)

(define (all) true)
(define (plainly q) (parameterize ((memo-enabled #f)) (rows q)))
(define (same what got want)
  (unless (equal? got want) (error "broken invariant:" what got want)))

(define (view-queries)
  (define accounts (table nil 'accounts))
  (define orders (table nil 'orders))
  `((by_branch . ,(query accounts (tabu (branch) (balance (sum balance)) (poorest (min balance)))))
    (richest . ,(query accounts (sort (desc balance)) (limit 10)))
    (sold . ,(query orders (join accounts ((account id)) (suffix "_a")) (tabu (branch) (total (sum amount)) (n (count)))))
    (large . ,(query orders (sel (> amount 990)) (colord id amount note)))))

(define (open-shop)
  (create-table nil 'accounts '((id int key) (branch string) (balance int)))
  (insert nil 'accounts '(id branch balance)
          (map (lambda (id) (list id (concat "branch " (modulo id 12)) opening-balance)) (iota account-count)))
  (create-table nil 'orders '((id int key) (account int) (amount int) (note string)))
  (create-table nil 'ledger '((orders int) (amount int) (next int) (transfers int)))
  (insert nil 'ledger '(orders amount next transfers) '((0 0 0 0)))
  (place-orders kept-orders)
  (for-each (lambda (view) (create-view nil (car view) (cdr view))) (view-queries))
  (create-view nil 'unread (query (table nil 'orders) (tabu (account) (total (sum amount))))))

(define (booked name) (scan nil 'ledger '() all (list name) + 0))

(define (book! name change)
  (scan nil 'ledger '() all (list name) (lambda (n $update) ($update (list name (+ n change))))))

;;; Writers

(define (add-to-balance! id change)
  (scan nil 'accounts '(id) (lambda (x) (= x id)) '(balance)
        (lambda (balance $update) ($update (list "balance" (+ balance change))))))

(define (transfer)
  (let ((amount (random 50)))
    (transaction
      (add-to-balance! (random account-count) (- amount))
      (add-to-balance! (random account-count) amount)
      (book! "transfers" 1))))

(define (roll-back)
  (guard (e ((eq? e 'undo) #f))
    (transaction
      (add-to-balance! (random account-count) 1000000)
      (memo-set! (query (table nil 'accounts) (tabu () (total (sum balance)))))
      (same "a view in a transaction" (> (caar (rows (query (table nil 'richest) (colord balance)))) 900000) #t)
      (raise 'undo))))

(define (place-orders n)
  (transaction
    (let ((new (map (lambda (id) (list id (random account-count) (random 1000) (concat "order " id)))
                    (iota n (booked "next")))))
      (insert nil 'orders '(id account amount note) new)
      (book-orders! n (fold + 0 (map third new))))))

(define (book-orders! n amount)
  (book! "orders" n)
  (book! "next" n)
  (book! "amount" amount))

(define (order) (place-orders (if (zero? (random 100)) 10000 (+ 1 (random 20)))))

(define (order-from-go)
  (let ((amount (random 1000)))
    (transaction
      (insert-from-go (booked "next") amount)
      (book-orders! 1 amount))))

(define (retire)
  (transaction
    (let* ((oldest (- (booked "next") kept-orders))
           (amounts (scan nil 'orders '(id) (lambda (id) (< id oldest)) '(amount)
                          (lambda (amount $update) ($update) amount) xcons '())))
      (book! "orders" (- (length amounts)))
      (book! "amount" (- (fold + 0 amounts))))))

(define (reprice)
  (let ((some (random 200)))
    (transaction
      (book! "amount"
             (scan nil 'orders '(account) (lambda (account) (= (modulo account 200) some)) '(amount)
                   (lambda (amount $update) ($update (list "amount" (- 999 amount))) (- 999 amount amount))
                   + 0)))))

;; Makes a table with an index, an entry and a view, in the place of the last one.
(define (rebuild-copy)
  (transaction
    (when (member "copy" (column (tables) 'name))
      (drop-view nil 'copy_total)
      (drop-table nil 'copy))
    (let ((copy (materialize (query (table nil 'orders) (sel (< amount ,(random 200)))) nil 'copy)))
      (create-index nil 'copy '(note))
      (memo-set! (query copy (sort amount)))
      (create-view nil 'copy_total (query copy (tabu () (total (sum amount))))))))

;;; Readers

(define (check-balances)
  (let ((total (* account-count opening-balance)))
    (same "scan" (scan nil 'accounts '() all '(balance) + 0) total)
    (same "memo-scan" (memo-scan nil 'accounts '() all '(balance) values + 0) total)
    (same "view" (scan nil 'by_branch '() all '(balance) + 0) total)
    (same "query" (rows (query (table nil 'accounts) (tabu () (total (sum balance))))) (list (list total)))))

(define (against-ledger what q)
  (same what
        (rows (query q (join (table nil 'ledger) ()) (tabu () (n (sum (- n orders))) (total (sum (- total amount))))))
        '((0 0))))

(define (check-orders)
  (against-ledger "orders" (query (table nil 'orders) (tabu () (n (count)) (total (sum amount)))))
  (against-ledger "a view of a join" (query (table nil 'sold) (tabu () (n (sum n)) (total (sum total))))))

(define (look-up)
  (let ((wanted (random account-count)))
    (same "look-up" (scan nil 'accounts '(id) (lambda (id) (= id wanted)) '() (lambda () 1) + 0) 1)
    (same "an index" (scan nil 'orders '(account) (lambda (a) (= a wanted)) '(account) (lambda (a) (abs (- a wanted))) + 0) 0)))

(define (check-views)
  (transaction
    (for-each (lambda (view) (same (car view) (rows (table nil (car view))) (plainly (cdr view)))) (view-queries))))

(define (remember)
  (let* ((least (random 1000))
         (stored (query (table nil 'orders) (sel (> amount least))))
         (wider (query stored (tabu ((hundreds (quotient amount 100))) (n (count)) (total (sum account))))))
    (memo-set! (if (zero? (random 2)) stored wider))
    (memo-set! (query (table nil 'accounts) (tabu (branch) (total (sum balance)))))
    (transaction (same "memo" (rows wider) (plainly wider)))))

(define-memo (branch-size name)
  (scan nil 'accounts '(branch) (lambda (branch) (equal? branch name)) '() (lambda () 1) + 0))

(define (check-memoized)
  (same "memoize" (apply + (map (lambda (i) (branch-size (concat "branch " i))) (iota 12))) account-count))

(define (audit)
  (check-balances)
  (check-orders)
  (check-views)
  (same "the view that nobody reads" (scan nil 'unread '() all '(total) + 0) (booked "amount"))
  (check-database))

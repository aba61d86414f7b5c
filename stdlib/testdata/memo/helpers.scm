(define (fill name columns rows)
  (create-table nil name columns)
  (insert nil name (map car columns) rows)
  (table nil name))

(define sales
  (fill 'sales '((id int key) (region string) (day date) (qty int) (price float))
        '((1 "west" "2024-01-01" 3 1.5) (2 "east" "2024-01-01" 7 2.0) (3 "west" "2024-01-02" 12 0.5)
          (4 nil "2024-01-02" 20 nil) (5 "east" "2024-02-03" nil 4.0) (6 "west" "2024-01-02" 6 1.0))))

(define regions (fill 'regions '((region string) (boss string) (size int)) '(("west" "ann" 1) ("east" "bob" 2) ("north" "cy" 3))))

(define (hits) (apply + (column (memo-table) 'hits)))

(define (whole q) (cons (columns q) (rows q)))

;; How many entries a run of q reads. It is an error if they change its result.
(define (entries-used q)
  (let* ((before (hits)) (got (rows q)) (used (- (hits) before))
         (want (parameterize ((memo-enabled #f)) (whole q))))
    (for-each (lambda (got)
                (unless (equal? (format "~s" got) (format "~s" want)) (error "memoization changed a result:" got want)))
              (list (cons (columns q) got) (whole (memo-get q))))
    used))

;; Whether q is answered from `stored`, when that is the only entry.
(define (serves? stored q)
  (memo-clear!)
  (memo-set! stored)
  (> (entries-used q) 0))

(define (explained q) (with-output-to-string (lambda () (explain q))))

(define (mentions? text part) (and (string-contains text part) #t))

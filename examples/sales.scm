;; Makes a million sales and asks three questions of them.

(create-table "shop" "sales" '((id int key) (region string) (qty int) (price float)))

(define (sale id)
  (list id
        (vector-ref #("north" "east" "south" "west" "west") (random 5))
        (+ 1 (random 9))
        (/ (+ 100 (random 99900)) 100.0)))

(random-seed! 1)
(do ((first 0 (+ first 10000))) ((= first 1000000))
  (insert "shop" "sales" '(id region qty price) (map sale (iota 10000 first))))

;; A scan is a filter, a map and a reduce. Each lambda gets the columns named before it.
(print "Pieces sold in the west at 500 or more: "
       (scan "shop" "sales"
             '(region price) (lambda (region price) (and (equal? region "west") (>= price 500)))
             '(qty) (lambda (qty) qty)
             + 0))

;; by-key folds (key . value) pairs into a hash table.
(define revenue
  (scan "shop" "sales"
        '() (lambda () true)
        '(region qty price) (lambda (region qty price) (cons region (* qty price)))
        (by-key +)))
(newline)
(plot (make-table '(region revenue)
                  (sort (map list (hash-table-keys revenue) (hash-table-values revenue)) > cadr)))

;; scan_order sorts and cuts before it maps.
(print "\nThe three largest sales:")
(scan_order "shop" "sales"
            '() (lambda () true)
            (list (lambda (qty price) (* qty price))) '(true) 0 3
            '(id qty price) (lambda (id qty price) (print "  no. " id ": " qty " at " price)))

;; Keeps the sales of the last month as a view, and asks three questions of it.

(create-table "shop" "orders" '((orderkey int key) (orderdate date)))
(create-table "shop" "lineitem" '((orderkey int) (partkey int) (suppkey int) (shipdate date)))

(define (order! key days-ago . items)
  (let ((day (- (today) days-ago)))
    (transaction
     (insert "shop" "orders" '(orderkey orderdate) (list (list key day)))
     (insert "shop" "lineitem" '(orderkey partkey suppkey shipdate)
             (map (lambda (item) (list key (car item) (cadr item) (+ day 2))) items)))))

(order! 1 90 '(10 1) '(11 1))
(order! 2 20 '(10 1) '(12 2))
(order! 3 5 '(11 2))

(create-view "shop" "recent_sales"
             (query (table "shop" "lineitem")
               (join (table "shop" "orders") (orderkey))
               (sel (> orderdate (- (today) (months 1))))
               (colord orderkey partkey suppkey shipdate)))
(define recent (table "shop" "recent_sales"))

(define (report)
  (print "Parts shipped last: " (column (query recent (sort (desc shipdate)) (limit 10)) 'partkey))
  (print "By supplier:        " (rows (query recent (tabu (suppkey) (n (count))))))
  (print "By part:            " (rows (query recent (tabu (partkey) (n (count)))))))

(report)

;; From here on, only the rows that change are joined.
(on-change recent (lambda (added removed) (print "\n" (row-count added) " came, " (row-count removed) " went")))
(order! 4 0 '(12 2) '(13 3))
(report)

(upsert "shop" "orders" '(orderkey orderdate) (list (list 2 (- (today) 60))))
(report)

;; Basket analysis: of the baskets that hold a product, how many also hold something
;; from a department, and what do they bring in?

(random-seed! 2)
(define lines
  (make-table '(basket day sku dept sales)
              (append-map (lambda (basket)
                            (let ((day (+ (date "2014-07-01") (days (random 500)))))
                              (list-tabulate (+ 1 (random 8))
                                             (lambda (_) (let ((sku (random 60))) (list basket day sku (quotient sku 6) (+ 1 (random 20))))))))
                          (iota 20000))))

(define marked
  (query lines
    (sel (= (year day) 2015))
    (willbe product (= sku 7))))

(define (summary baskets)
  (query baskets
    (willbe first_line (g_first1 (basket) has_product ()))
    (willbe has_both (and has_product (g_or (basket) #t (= dept 3))))
    (willbe first_of_both (g_first1 (basket) has_both ()))
    (tabu ()
          (with_product (sum first_line))
          (with_both (sum first_of_both))
          (product_sales (sum (if first_line (g_sum (basket) product sales) 0)))
          (sales_of_both (sum (if first_of_both (g_sum (basket) has_both sales) 0))))))

;; A column that several ops read is computed once, so both spellings cost the same.
(show (summary (query marked
                 (willbe has_product (g_or (basket) #t product))
                 (sel has_product))))

(show (summary (query marked
                 (sel (g_or (basket) #t product))
                 (willbe has_product #t))))

;; December 2010 of the Online Retail data set. The expected values are DuckDB's.
(load-csv "shop" "retail" path)
(define (all) true)
(define (count-where columns filter) (scan "shop" "retail" columns filter '() (lambda () 1) + 0))
(define (collect rows row) (append rows (list row)))

(test 42481 (count-where '() all))
(test 2025 (hash-table-size (scan "shop" "retail" '() all '(InvoiceNo) (lambda (n) (cons n 1)) (by-key +))))
(test 15631 (count-where '(CustomerID) nil?))
(test 728 (count-where '(InvoiceNo) (lambda (n) (string-prefix? "C" n))))
(test 748957.02 (round (scan "shop" "retail" '() all '(Quantity UnitPrice) * + 0) 2))

(test '(513 6878 15241.14)
      (map (lambda (x) (round x 2))
           (scan "shop" "retail" '(Country Quantity) (lambda (c q) (and (equal? c "Germany") (> q 0)))
                 '(Quantity UnitPrice) (lambda (q p) (list 1 q (* q p)))
                 (lambda (a b) (map + a b)) '(0 0 0))))

(define revenues (scan "shop" "retail" '() all '(Country Quantity UnitPrice) (lambda (c q p) (cons c (* q p))) (by-key +)))
(test '(("United Kingdom" 676742.62) ("Germany" 14562.84) ("France" 9575.36))
      (scan_order nil (map (lambda (entry) (list "country" (car entry) "revenue" (cdr entry))) (hash-table->alist revenues))
                  '() all '(revenue) '(true) 0 3 '(country revenue) (lambda (c r) (list c (round r 2))) collect '()))

(test '(("84077" 2880) ("22693" 2400) ("84950" 1824))
      (scan_order "shop" "retail" '() all '(Quantity) '(true) 0 3 '(StockCode Quantity) list collect '()))

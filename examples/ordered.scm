;; Questions that depend on the order of rows, each in one select.

(define (answer title q) (print "\n" title) (show q))

(define sales (make-table '(month total) '((3 130) (1 100) (2 160) (4 70) (5 190))))
(answer "A moving average"
        (select (month (mean (avgs 3 total))) (from sales) (assuming month)))

(define staff (make-table '(id salary) '((1 40) (2 95) (3 60) (4 80))))
(answer "The two highest salaries"
        (select ((id (first 2 id)) (salary (first 2 salary))) (from staff) (assuming (desc salary))))

(define ticks
  (make-table '(id seq price)
              (append (map (lambda (seq price) (list 1 seq price)) (iota 10) '(15 19 13 7 4 5 4 7 12 2))
                      (map (lambda (seq price) (list 2 seq price)) (iota 4) '(30 20 25 21)))))
(answer "The best profit from buying and then selling"
        (select ((profit (max (- price (mins price))))) (from ticks) (assuming seq) (where (= id 1))))

(answer "The best spread of each security"
        (select (id (spread (max (- price (mins price))))) (from ticks) (assuming seq) (group-by id)))

(define names (make-table '(id name) '((1 "ACME") (2 "BOLT"))))
(answer "The last price for a name"
        (select ((price (last price))) (from ticks (join names (id))) (assuming name seq) (where (= name "BOLT"))))

;; Prices fall for 200 days and then rise, twice as fast for the second security.
(define market
  (make-table '(id day close)
              (append-map (lambda (i)
                            (map (lambda (id) (list id (+ (date "2023-01-01") (days i)) (if (< i 200) (- 300 i) (+ 100 (* id (- i 200))))))
                                 '(1 2)))
                          (iota 365))))
(define averages
  (select (name day (short (avgs (days 21) close day)) (long (avgs (months 5) close day))
                (short_before (prev (avgs (days 21) close day))) (long_before (prev (avgs (months 5) close day))))
    (from names (join market (id))) (assuming day) (group-by name)))
(answer "When the 21-day average crosses the 5-month one"
        (query averages (flatten) (sel (> short long) (<= short_before long_before)) (colord name day)))

(define packets
  (make-table '(connection at flags)
              '((1 1 "SYN") (2 2 "SYN") (1 3 "ACK") (1 4 "PSH") (2 5 "ACK") (2 6 "FIN") (1 7 "PSH") (1 8 "FIN"))))
(answer "How many packets from ACK to FIN"
        (select (connection (gap (- (index (= flags "FIN")) (index (= flags "ACK")))))
          (from packets) (assuming at) (group-by connection)))

;; On a large table, whichever condition drops more rows for its cost comes to run first.
(define genes (make-table '(gene seq) '((1 "ACGTAC") (2 "ACGTTC") (3 "TTGCAC") (4 "CCGTTG"))))
(define (distance a b) (count (lambda (x y) (not (char=? x y))) (string->list a) (string->list b)))
(define (a-in-one-place? a b) (any (lambda (x y) (char=? x y #\A)) (string->list a) (string->list b)))
(answer "Genes that are alike"
        (select (gene gene_2 (distance (distance seq seq_2)))
          (from genes (join genes () (suffix "_2")))
          (where (< gene gene_2) (< (distance seq seq_2) 4) (a-in-one-place? seq seq_2))))

(define orders (make-table '(order day) '((1 44) (2 50) (3 52) (4 60))))
(define items (make-table '(line order qty) '((4 3 8) (1 2 2) (2 1 9) (3 2 4) (5 4 9) (6 3 10))))
(answer "A moving average over a join, which keeps the order"
        (select (order line (mean (avgs 10 qty)))
          (from items (join orders (order))) (assuming line) (where (< 45 day 55))))

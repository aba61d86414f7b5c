;; Matches each trade to the quote in force, and sums the day up in five-minute bars.

(random-seed! 3)
(define opening (timestamp "2024-03-01T09:30:00Z"))
(define (generate columns count row)
  (make-table columns (list-tabulate count (lambda (i) (cons* (if (odd? i) "ACME" "BOLT") (+ opening (seconds (quotient (* i 900) count))) (row))))))

(write-csv (generate '(sym time bid ask) 1800 (lambda () (let ((bid (+ 9950 (random 100)))) (list (/ bid 100.0) (/ (+ bid 1 (random 5)) 100.0)))))
           "quotes.csv")
(write-csv (generate '(sym time price size) 300 (lambda () (list (/ (+ 9950 (random 100)) 100.0) (* 10 (+ 1 (random 20))))))
           "trades.csv")

(show (query (read-csv "trades.csv")
        (link (read-csv "quotes.csv") (sym time) asof)
        (tabu (sym (bar (bucket (minutes 5) time)))
              (open (first price)) (high (max price)) (low (min price)) (close (last price))
              (vwap (round (wavg size price) 2))
              (spread (round (avg (- ask bid)) 3)))))

(for-each delete-file '("quotes.csv" "trades.csv"))

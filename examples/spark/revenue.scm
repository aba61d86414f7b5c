;; A grouped sum: the revenue of each region. Hash tables travel, and combine adds to the first.

(define (partial sales)
  (scan nil sales
        '() (lambda () true)
        '(region qty price) (lambda (region qty price) (cons region (* qty price)))
        (by-key +)))

(define combine (by-key +))

(define neutral (make-hash-table))

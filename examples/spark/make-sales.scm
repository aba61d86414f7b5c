;; Writes sales-01.parquet to sales-16.parquet, the input of the jobs beside this script.

(define rows-per-file 5000)

;; Prices are whole quarters, so their sums do not depend on the order of adding.
(define (sale id)
  (list id
        (vector-ref #("north" "east" "south" "west" "west") (modulo (* id id id) 5))
        (+ 1 (modulo id 9))
        (/ (modulo (* id 7919) 4001) 4.0)))

(do ((file 0 (+ file 1))) ((= file 16))
  (write-parquet (make-table '(id region qty price) (map sale (iota rows-per-file (* file rows-per-file))))
                 (concat "sales-" (if (< file 9) "0" "") (+ file 1) ".parquet")))

;; The ten largest sales. Tables travel, and of equal sales the earlier ones win.

(define (top-ten sales)
  (materialize (query sales (sort (desc total)) (limit 10))))

(define (partial sales)
  (top-ten (query sales (willbe total (* qty price)) (colord id region total))))

(define (combine a b)
  (if a (top-ten (query a (merge b))) b))

(define neutral nil)

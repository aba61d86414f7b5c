;; The average price. Averages cannot be combined, so a sum and a count travel.

(define (partial sales)
  (scan nil sales
        '(price) (lambda (price) (not (nil? price)))
        '(price) (lambda (price) (cons price 1))
        combine neutral))

(define (combine a b)
  (cons (+ (car a) (car b)) (+ (cdr a) (cdr b))))

(define neutral '(0 . 0))

(define (finish total)
  (if (zero? (cdr total)) nil (/ (car total) (cdr total))))

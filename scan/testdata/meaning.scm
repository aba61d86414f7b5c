;; Cases in which a fast way could part from plain interpretation.
(define (all) true)
(define (of . values) (make-table '(x) (map list values)))
(define (where table filter) (reverse (scan nil table '(x) filter '(x) xcons '())))
(define (sorted table descending offset limit)
  (reverse (scan_order nil table '() all '(x) (list descending) offset limit '(x) values xcons '())))

(test '("abc" "ABC" "Abc") (where (of "abc" "ABC" "Abc" "abd") (lambda (x) (equal?? x "abc"))))
(test '(+nan.0) (where (of 2.0 +nan.0 2.0) (lambda (x) (not (= x 2.0)))))
(test '(1) (where (of nil 1) (lambda (x) (> x -5))))
(test '(2) (where (of 0 2 0 20) (lambda (x) (and (> x 0) (> (/ 10 x) 1)))))
(test '(9 4) (sorted (of 4 nil 9) true 0 2))
(test '(1.0 +nan.0 nil) (sorted (of nil +nan.0 1.0) false 0 -1))
(test '((1) (2) (3))
      (map (lambda (offset)
             (scan_order nil (make-table '(id x) '((1 7) (2 7) (3 7))) '() all '(x) '(true) offset 1 '(id) values xcons '()))
           '(0 1 2)))
(test 9223372036854775808 (scan nil (of (expt 2 62) (expt 2 62)) '() all '(x) + 0))
(test 9223372036854775808 (scan nil (of (expt 2 62) 0 (expt 2 62)) '() all '(x) + 0))

;; A product is regrouped only where that raises nothing.
(test 0 (scan nil (apply of 0 (make-list 9000 (expt 2 62))) '() all '(x) * 1))
;; Months do not add up before they meet a date.
(test #@2024-03-29 (scan nil (of 1 1) '() all '(x) months + #@2024-01-31))

;; Rows do not share what they allocate.
(let ((rows (scan nil (of 1 1 1) '() all '(x) list xcons '())))
  (test #f (eq? (car rows) (cadr rows))))
(let ((rows (scan nil (of 1 1 1) '() all '() (lambda () (vector 0)) xcons '())))
  (test #f (eq? (car rows) (cadr rows))))

;; A redefinition reaches a scan that has run before.
(define (keep? x) (> x 1))
(define (kept) (where (of 1 2 3) (lambda (x) (keep? x))))
(test '(2 3) (kept))
(define (keep? x) (< x 2))
(test '(1) (kept))
(define (above limit) (where (of 1 2 3) (lambda (x) (> x limit))))
(test '((2 3) (3) (3) ()) (map above '(1 2 2.5 nil)))
(test 24 (let ((+ *)) (scan nil (of 2 3 4) '() all '(x) (lambda (a b) (+ a b)) 1)))

;; The filter sees what the map has done to earlier rows.
(test '(1 5 9) (let ((best 0) (records '()))
                 (scan nil (of 1 0 5 3 9 2) '(x) (lambda (x) (> x best)) '(x) (lambda (x) (set! best x) (set! records (cons x records))))
                 (reverse records)))
(test '(9 8) (let ((limit 8))
               (scan nil (of 9 1 1 8 7) '(x) (lambda (x) (> x limit)) '(x) (lambda (x) (set! limit 7) x) (lambda (l x) (append l (list x))) '())))
(test 3 (let ((seen (make-hash-table)))
          (scan nil (of 1 2 1 3 2) '(x) (lambda (x) (not (hash-table-exists? seen x))) '(x) (lambda (x) (hash-table-set! seen x #t) 1) + 0)))
(test 3 (let ((seen (make-hash-table)))
          (scan nil (of 1 2 1 3 2) '(x) (lambda (x) (not (hash-table-exists? seen x))) '(x)
                (lambda (h x) (hash-table-update!/default h x (lambda (n) (+ n 1)) 0) h) seen)
          (apply + (hash-table-values seen))))

;; Errors and escapes come in row order, after the effects of the rows before.
(test '(2 1) (let ((seen '()))
               (guard (e (#t seen))
                 (scan nil (of 1 2 0 4) '(x) (lambda (x) (> (/ 1 x) 0)) '(x) (lambda (x) (set! seen (cons x seen)))))))
(test 'map (guard (e (#t e))
             (scan nil (of 1 2 3 4) '(x) (lambda (x) (or (< x 4) (raise 'filter))) '(x) (lambda (x) (if (= x 3) (raise 'map) x)) + 0)))
(test 3 (call/cc (lambda (return) (scan nil (of 1 3 5) '(x) (lambda (x) (> x 2)) '(x) (lambda (x) (return x))))))
(test 8 (scan nil (of 1 0 2) '() all '(x) (lambda (x) (guard (e (#t 2)) (/ 4 x))) + 0))
(test 30 (let ((rate (make-parameter 1)))
           (parameterize ((rate 5)) (scan nil (of 1 2 3) '() all '(x) (lambda (x) (* x (rate))) + 0))))

;; Each shard has its own neutral, and the caller's stays as it was.
(let ((neutral (vector 0)))
  (test 6 (vector-ref (scan nil (of 1 2 3) '() all '(x) (lambda (v x) (vector-set! v 0 (+ x (vector-ref v 0))) v)
                            neutral (lambda (a b) (vector-map + a b)))
                      0))
  (test #(0) neutral))

(test '((nil . 10) (1 . nil)) (hash-table->alist (scan nil (make-table '(k x) '((nil 4) (1 nil) (nil 6))) '() all '(k x) cons (by-key +))))
(test '(3 2) (scan nil (of 1 2) '() all '(x) (lambda (x) (scan nil (of 1 2) '(x) (lambda (y) (>= y x)) '(x) + 0)) (lambda (l x) (append l (list x))) '()))

;; and gives nil for nil, in kernels too
(test '(nil #f 7)
      (scan nil (make-table '(k) '((nil) (0) (7))) '() (lambda () true) '(k) (lambda (k) (list (and (> k 0) k))) append '()))

;; A constant of another type bounds dates and timestamps over their whole range.
(for-each
 (lambda (make)
   (let* ((texts '("0001-01-01" "1950-01-01" "1969-12-31" "1970-01-01" "1980-01-01" "9999-12-31"))
          (moments (map make texts)))
     (for-each (lambda (bound)
                 (define (agrees keep?) (test (filter keep? moments) (where (apply of moments) keep?)))
                 (agrees (lambda (x) (< x bound)))
                 (agrees (lambda (x) (<= x bound)))
                 (agrees (lambda (x) (= x bound)))
                 (agrees (lambda (x) (>= x bound)))
                 (agrees (lambda (x) (> x bound))))
               (append texts (map date texts) (map timestamp texts)))))
 (list date timestamp))

;; A key of several parts is that of its group's first row.
(for-each (lambda (values)
            (let* ((keys (map (lambda (i) (list i (list-ref values (modulo i 2)))) (iota 3000)))
                   (table (scan nil (apply of (iota 3000)) '() all '(x)
                                (lambda (i) (cons (list i (if (even? i) (car values) (cadr values))) 1)) (by-key +))))
              (test (format "~s" (take keys 4)) (format "~s" (take (hash-table-keys table) 4)))))
          '((0.0 -0.0) (1 1.0) ((1) (1.0))))

;; Two extremes that share one place: no shard can be ruled out by either alone.
(create-table nil "bounds" '((x int) (y int)))
(insert nil "bounds" '(x y) '((99 -9) (1 0) (2 9) (2 9) (3 9) (3 9) (4 9) (4 9) (5 9) (5 9) (6 9) (7 9)))
(test '((7) (7))
  (scan nil "bounds" '() (lambda () true) '(x y) cons
        (lambda (a row)
          (set-car! (car a) (max (caar a) (car row)))
          (set-car! (cadr a) (min (car (cadr a)) (cdr row)))
          a)
        (let ((place (list 0))) (list place place))))

;; What the database in version1/ holds. That directory is never written again.

(define (fill table columns count row)
  (insert "v1" table columns (map row (iota count))))

(define (where table column keep? action)
  (scan "v1" table (list column) keep? '("$update") action))

(define (scattered i) (remainder (* i i 2654435761) 4294967291))

;; A column for each coding and layout, with the value of row i.
(define shapes
  `((sequence int ,(lambda (i) i))
    (wide-sequence int ,(lambda (i) (* i 10000000000000)))
    (constant int ,(lambda (i) -7))
    (all-nil string ,(lambda (i) nil))
    (offset8 int ,(lambda (i) (and-nil i (remainder (scattered i) 50))))
    (offset16 int ,(lambda (i) (remainder (scattered i) 50000)))
    (offset32 int ,(lambda (i) (- (scattered i))))
    (ascending int ,(lambda (i) (* i i)))
    (plain int ,(lambda (i) (case i ((0) -9223372036854775808) ((1) 9223372036854775807) (else (* (scattered i) 1000003)))))
    (runs int ,(lambda (i) (scattered (quotient i 100))))
    (offset-runs int ,(lambda (i) (quotient i 100)))
    (sparse int ,(lambda (i) (if (= (remainder i 97) 0) i nil)))
    (few-wide int ,(lambda (i) (* (remainder (scattered i) 3) 10000000000000)))
    (decimal float ,(lambda (i) (and-nil i (/ (remainder (scattered i) 100000) 100.0))))
    (plain-float float ,(lambda (i) (case i ((0) +nan.0) ((1) -0.0) ((2) -inf.0) (else (/ i 7.0)))))
    (few-floats float ,(lambda (i) (/ (remainder (scattered i) 3) 7.0)))
    (sparse-float float ,(lambda (i) (if (= (remainder i 97) 0) (/ i 7.0) nil)))
    (dictionary string ,(lambda (i) (and-nil i (list-ref '("" "west" "Zürich") (remainder (scattered i) 3)))))
    (text string ,(lambda (i) (and-nil i (concat "note " i (if (= i 1) (make-string 200 #\z) "")))))
    (bool bool ,(lambda (i) (and-nil i (odd? (scattered i)))))
    (date date ,(lambda (i) (+ (date "1969-12-01") (quotient i 3))))
    (timestamp timestamp ,(lambda (i) (+ (timestamp "2024-03-01T09:30:00.000001Z") (minutes (* i i)))))
    (duration duration ,(lambda (i) (minutes (remainder (scattered i) 60))))
    (any any ,(lambda (i) (list-ref data (remainder i (length data)))))))

(define (and-nil i value) (if (= (remainder i 11) 5) nil value))

(define data
  (list nil #t #f -5 (expt 10 30) 0.1 "text" 'symbol #\λ (bytevector 0 255) '(1 (2) . 3) #(1 nil)
        (date "2024-02-29") (timestamp "2024-03-01T09:30:00Z") (months 5) (alist->hash-table '(("key" . 1)))))

(define (shaped i) (map (lambda (shape) ((caddr shape) i)) shapes))

(define (create-shaped table)
  (create-table "v1" table (map (lambda (shape) (list (car shape) (cadr shape))) shapes)))

;; The database is closed after each of these two, which leaves two shard files.
(define (first-run)
  (create-shaped 'shapes)
  (fill 'shapes (map car shapes) 512 shaped)
  (create-table "v1" 'empty '((x int)))
  (create-table "v1" 'doomed '((x int))))

(define (second-run)
  (create-table "v1" 'keyed '((id int key) (part string key) (qty int not-null) (spare int)))
  (fill 'keyed '(id part qty) 1100 (lambda (i) (list (scattered i) "a" i)))
  (create-index "v1" 'keyed '(qty part))
  ;; The first shard is rebuilt with a list of ordinals; the second gets a mask.
  (where 'keyed 'qty (lambda (qty) (if (< qty 512) (> (remainder qty 5) 1) (= qty 600))) (lambda ($update) ($update))))

;; The files are copied after this one, so its commits are only in the log.
(define (last-run)
  (create-shaped 'logged)
  (fill 'logged (map car shapes) 16 shaped)
  (transaction
    (add-column "v1" 'keyed '(added date))
    (drop-column "v1" 'keyed 'spare)
    (rename-column "v1" 'keyed 'qty 'left))
  (create-index "v1" 'shapes '(dictionary))
  (drop-table "v1" 'doomed)
  (upsert "v1" 'keyed '(id part left added) `((0 "a" 9 "2024-01-31") (1 "b" 8 nil)))
  (where 'keyed 'left (lambda (left) (<= 500 left 520)) (lambda ($update) ($update))))

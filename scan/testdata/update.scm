;; $update, and other writes from a map.
(define (all) true)
(define (reset! . rows)
  (guard (e (#t #f)) (drop-table nil "t"))
  (create-table nil "t" '((a int key) (b int)))
  (insert nil "t" '(a b) rows))
(define (contents) (reverse (scan nil "t" '() all '(a b) list xcons '())))
(define (each columns map) (reverse (scan nil "t" '() all columns map xcons '())))

(reset! '(1 nil))
(each '("$update") (lambda (change!) (change! (list "a" 2)) (change! (list "b" 0))))
(test '((2 0)) (contents))

(reset! '(1 10) '(2 20) '(3 30))
(test '(#t #f #t) (each '(a b) (lambda (a b $update) ($update '("b" (if (= a 2) b (+ b 1)))))))
(test '((1 11) (2 20) (3 31)) (contents))
(test '((#t #f #f) #f (#t #f #f)) (each '("$update" a) (lambda ($update a) (and (odd? a) (list ($update) ($update '(b 0)) ($update))))))
(test '((2 20)) (contents))

;; The rewrite does not depend on what list means.
(each '(b) (lambda (list $update) ($update '("b" (* list 2)))))
(test '((2 40)) (contents))

;; Keys are checked when the scan ends.
(reset! '(1 0) '(2 0) '(3 0))
(each '(a) (lambda (a $update) ($update (list "a" (+ a 1)))))
(each '(a) (lambda (a $update) (print a) ($update (list "a" (+ a 1)))))
(test '((3 0) (4 0) (5 0)) (contents))
(test-error "key" (each '() (lambda ($update) ($update (list "a" 7)))))

;; An error leaves nothing behind.
(test-error "last" (each '(a) (lambda (a $update) ($update (list "b" 1)) (when (= a 5) (error "last")))))
(test-error "cannot hold 2.5" (each '(a) (lambda (a $update) ($update (list "b" (if (= a 5) 2.5 1))))))
(test-error "no column \"c\"" (each '() (lambda ($update) ($update (list "c" 1)))))
(test-error "names and values" (each '() (lambda ($update) ($update (list "b")))))
(test 'out (call/cc (lambda (k) (each '(a) (lambda (a $update) ($update) (when (= a 4) (k 'out)))))))
(test-error "temporary" (scan nil '(("a" 1)) '() all '() (lambda ($update) ($update))))
(test '((3 0) (4 0) (5 0)) (contents))

(test-error "its scan has ended" ((car (each '("$update") values))))
(test-error "its scan has ended" (guard (e ((procedure? e) (e))) (each '() (lambda ($update) (raise $update)))))

;; A scan does not meet its own writes, but a nested one does.
(reset! '(1 0) '(2 0) '(3 0))
(each '(a) (lambda (a) (insert nil "t" '(a) (list (list (+ a 10))))))
(test '(1 2 3 11 12 13) (each '(a) values))
(reset! '(1 1) '(2 1) '(3 1))
(each '() (lambda ($update) ($update (list "b" (scan nil "t" '() all '(b) + 0)))))
(test '((1 3) (2 5) (3 9)) (contents))

;; An updater may wait for the reduce.
(scan nil "t" '() all '("$update") values (lambda (previous next) (when previous (previous)) next))
(test '((3 9)) (contents))

(reset! '(1 5) '(2 7) '(3 6))
(scan_order nil "t" '() all '(b) '(true) 0 2 '() (lambda ($update) ($update)))
(test '((1 5)) (contents))
(test '(#f) (scan nil "t" '(a) negative? '() (lambda ($update) ($update)) xcons '() nil true))

;; An insert that fails halfway through a row leaves nothing, and the map may go on.
(reset! '(1 0) '(2 0) '(3 0))
(each '(a) (lambda (a) (guard (e (#t #f)) (insert nil "t" '(a b) (list (list (* a 10) nil) (list (* a 100) (if (= a 2) "x" a)))))))
(test '((1 0) (2 0) (3 0) (10 nil) (100 1) (30 nil) (300 3)) (contents))

;; A scan of few rows stays prepared, and notices all that changes between its calls.
(reset! '(1 10) '(2 20) '(3 30))
(define (scale b) b)
(define (b-of name key reduce) (scan nil name '(a) (lambda (a) (equal? a key)) '(b) (lambda (b) (scale b)) reduce 0))
(test '(10 20 0 30 0 0 20) (map (lambda (key) (b-of "t" key +)) '(1 2 4 3.0 "1" nil 2)))
(test '(20 -20 0 (0 . 20)) (map (lambda (reduce) (b-of "t" 2 reduce)) (list + - nil cons)))
(set! scale -)
(test -10 (b-of "t" 1 +))
(test -5 (b-of '(("b" 5 "a" "x") ("b" 6 "a" "y")) "x" +))
(test -30 (b-of "t" 3 +))
(drop-column nil "t" 'b)
(test-error "no column" (b-of "t" 3 +))
(add-column nil "t" '(c int))
(add-column nil "t" '(b int))
(upsert nil "t" '(a b c) '((3 7 8)))
(test -7 (b-of "t" 3 +))

;; An updater whose result is compared with a constant of another type still runs once.
(reset! '(1 10) '(2 20) '(3 30))
(test '(#f #f #f) (each '(b) (lambda (b $update) (and (member ($update '("b" (+ b 1))) '(1 (2))) #t))))
(test '(#f #f #f) (each '(b) (lambda (b $update) (equal?? ($update '("b" (+ b 1))) "x"))))
(test '((1 12) (2 22) (3 32)) (contents))
(test '(#f #f #f) (each '(a) (lambda (a $update) (equal?? (and (= a 1) ($update)) "x"))))
(test '((2 22) (3 32)) (contents))

;; A column may have the updater's name.
(create-table nil "odd" '(($update int)))
(insert nil "odd" '($update) '((1) (2)))
(test-error "both a column and the updater" (scan nil "odd" '() (lambda () true) '($update) list append '()))
(test 3 (scan nil "odd" '($update) positive? '("$UPDATE") + 0))
(scan nil "odd" '($update) odd? '() (lambda ($update) ($update)))
(test 1 (row-count (table nil "odd")))

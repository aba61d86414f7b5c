;; The ways to spell a scan, and the errors for wrong ones.
(define (all) true)
(define (printed thunk) (with-output-to-string thunk))
(create-table "schema" "tbl1" '((k int) (v string)))
(insert "schema" "tbl1" '(k v) '((11 "a") (12 "b")))
(create-table "schema" "tbl2" '((id int) (weight float)))
(insert "schema" "tbl2" '(id weight) '((1 1.5) (2 4.0) (3 2.0)))

;; Calls in the style of MemCP.
(test "tbl1[11] = a\ntbl1[12] = b\n"
      (printed (lambda () (scan "schema" "tbl1" '() (lambda () true) '("k" "v") (lambda (k v) (print "tbl1[" k "] = " v))))))
(test "tbl1[12] = b\n"
      (printed (lambda () (scan "schema" "tbl1" '(k) (lambda (k) (equal?? k "12")) '("v") (lambda (v) (print "tbl1[12] = " v))))))
(test 7.5 (scan "schema" "tbl2" '() (lambda () true) '("weight") + 0))
(test 7.5 (scan "schema" "tbl2" '() (lambda () true) '("weight") (lambda (a b) (+ a b)) 0))
(test "2,4.0\n3,2.0\n1,1.5\n"
      (printed (lambda () (scan_order "schema" "tbl2" '() (lambda () true) '("weight") '(true) 0 -1 '("id" "weight")
                                      (lambda (id weight) (print id "," weight))))))
(test-error "call scan_order" (scan "schema" "tbl2" '() all '("weight") '(true) 0 -1 '("id") print))
(test-error "call scan_order" (scan "schema" "tbl2" '() all '("weight") '(true) 0 -1 '("id") values + 0 false))

;; Tables as values and as lists.
(test 6 (scan nil (table "schema" "tbl2") '() all '(ID) + 0))
(test '((3 nil) (1 2)) (scan nil '(("a" 1 "b" 2) ("a" 3)) '() all '(a b) list xcons '()))
(test 0 (scan nil '() '(a) odd? '(b) + 0))

;; Neutral, nil and the outer row.
(test nil (scan "schema" "tbl2" '() all '(id) values))
(test 'none (scan "schema" "tbl2" '(id) negative? '(id) values + 'none))
(test 4 (scan nil '(("a" 4) ("a" nil)) '() all '(a) values +))
(test nil (scan nil '(("a" 4) ("a" nil)) '() all '(a) (lambda (a b) (+ a b)) 0))
(test '((nil nil)) (scan "schema" "tbl2" '(id) negative? '(id weight) list xcons '() nil true))
(test '((nil)) (scan_order "schema" "tbl2" '(id) negative? '(id) '(false) 0 1 '(id) list xcons '() true))
(test '() (scan_order "schema" "tbl2" '() all '(id) '(false) 0 0 '(id) list xcons '() true))

(test-error "no column \"wieght\"; did you mean" (scan "schema" "tbl2" '() all '(wieght) + 0))
(test-error "there is no table schema.tbl3" (scan "schema" "tbl3" '() all '(id) + 0))
(test-error "the filter takes 1 argument, but its list of columns has 2" (scan "schema" "tbl2" '(id weight) (lambda (id) true) '(id) + 0))
(test-error "the map takes 2 arguments" (scan "schema" "tbl2" '() all '(id) (lambda (a b) a)))
(test-error "the reduce takes 1 argument" (scan "schema" "tbl2" '() all '(id) values (lambda (a) a) 0))
(test-error "a procedure as the filter" (scan "schema" "tbl2" '() true '(id) + 0))
(test-error "a list of column names for the map" (scan "schema" "tbl2" '() all "id" values))
(test-error "one map column" (scan "schema" "tbl2" '() all '(id weight) + 0))
(test-error "at most 10 arguments" (scan "schema" "tbl2" '() all '(id) values + 0 + false 1))
(test-error "cannot compare" (scan "schema" "tbl1" '(v) (lambda (v) (> v 1)) '(k) + 0))
(test-error "expected" (scan "schema" "tbl1" '() all '(v) + 0))
(test-error "2 sort columns but 1" (scan_order "schema" "tbl2" '() all '(id weight) '(true) 0 1 '(id) values))
(test-error "sort direction" (scan_order "schema" "tbl2" '() all '(id) '(desc) 0 1 '(id) values))
(test-error "no column \"w\"" (scan_order "schema" "tbl2" '() all (list (lambda (w) w)) '(true) 0 1 '(id) values))
(test-error "a pair of a key and a value" (scan "schema" "tbl2" '() all '(id) values (by-key +)))

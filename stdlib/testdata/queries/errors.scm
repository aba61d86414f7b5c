(define t (make-table '(k qty) '(("a" 1) ("b" 0))))
(define u (make-table '(id qty) '((1 2))))

(test-error "errors.scm:5:35: query: op 2 (sel), where the columns are k, qty, y: there is no column \"qyt\"; did you mean \"qty\"?"
            (query t (willbe y 1) (sel (> qyt 1))))
(test-error "op 2 (sort), where the columns are k, n: there is no column \"qty\"" (query t (tabu (k) (n (count))) (sort qty)))
(test-error "op 1 (sort), where the columns are k, qty: there is no column \"year\"" (query t (sort year)))
(test-error "there is no column \"day\"" (query t (sel (= (year day) 2024))))
(test-error "op 1 (tabu), where the columns are k, qty: there is no column \"s\"" (query t (tabu () (s (sum qty)) (d (* 2 (sum s))))))
(test-error "op 1 (sell), where the columns are k, qty: there is no such op; did you mean \"sel\"?" (query t (sell #t)))
(test-error "there is no such op; the ops are sel, willbe" (make-query t '((frobnicate))))
(test-error "op 1 (5)" (make-query t '(5)))
(test-error "op 1 (willbe), where the columns are k, qty: expected (willbe name expression), got (willbe y)" (query t (willbe y)))
(test-error "expected (link other (key ...)" (query t (link u (qty) left)))
(test-error "op 1 (link), where the columns are k, qty: cannot compare the key k, of type string, with id, of type int"
            (query t (link u ((k id)))))
(test-error "op 1 (join), where the columns are k, qty: the other side has no column \"k\", only id, qty" (query t (join u (k))))
(test-error "both sides have a column qty" (query t (join u ())))
(test-error "asof needs a key" (query t (link u () asof)))
(test-error "there is already a column qty; amend replaces one" (query t (willbe qty 1)))
(test-error "two columns would be named k" (query t (rename (qty k))))
(test-error "two columns would be named k" (query t (tabu (k) (k (count)))))
(test-error "expected a number of rows, got -1" (query t (limit -1)))
(test-error "expected a number of rows, got 1.5" (query t (edgeby () first 1.5)))
(test-error "expected a number of rows, got -1" (rows (query t (tabu () (y (first -1 qty))))))
(test-error "a condition must give a boolean or nil, but qty is of type int" (query t (sel qty)))
(test-error "boolean or nil" (rows (query t (sel (values qty)))))
(test-error "boolean or nil" (rows (query t (willbe y (g_sum () (values qty) qty)))))
(test-error "boolean or nil" (rows (query t (amend qty 1 (values qty)))))
(test-error "expected (sum x)" (query t (willbe y (sum qty qty))))
(test-error "there is no procedure frobnicate" (query t (willbe y (frobnicate qty))))
(test-error "t is not a procedure" (query t (willbe y (t qty))))
(test-error "(first 1 qty) may have fewer values than there are rows" (query t (willbe y (first 1 qty))))
(test-error "qty must be the same for all rows" (query t (willbe y (avgs qty qty))))
(test-error "cannot put a column of" (rows (query t (tabu () (y (- qty (first 1 qty)))))))
(test-error "expected a table, a query or a list of rows, got \"t\"" (query "t"))
(test-error "to compute ops, use make-query" (query t ,@'()))
(test-error "op 2 (select), where the columns are k, qty: there is no column \"z\"" (select (z) (from t) (where #t)))
(test-error "having sees qty only inside an aggregate" (select (k) (from t) (group-by k) (having (> qty 1))))
(test-error "op 1 (unpivot), where the columns are k, qty: expected the name of at least one column" (query t (unpivot)))
(test-error "there is no column to take the names from" (query t (colord) (transpose)))
(test-error "a condition must give a boolean or nil, but qty is of type int" (query t (willbe y (g_or (k) #t qty))))
(test-error "a condition must give a boolean or nil, but qty is of type int" (query t (sel (all qty))))
(test-error "work only inside a query" (g_cnt () #t))

;; An error while running names the op as it was written, wherever that has moved.
(test-error "op 3 (sel), where the columns are k, qty, y: division by zero"
            (rows (query t (willbe y 1) (sort k) (sel (> (/ 1 qty) 0)))))
(test-error "op 2 (willbe), where the columns are k, qty, y: division by zero"
            (rows (query t (willbe y 1) (willbe z (/ 1 qty)))))
(test-error "op 3 (link), where the columns are k, qty, y, z"
            (rows (query t (willbe y 1) (willbe z (values k)) (link u ((z id)) (suffix "_u")))))

;; A handler gets the program's own message as it was given.
(define (failing) (rows (query t (willbe y (error "mine" qty)))))
(test "mine" (guard (e (#t (error-object-message e))) (failing)))
(test-error "op 1 (willbe), where the columns are k, qty: mine" (failing))

;; A condition never raises ahead of its guard.
(test '(("a" 1)) (rows (query t (sel (> qty 0)) (sel (> (/ 1 qty) 0)))))
(test '(("a" 1)) (rows (query t (link u ((qty id)) include) (sel (> (/ 1 qty) 0)))))
(test '(("a" 1)) (rows (query t (sel (and qty (> qty 0) (> (/ 1 qty) 0))))))

;; Operands and names that are worked out are checked with their op.
(test-error "op 2 (link), where the columns are k, qty: expected a table, a query or a list of rows, got 5" (query t (sort k) (link 5 (k))))
(test-error "op 1 (merge), where the columns are k, qty: expected a table, a query or a list of rows, got \"u\"" (query t (merge "u")))
(test-error "op 1 (colord), where the columns are k, qty: the name of a column must be a symbol or a string" (query t (colord ,5)))
(test-error "op 1 (sel), where the columns are k, qty: expected (sel condition ...)" (make-query t '((sel . k))))
(test-error "op 1 (tabu), where the columns are k, qty: expected (tabu" (make-query t '((tabu (k . qty)))))

;; Ops after a crosstab keep their numbers, and a malformed one is refused before anything runs.
(define wide (query t (sel #t) (crosstab () k (sum qty))))
(test-error "op 3 (limit): expected (limit n [offset]), got (limit)" (query wide (limit)))
(test-error "op 4 (sell): there is no such op; did you mean \"sel\"?" (query wide (sort a) (sell #t)))
(test-error "op 3 (sort), where the columns are a, b: there is no column \"c\"" (rows (query wide (sort c))))
(test-error "op 3 (willbe), where the columns are a, b: division by zero" (rows (query wide (willbe y (/ a b)))))
(test-error "op 1 (willbe), where the columns are a, b: division by zero" (rows (query (materialize wide) (willbe y (/ a b)))))

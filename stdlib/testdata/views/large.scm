;; Views that span many shards, whose rows come in the middle, and whose reserves run out.

(create-table nil 'big '((id int key) (g int) (x int)))
(define big (table nil 'big))
(define (add! from n g) (insert nil big '(id g x) (map (lambda (id) (list id (or g (pick 3)) (pick 5000))) (iota n from))))
(add! 0 3000 #f)

(define sorted (query big (sort g)))
(define in-order (view-of 'in_order sorted))
(define queries
  (list (query big (sort (desc x)) (limit 5 2))
        (query big (tabu (x) (n (count))))
        (query big (sel (> x 1000)))
        (query in-order (sel (< x 2500)))
        (query big (sort (desc id)))))
(define views (map (lambda (q i) (view-of (concat "v" i) q)) queries (iota (length queries))))

(do ((i 0 (+ i 1))) ((= i 400))
  (add! (+ 3000 i) 1 (modulo i 2))
  (upsert nil big '(id x) (list (list (pick 3000) (pick 5000))))
  (when (= (modulo i 25) 0) (let ((bound (- 5000 (* i 10)))) (delete-rows! big 'x (lambda (x) (> x bound)))))
  (for-each row-count views)
  (when (= (modulo i 40) 39) (for-each check-view (cons in-order views) (cons sorted queries))))

(test '(1 1 1 1 1 1) (map passes (cons in-order views)))

;; Groups that keep coming at one spot push their neighbours to new ordinals.
(create-table nil 'near '((k int) (n int)))
(define near (query (table nil 'near) (tabu (k) (n (sum n))) (sel (not (= n 3)))))
(define near-view (view-of 'near_view near))
(insert nil 'near '(k n) '((0 1) (1000 1) (1001 1)))
(do ((i 1 (+ i 1))) ((= i 150))
  (insert nil 'near '(k n) `((,i 1) (,(+ 1000 (pick 2)) 1) (,(pick i) 1)))
  (check-view near-view near)
  (test (parameterize ((memo-enabled #f)) (rows (query near (sel (= k 1000))))) (rows (query near-view (sel (= k 1000))))))
(test 1 (passes near-view))

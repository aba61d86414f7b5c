;; Runs ops as they are written, one after another and eagerly, on lists. It shares
;; nothing with the query language, and is as plain as it can be.
;;
;; A relation is (names . rows).

(define (naive source ops)
  (fold naive-op (cons (map string->symbol (columns source)) (rows source)) ops))

(define (naive-source form)
  (if (pair? form) (naive (eval (cadr form)) (cddr form)) (naive (eval form) '())))

(define (place name names) (list-index (lambda (other) (eq? other name)) names))
(define (cell name names row) (and (place name names) (list-ref row (place name names))))
(define (present values) (remove nil? values))
(define (true? x) (eq? x #t))

;;; Order and groups

;; Keys are lists of values. nil is last in both directions.
(define (before? a b descending)
  (cond ((null? a) #f)
        ((equal? (car a) (car b)) (before? (cdr a) (cdr b) (cdr descending)))
        ((nil? (car a)) #f)
        ((nil? (car b)) #t)
        (else (if (car descending) (> (car a) (car b)) (< (car a) (car b))))))

(define (key-rows keys names rows)
  (if (null? keys) (map (lambda (row) '()) rows) (apply zip (map (lambda (key) (each-row key names rows)) keys))))

(define (sorted-rows keys names rows)
  (define (desc? key) (and (pair? key) (eq? (car key) 'desc)))
  (map cdr (sort (map cons (key-rows (map (lambda (key) (if (desc? key) (cadr key) key)) keys) names rows) rows)
                 (lambda (a b) (before? (car a) (car b) (map desc? keys))))))

;; A list of (key row ...), sorted by key.
(define (groups keys names rows)
  (let ((found (make-hash-table)))
    (for-each (lambda (key row) (hash-table-update!/default found key (lambda (rows) (cons row rows)) '()))
              (key-rows keys names rows) rows)
    (sort (map (lambda (group) (cons (car group) (reverse (cdr group)))) (hash-table->alist found))
          (lambda (a b) (before? (car a) (car b) (map not keys))))))

;; Calls f on the rows of each group, and gives each row what the result, a list of (row . value), has for it.
(define (by-groups keys names rows otherwise f)
  (let* ((rows (map list-copy rows))
         (results (append-map (lambda (group) (f (cdr group))) (groups keys names rows))))
    (map (lambda (row) (cond ((assq row results) => cdr) (else otherwise))) rows)))

(define (rows-where condition names rows)
  (append-map (lambda (row holds) (if holds (list row) '())) rows (each-row condition names rows)))

;;; Functions

(define (numbers xs) (map (lambda (x) (case x ((#t) 1) ((#f) 0) (else x))) (present xs)))
(define (total xs) (apply + (numbers xs)))
(define (mean xs) (if (null? (present xs)) nil (/ (inexact (total xs)) (length (present xs)))))
(define (unless-empty f) (lambda (xs) (if (null? (present xs)) nil (f (present xs)))))
(define (extreme f) (unless-empty (lambda (xs) (reduce f nil xs))))
(define (product xs) (apply * (present xs)))

(define (interpolated p xs)
  (let* ((xs (sort xs <)) (at (* p (- (length xs) 1))) (low (list-ref xs (exact (floor at)))))
    (+ low (* (- at (floor at)) (- (list-ref xs (exact (ceiling at))) low)))))

(define (covariance xs ys)
  (let ((mx (mean xs)) (my (mean ys)))
    (if (< (length xs) 2) nil (/ (total (map (lambda (x y) (* (- x mx) (- y my))) xs ys)) (- (length xs) 1)))))

(define (on-pairs f) (lambda (xs ys) (let ((pairs (remove (lambda (pair) (any nil? pair)) (zip xs ys)))) (f (map car pairs) (map cadr pairs)))))
(define (over-nonzero a b) (if (and b (not (zero? b))) (/ a b) nil))

(define aggregates
  `((count . ,(lambda (xs) (length (present xs)))) (sum . ,total) (avg . ,mean) (prod . ,product)
    (min . ,(extreme min)) (max . ,(extreme max)) (first . ,(unless-empty first)) (last . ,(unless-empty last))
    (any . ,(lambda (xs) (any true? xs))) (all . ,(lambda (xs) (every true? (present xs))))
    (count-distinct . ,(lambda (xs) (length (delete-duplicates (present xs)))))
    (median . ,(unless-empty (lambda (xs) (interpolated 0.5 xs))))
    (variance . ,(unless-empty (lambda (xs) (covariance xs xs))))
    (stddev . ,(unless-empty (lambda (xs) (sqrt (covariance xs xs)))))
    (corr . ,(on-pairs (lambda (xs ys) (over-nonzero (covariance xs ys) (sqrt (* (covariance xs xs) (covariance ys ys)))))))
    (wavg . ,(on-pairs (lambda (ws xs) (over-nonzero (inexact (total (map * ws xs))) (total ws)))))))

(define running `((sums . ,total) (prds . ,product) (avgs . ,mean) (mins . ,(extreme min)) (maxs . ,(extreme max))
                  (fills . ,(unless-empty last))))

(define (shifted n xs)
  (let ((all (list->vector xs)))
    (list-tabulate (length xs) (lambda (i) (if (< -1 (+ i n) (vector-length all)) (vector-ref all (+ i n)) nil)))))

(define (ranks less? xs) (map (lambda (x) (if (nil? x) nil (+ 1 (count (lambda (y) (less? y x)) xs)))) xs))

;; Applies f to the values up to each row i, of the rows j for which (inside? i j).
(define (windows f inside? xs)
  (list-tabulate (length xs) (lambda (i) (f (append-map (lambda (x j) (if (inside? i j) (list x) '())) xs (iota (+ i 1)))))))

;;; Expressions. A value is (single . x) or (many x ...).

(define (single x) (cons 'single x))
(define (many xs) (cons 'many xs))
(define (spread value n) (if (eq? (car value) 'single) (make-list n (cdr value)) (cdr value)))
(define (each-row e names rows) (spread (value-of e names rows) (length rows)))

(define (value-of e names rows)
  (define (of e) (each-row e names rows))
  (define (at-most n xs) (min n (length xs)))
  (define (whole-group g s x aggregate)
    (many (by-groups g names rows nil
                     (lambda (rows) (let ((v (aggregate (each-row x names (rows-where s names rows))))) (map (lambda (row) (cons row v)) rows))))))
  (define (selected g s o otherwise f)
    (many (by-groups g names rows otherwise
                     (lambda (rows) (let ((rows (sorted-rows o names (rows-where s names rows)))) (map cons rows (f rows)))))))
  (match e
    ((? symbol?) (if (memq e names) (many (map (lambda (row) (cell e names row)) rows)) (single (eval e))))
    ((not (? pair?)) (single e))
    (((or 'count 'n_)) (single (length rows)))
    (('i_ . base) (many (iota (length rows) (if (null? base) 1 (car base)))))
    (('first n x) (let ((xs (of x))) (many (take xs (at-most n xs)))))
    (('last n x) (let ((xs (of x))) (many (take-right xs (at-most n xs)))))
    (('drop n x) (let ((xs (of x))) (many (drop xs (at-most n xs)))))
    (('index x) (let ((xs (of x))) (many (filter-map (lambda (holds i) (and holds i)) xs (iota (length xs))))))
    (('quantile p x) (single ((unless-empty (lambda (xs) (interpolated p xs))) (of x))))
    (('fold f neutral x) (single (fold-left (eval f) neutral (present (of x)))))
    (((or 'min 'max) _ _) (row-wise e names rows))
    (((? (lambda (name) (assq name aggregates)) name) . xs) (single (apply (cdr (assq name aggregates)) (map of xs))))
    (((? (lambda (name) (assq name running)) name) . operands)
     (let ((f (cdr (assq name running))))
       (many (match operands
               ((x) (windows f (lambda (i j) #t) (of x)))
               ((n x) (windows f (lambda (i j) (> j (- i n))) (of x)))
               ((span x t) (let ((ts (list->vector (of t))) (span (eval span)))
                             (windows f (lambda (i j) (> (vector-ref ts j) (- (vector-ref ts i) span))) (of x))))))))
    (('prev x) (many (shifted -1 (of x))))
    (('next x) (many (shifted 1 (of x))))
    (('deltas x) (many (map - (of x) (shifted -1 (of x)))))
    (('ratios x) (many (map / (of x) (shifted -1 (of x)))))
    (('reverse x) (many (reverse (of x))))
    (('rank x) (many (ranks < (of x))))
    (('tile n x) (let ((size (length (present (of x))))) (many (map (lambda (rank) (if rank (+ 1 (quotient (* (- rank 1) n) size)) nil)) (ranks < (of x))))))
    (('each f x) (many (map (lambda (xs) (cdr (value-of (list f 'item) '(item) (map list xs)))) (of x))))
    (('over g x) (selected g #t '() nil (lambda (rows) (each-row x names rows))))
    (('g_cnt g s) (whole-group g s 1 length))
    (('g_first1 g s o) (selected g s o #f (lambda (rows) (map (lambda (row) (eq? row (first rows))) rows))))
    (('g_last1 g s o) (selected g s o #f (lambda (rows) (map (lambda (row) (eq? row (last rows))) rows))))
    (('g_cumsum g s o x) (selected g s o nil (lambda (rows) (each-row `(sums ,x) names rows))))
    (('g_rank g s o x) (selected g s o nil (lambda (rows) (ranks > (each-row x names rows)))))
    (('g_rshift g s o x n) (selected g s o nil (lambda (rows) (shifted n (each-row x names rows)))))
    (((? (lambda (name) (assq name group-aggregates)) name) g s x)
     (whole-group g s x (cdr (assq (cadr (assq name group-aggregates)) aggregates))))
    (_ (row-wise e names rows))))

(define group-aggregates '((g_sum sum) (g_avg avg) (g_hi max) (g_lo min) (g_or any) (g_and all) (g_ucnt count-distinct) (g_median median)))

;; Every operand is evaluated, so a guard has to be an op of its own.
(define (row-wise e names rows)
  (let ((f (case (car e)
             ((if) (lambda (test a b) (if test a b)))
             ((and) (lambda (a b) (and a b)))
             ((or) (lambda (a b) (or a b)))
             (else (eval (car e)))))
        (operands (map (lambda (x) (value-of x names rows)) (cdr e))))
    (match (assq 'many operands)
      (#f (single (apply f (map cdr operands))))
      ((_ . xs) (many (apply map f (map (lambda (operand) (spread operand (length xs))) operands)))))))

;;; Ops

(define (naive-op op relation)
  (define names (car relation))
  (define rows (cdr relation))
  (define (of e) (each-row e names rows))
  (define (with-rows rows) (cons names rows))
  (define (picked wanted row) (map (lambda (name) (cell name names row)) wanted))
  (define (named x) (if (pair? x) x (list x x)))
  (match op
    (('sel . conditions)
     (with-rows (filter-map (lambda (row holds) (and (every true? holds) row)) rows (key-rows conditions names rows))))
    (('willbe name e) (cons (append names (list name)) (map (lambda (row x) (append row (list x))) rows (of e))))
    (('amend name e condition) (naive-op `(amend ,name (if ,condition ,e ,name)) relation))
    (('amend name e) (with-rows (map (lambda (row x) (map (lambda (other old) (if (eq? other name) x old)) names row)) rows (of e))))
    (((or 'link 'join) . _) (naive-link op names rows))
    (('merge other)
     (let* ((other (naive-source other)) (all (append names (lset-difference eq? (car other) names))))
       (define (widened relation)
         (map (lambda (row) (map (lambda (name) (if (memq name (car relation)) (cell name (car relation) row) nil)) all)) (cdr relation)))
       (cons all (append (widened relation) (widened other)))))
    (('tabu breaks . results)
     (cons (map car (append (map named breaks) results))
           (map (lambda (group) (append (car group) (map (lambda (result) (cdr (value-of (cadr result) names (cdr group)))) results)))
                (if (null? breaks) (list (cons '() rows)) (groups (map cadr (map named breaks)) names rows)))))
    (('sort . keys) (with-rows (sorted-rows keys names rows)))
    (('limit n offset) (let ((rest (drop rows (min offset (length rows))))) (with-rows (take rest (min n (length rest))))))
    (('edgeby keys side n)
     (with-rows (rows-where `(over ,keys (,(if (< n 0) '> '<=) ,(if (eq? side 'first) '(i_) '(reverse (i_))) ,(abs n))) names rows)))
    (('at e) (with-rows (map (lambda (i) (list-ref rows i)) (of e))))
    (('colord . wanted) (cons wanted (map (lambda (row) (picked wanted row)) rows)))
    (('rename . pairs) (cons (map (lambda (name) (cadr (or (assq name pairs) (named name)))) names) rows))
    (('distinct) (with-rows (delete-duplicates rows)))
    (('flatten)
     (with-rows (append-map (lambda (row)
                              (let ((n (length (find list? row))))
                                (apply zip (map (lambda (x) (if (list? x) x (make-list n x))) row))))
                            rows)))
    (('unpivot . turned)
     (let ((kept (lset-difference eq? names turned)))
       (cons (append kept '(name value))
             (append-map (lambda (row) (map (lambda (name) `(,@(picked kept row) ,(symbol->string name) ,(cell name names row))) turned))
                         rows))))))

(define (naive-link op names rows)
  (match-let* (((head source keys . options) op)
               ((their-names . their-rows) (naive-source source))
               (kind (or (find symbol? options) (if (eq? head 'link) 'plain 'inner)))
               (added (if (memq kind '(include exclude)) '() (lset-difference eq? their-names (map cadr keys)))))
    (define (matches? row theirs)
      (every (lambda (key) ((if (and (eq? kind 'asof) (eq? key (last keys))) >= =) (cell (car key) names row) (cell (cadr key) their-names theirs)))
             keys))
    (define (beside row theirs) (append row (map (lambda (name) (if theirs (cell name their-names theirs) nil)) added)))
    (define (results row)
      (let ((found (filter (lambda (theirs) (matches? row theirs)) their-rows)))
        (cond ((null? found) (if (memq kind '(select include inner)) '() (list (beside row #f))))
              ((eq? kind 'exclude) '())
              ((eq? kind 'asof) (list (beside row (last (sorted-rows (cdr (last keys)) their-names found)))))
              (else (map (lambda (theirs) (beside row theirs)) (if (eq? head 'link) (take found 1) found))))))
    (define (only-theirs theirs)
      (and (not (any (lambda (row) (matches? row theirs)) rows))
           (beside (map (lambda (name) (if (assq name keys) (cell (cadr (assq name keys)) their-names theirs) nil)) names) theirs)))
    (cons (append names (map (lambda (name) (if (memq name names) (string->symbol (concat name (cadr (find pair? options)))) name)) added))
          (append (append-map results rows) (if (eq? kind 'full) (filter-map only-theirs their-rows) '())))))

;;; Comparing

(define (close? a b)
  (cond ((and (pair? a) (pair? b)) (and (= (length a) (length b)) (every close? a b)))
        ((and (number? a) (number? b)) (<= (abs (- a b)) (* 1e-7 (+ 1 (abs a)))))
        (else (equal? a b))))

;; Gives #f if q is what its form gives naively, however it is consumed, and otherwise both results.
(define (difference q form)
  (let* ((want (naive-source form))
         (got (cons (map string->symbol (columns q)) (rows q))))
    (cond ((not (close? want got)) (format "want ~s\n got ~s" want got))
          ((not (= (row-count q) (length (cdr want)))) (format "row-count gives ~a, not ~a" (row-count q) (length (cdr want))))
          ((not (close? (map last (cdr want)) (column q (last (car want)))))
           (format "want the last column of ~s\n got ~s" want (column q (last (car want)))))
          (else #f))))

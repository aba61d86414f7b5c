;; Rules that drop, shorten and move sorts. All of them rest on sorts being stable.
(define-library (memlisp query sorting)
  (export dropping-rules moving-rules)
  (import (memlisp query expressions) (memlisp query types) (memlisp query ops) (memlisp query swap)
          (memlisp query places) (memlisp query rules) (memlisp query links))
  (begin
    (define (sorting keys) (if (null? keys) '() (list (cons 'sort keys))))

    (define (plain-keys? keys) (every plain? keys))

    (define (alike? a b) (same? (key-expression a) (key-expression b)))

    (define dropping-rules
      (list
       (rule (drop-unobserved-sort here later) (('sort . keys))
         (and (not (order-observed? (and (plain-keys? keys) keys) later)) '()))

       (rule (drop-constant-sort-key here later) (('sort . keys))
         (sorting (remove (lambda (key)
                            (let ((e (key-expression key))) (or (constant? e) (and (column? e) (fixed? e here)))))
                          (delete-duplicates keys alike?))))

       ;; Rows that tie in the first keys stay in the order that they came in.
       (rule (drop-sort-in-order here later) (('sort . keys))
         (and (plain-keys? keys)
              (let shorten ((kept '()) (rest keys))
                (if (ordered-by? rest here) (sorting (reverse kept)) (shorten (cons (car rest) kept) (cdr rest))))))

       (rule merge-sorts (('sort . a) ('sort . b))
         (and (mergeable? a b) (plain-keys? b) `((sort ,@b ,@a))))

       ;; A tabu sorts its groups itself, and within a group a break has one value.
       (rule sort-after-grouping (('sort . keys) (and op ('tabu breaks . _)))
         (and (plain-keys? (map cadr breaks))
              `(,@(sorting (remove (lambda (key) (any (lambda (break) (alike? key (cadr break))) breaks)) keys)) ,op)))))

    (define moving-rules
      (list
       ;; The edge of a sorted group is among its rows with the extreme key, so only the edges are sorted.
       (rule (sort-after-edgeby here later) ((and sort ('sort key)) (and edge ('edgeby by side n)))
         (let ((e (key-expression key)))
           (and (constant? n) (%ask eqv? n 1) (every plain? by)
                (never-nil? e here) (exact-type? (type-of e (place-columns here)))
                (or (pair? by) (eq? side 'last))
                (let ((extreme (if (eq? (descending? key) (eq? side 'first)) 'max 'min)))
                  `((sel (= ,e (over ,by (,extreme ,e)))) ,edge ,sort)))))

       (rule (sort-after-link here later) ((and sort ('sort . _)) (and op ('link _ _ (or 'select 'include 'exclude))))
         (and (can-precede? op sort (place-columns here)) (list op sort)))

       ;; A join keeps our order, and one that drops no row can only add some.
       (rule (sort-before-join here later) ((and op ('join _ _ kind)) (and sort ('sort . _)))
         (and (or (eq? kind 'left) (prefiltered? op here))
              (not (and (pair? later) (eq? (caar later) 'limit)))
              (can-precede? sort op (place-columns here))
              (list sort op)))))))

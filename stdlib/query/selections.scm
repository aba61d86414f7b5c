;; Rules that test conditions as early as they can be tested.
(define-library (memlisp query selections)
  (export selection-rules)
  (import (memlisp query expressions) (memlisp query types) (memlisp query ops)
          (memlisp query swap) (memlisp query places) (memlisp query rules) (memlisp query links))
  (begin
    (define (selection conditions) (if (null? conditions) '() (list (cons 'sel conditions))))

    ;; Calls (replace moved ops) with what move makes of the conditions that can leave a
    ;; sel, and with the ops for those that stay. One that can raise passes no other.
    (define (moving conditions columns move replace)
      (and (every plain? conditions)
           (let loop ((conditions conditions) (moved '()) (kept '()))
             (cond ((null? conditions) (and (pair? moved) (replace (reverse moved) (selection (reverse kept)))))
                   ((and (or (null? kept) (not (condition-can-raise? (car conditions) columns))) (move (car conditions)))
                    => (lambda (ops) (loop (cdr conditions) (cons (car ops) moved) kept)))
                   (else (loop (cdr conditions) moved (cons (car conditions) kept)))))))

    (define (moving-beneath op conditions here move)
      (moving conditions (columns-after op (place-columns here)) move
              (lambda (moved kept) `((sel ,@moved) ,op ,@kept))))

    (define (reads-only? names e) (lset<= eq? (columns-of e) names))

    (define (size e) (fold + 1 (map size (parts e))))

    (define selection-rules
      (list
       (rule (split-conditions here later) (('sel . conditions))
         (and (every plain? conditions)
              (selection (append-map (lambda (e) (conjuncts e (place-columns here))) conditions))))

       (rule merge-selections (('sel . a) ('sel . b))
         (and (mergeable? a b) (every plain? a) (every plain? b) `((sel ,@a ,@b))))

       (rule (push-selection here later) (op ('sel . conditions))
         (and (not (eq? (car op) 'sel))
              (moving-beneath op conditions here
                              (lambda (e) (and (can-precede? (list 'sel e) op (place-columns here)) (list e))))))

       ;; A condition on stored columns can skip shards, so cheap arithmetic is done twice.
       (rule (push-selection-through-willbe here later) ((and op ((or 'willbe 'amend) name value)) ('sel . conditions))
         (and (not (can-raise? value (place-columns here)))
              (moving-beneath op conditions here
                              (lambda (e)
                                (let ((inlined (substitute `((,name ,value)) e)))
                                  (and (not (can-raise? e (columns-after op (place-columns here)))) (< (size inlined) 40) (list inlined)))))))

       (rule (push-selection-through-rename here later) ((and op ('rename . pairs)) ('sel . conditions))
         (moving-beneath op conditions here (lambda (e) (list (substitute (map reverse pairs) e)))))

       ;; A condition on the breaks keeps or drops whole groups.
       (rule (push-selection-through-tabu here later) ((and op ('tabu breaks . _)) ('sel . conditions))
         (let ((exact (filter (lambda (break) (exact-type? (type-of (cadr break) (place-columns here)))) breaks)))
           (and (pair? exact) (every plain? (map cadr breaks))
                (moving-beneath op conditions here (lambda (e) (and (reads-only? (map car exact) e) (list (substitute exact e))))))))

       (rule (push-selection-through-merge here later) ((and op ('merge other)) ('sel . conditions))
         (let* ((theirs (source-columns other))
                (alike (filter (lambda (name) (and (assq name theirs) (eq? (type-of name theirs) (type-of name (place-columns here)))
                                                   (not (memq (type-of name theirs) '(any number)))))
                               (map car (place-columns here)))))
           (moving conditions (columns-after op (place-columns here))
                   (lambda (e) (and (reads-only? alike e) (list e)))
                   (lambda (moved kept) `((sel ,@moved) (merge ,(extend-source other (cons 'sel moved))) ,@kept)))))

       ;; A link takes the first match, so its other side is filtered only if there is no second.
       (rule (push-selection-into-other-side here later) ((and op (head other keys kind)) ('sel . conditions))
         (and (case (link-kind op) ((inner left) #t) ((select plain) (one-match? op here)) (else #f))
              (let ((theirs (map car (link-additions op (place-columns here)))) (columns (source-columns other)))
                (moving conditions columns
                        (lambda (e)
                          (and (reads-only? theirs e) (not (condition-can-raise? e columns))
                               (or (memq kind '(inner select)) (rejects-nil? e theirs))
                               (list e)))
                        (lambda (moved kept)
                          `((,head ,(extend-source other (cons 'sel moved)) ,keys ,(if (eq? head 'join) 'inner 'select)) ,@kept))))))))))

;; Rules that drop the columns, and the work for them, that nothing reads.
(define-library (memlisp query pruning)
  (export pruning-rules)
  (import (memlisp query expressions) (memlisp query ops) (memlisp query places) (memlisp query rules))
  (begin
    (define (read-of names later) (filter (lambda (name) (read-later? name later)) names))

    (define (narrowed source names)
      (if (= (length names) (length (source-columns source))) source (extend-source source (cons 'colord names))))

    (define pruning-rules
      (list
       (rule (prune-column here later) (((or 'willbe 'amend) name _))
         (and (not (read-later? name later)) '()))

       (rule (prune-colord here later) (('colord . names))
         `((colord ,@(read-of names later))))

       (rule merge-colords (('colord . _) (and op ('colord . _)))
         (list op))

       (rule (prune-rename here later) (('rename . pairs))
         (let ((pairs (filter (lambda (pair) (pair? (read-of pair later))) pairs)))
           (if (null? pairs) '() `((rename ,@pairs)))))

       (rule (prune-aggregates here later) (('tabu breaks . results))
         `((tabu ,breaks ,@(filter (lambda (result) (read-later? (car result) later)) results))))

       (rule (prune-link here later) ((and op ((and head (or 'link 'join)) other keys kind)))
         (let ((needed (read-of (map car (link-additions op (place-columns here))) later)))
           (cond ((and (null? needed) (memq kind '(plain asof))) '())
                 ((and (null? needed) (eq? kind 'select)) `((link ,other ,keys include)))
                 ;; Of a table, only the columns in use are read anyway.
                 ((pair? other) `((,head ,(narrowed other (append (delete-duplicates (map cadr keys)) needed)) ,keys ,kind)))
                 (else #f))))

       (rule (prune-merge here later) (('merge other))
         (let* ((ours (map car (place-columns here))) (needed (read-of ours later)))
           `(,@(if (equal? needed ours) '() `((colord ,@needed)))
             (merge ,(narrowed other (read-of (map car (source-columns other)) later))))))))))

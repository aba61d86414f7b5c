;; What the tests of views share.

(define (alike? a b)
  (cond ((pair? a) (and (pair? b) (alike? (car a) (car b)) (alike? (cdr a) (cdr b))))
        ((and (number? a) (number? b) (inexact? a) (inexact? b))
         (or (= a b) (and (nan? a) (nan? b)) (< (abs (- a b)) (* 1e-9 (max 1 (abs a))))))
        ((string? a) (equal? a b))
        (else (eqv? a b))))

(define (check-view view q)
  (unless (and (equal? (columns view) (columns q)) (alike? (rows view) (parameterize ((memo-enabled #f)) (rows q))))
    (error (format "~s\nthe view has  ~s\nthe query has ~s" (query-ops q) (rows view) (rows q)))))

(define (explained x) (with-output-to-string (lambda () (explain x))))

(define (updates view) (third (%view view)))
(define (passes view) (fourth (%view view)))

(define (view-of name q) (create-view nil name q) (table nil name))

(define (change-rows! t key wanted? changes)
  (scan nil t (list key) wanted? '($update) (lambda ($update) (if changes ($update changes) ($update)))))

(define (delete-rows! t key wanted?) (change-rows! t key wanted? #f))

;; The rule engine. A rule has a name, a pattern for each of a few neighbouring ops,
;; and a body that gives the ops to run in their place, or #f to leave them:
;;
;;   (rule merge-sorts (`(sort ,@a) `(sort ,@b))
;;     `((sort ,@b ,@a)))
;;
;; With (name here later) for the name, `here` is the place before those ops and `later`
;; the list of the ops after them. No rule is offered an op that has effects.
(define-library (memlisp query rules)
  (export rule rewrite mergeable? add-rule! drop-rule! added-rules any-added-rules?)
  (import (memlisp query expressions) (memlisp query ops) (memlisp query places)
          (memlisp query reading) (memlisp query resolve))
  (begin
    (define-syntax rule
      (syntax-rules ()
        ((_ (name here later) (pattern ...) body ...)
         (make-rule 'name (length '(pattern ...))
                    (lambda (ops here later) (match ops ((pattern ...) body ...) (_ #f)))))
        ((_ name patterns body ...) (rule (name here later) patterns body ...))))

    (define (make-rule name width procedure) (vector name width procedure))
    (define (rule-name rule) (vector-ref rule 0))
    (define (rule-width rule) (vector-ref rule 1))
    (define (rule-procedure rule) (vector-ref rule 2))

    (define added '())

    (define (added-rules) added)

    (define (any-added-rules?) (pair? added))

    (define (drop-rule! name) (set! added (remove (lambda (rule) (eq? (rule-name rule) name)) added)))

    ;; What an added rule gives may be written as in make-query, and is checked as that is.
    (define (add-rule! rule)
      (define (checked ops here later)
        (let ((new ((rule-procedure rule) ops here later)))
          (and (list? new)
               (guard (problem ((error-object? problem)
                                (error (rule-name rule) (concat "the rule gives wrong ops: " (error-object-message problem)))))
                 (let ((new (resolve-ops-on (place-columns here) (read-ops (map with-table new)) '())))
                   (resolve-ops-on (place-columns here) (append new later) '())
                   new)))))
      (drop-rule! (rule-name rule))
      (set! added (append added (list (make-rule (rule-name rule) (rule-width rule) checked)))))

    ;; Gives (old new later) if the rule changes the first of these ops.
    (define (try rule ops here)
      (let split ((n (rule-width rule)) (later ops))
        (cond ((> n 0) (and (pair? later) (split (- n 1) (cdr later))))
              (else (let* ((old (take ops (rule-width rule))) (new ((rule-procedure rule) old here later)))
                      (and new (not (any op-effect old)) (not (same? old new)) (list old new later)))))))

    ;; Each op may be moved past all the others, so a long query is rewritten a stretch at a time.
    (define stretch 24)

    ;; An op that grew without bound would be looked through again for each of its operands.
    (define (mergeable? operands others) (<= (+ (length operands) (length others)) 16))

    ;; Applies the rules until none fires. Report is #f, or takes the name of each rule
    ;; that does, with the old ops and the new.
    (define (rewrite rules base ops report)
      (let loop ((here (start-of base)) (ops ops))
        (if (null? ops)
            (ops-before here)
            (let ((left (if (> (length ops) (* 2 stretch)) (- (length ops) stretch) 0)))
              (call-with-values (lambda () (rewrite-stretch rules here ops left report)) loop)))))

    ;; Rewrites from start until so many ops are left. Gives the place there, and those ops.
    (define (rewrite-stretch rules start ops left report)
      (define (since-start here ops) (if (eq? here start) ops (since-start (place-earlier here) (cons (place-op here) ops))))
      (define most (+ 1000 (* 10 (square (- (length ops) left)))))
      (let loop ((here start) (ops ops) (fired 0) (fired-before 0))
        (cond ((> (length ops) left)
               (let find-rule ((candidates rules))
                 (cond ((null? candidates) (loop (place-after (car ops) here) (cdr ops) fired fired-before))
                       ((try (car candidates) ops here)
                        => (lambda (change)
                             (when (> fired most) (error (rule-name (car candidates)) "the rules rewrite this query without end"))
                             (when report (report (rule-name (car candidates)) (first change) (second change)))
                             ;; The new ops may make a match with the one before them.
                             (let ((ops (append (second change) (third change))))
                               (if (eq? here start)
                                   (loop here ops (+ fired 1) fired-before)
                                   (loop (place-earlier here) (cons (place-op here) ops) (+ fired 1) fired-before)))))
                       (else (find-rule (cdr candidates))))))
              ((= fired fired-before) (values here ops))
              (else (loop start (since-start here ops) fired fired)))))))

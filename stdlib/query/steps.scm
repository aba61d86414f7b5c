;; A program under construction: the steps that Go will run, and the slots that hold
;; their tables, procedures and constants. Steps name their columns %c1, %c2 and so on,
;; each defined once, so those names can stand in expressions too.
(define-library (memlisp query steps)
  (export make-program finish-program emit! change-rows! nested-steps
          new-column use! slot! procedure-slot! remembered compute!)
  (import (memlisp query expressions) (memlisp query effects))
  (begin
    (define-record-type program
      (new-program steps slots slot-count column-count used known)
      program?
      (steps steps set-steps!)
      (slots slots set-slots!)
      (slot-count slot-count set-slot-count!)
      (column-count column-count set-column-count!)
      (used used)
      (known known set-known!)) ; what has been computed for the present rows

    (define (make-program) (new-program '() '() 0 0 (make-hash-table) '()))

    (define (emit! p step) (set-steps! p (cons step (steps p))))

    (define (change-rows! p step)
      (set-known! p '())
      (emit! p step))

    ;; The steps that build emits, which are left out of p's own, paired with its result.
    (define (nested-steps p build)
      (let ((outer-steps (steps p)) (outer-known (known p)))
        (set-steps! p '())
        (set-known! p '())
        (let* ((result (build)) (inner (reverse (steps p))))
          (set-steps! p outer-steps)
          (set-known! p outer-known)
          (cons inner result))))

    (define (new-column p)
      (set-column-count! p (+ (column-count p) 1))
      (string->symbol (concat "%c" (column-count p))))

    (define (use! p column)
      (hash-table-set! (used p) column #t)
      column)

    (define (slot! p e)
      (set-slots! p (cons e (slots p)))
      (set-slot-count! p (+ (slot-count p) 1))
      (- (slot-count p) 1))

    ;; Gives (slot inputs) for a procedure that evaluates e for one row.
    (define (procedure-slot! p e)
      (let ((inputs (columns-of e)))
        (list (slot! p `(lambda ,inputs ,e)) inputs)))

    ;; The column for description. If it is new, (define! column) emits its step.
    (define (remembered p description define!)
      (cond ((assoc description (known p) same?) => cdr)
            (else (let ((column (new-column p)))
                    (define! column)
                    (set-known! p (alist-cons description column (known p)))
                    column))))

    ;; The column that holds e, an expression of one row.
    (define (compute! p e)
      (cond ((symbol? e) e)
            ((effect-of e)
             (let ((column (new-column p)))
               (emit! p `(effect ,column ,@(procedure-slot! p e)))
               column))
            (else (remembered p e (lambda (column) (emit! p `(compute ,column ,@(procedure-slot! p e))))))))

    ;; Gives the program as Go takes it, paired with a procedure from the values of
    ;; the placeholders to the slots.
    (define (finish-program p)
      (cons (%query-program (numbered (without-unused p (reverse (steps p)))))
            (%eval-standard (slots-code (reverse (slots p))))))

    (define (without-unused p steps)
      (define (used? column) (hash-table-exists? (used p) column))
      (map (lambda (step)
             (case (car step)
               ((from) `(from ,(cadr step) ,@(filter (lambda (entry) (used? (car entry))) (cddr step))))
               ((link join) (list (first step) (second step) (without-unused p (third step)) (fourth step) (filter used? (fifth step))))
               ((merge) `(merge ,(without-unused p (cadr step)) ,@(cddr step)))
               (else step)))
           steps))

    (define (numbered x)
      (cond ((pair? x) (map numbered x))
            ((and (symbol? x) (string-prefix? "%c" (symbol->string x))) (string->number (string-copy (symbol->string x) 2)))
            (else x)))

    (define (slots-code slots)
      (define bindings '())
      (define (code e)
        (cond ((%placeholder-index e)
               => (lambda (i)
                    (let ((name (string->symbol (concat "%p" i))))
                      (unless (assq name bindings) (set! bindings (cons `(,name (vector-ref %values ,i)) bindings)))
                      name)))
              (else (map-parts code e))))
      (let ((codes (map code slots)))
        `(lambda (%values) (let ,bindings (vector ,@codes)))))))

;; The way of a query from its ops to a program:
;;
;;   resolve, when the form is evaluated
;;   and on each run: use stored results, optimize, lower
;;
;; Resolving, optimizing and lowering work on the query's shape, and are done once
;; for all queries that differ only in their constants.
(define-library (memlisp query plan)
  (export build-query resolved-query query-ops as-source settle use-stored)
  (import (memlisp query expressions) (memlisp query ops) (memlisp query names) (memlisp query resolve)
          (only (memlisp query rules) any-added-rules?) (memlisp query optimize) (memlisp query lower))
  (begin
    (define (resolved-query base ops) (%query base ops plan))

    (define (query-ops q)
      (if (query? q) (%query-spec q) (error 'query-ops "expected a query, got" q)))

    (define (as-source x)
      (cond ((query? x) (make-source (query-base x) (%query-spec x)))
            ((table? x) x)
            ((null? x) (make-source (materialize x) '((colord)))) ; a table must have a column
            ((list? x) (materialize x))
            (else (error 'query "expected a table, a query or a list of rows, got" x))))

    ;; Forms are the ops as they were written.
    (define (build-query from ops forms)
      (let* ((source (as-source from))
             (base (source-base source))
             (shaped (%by-shape (cons* 'resolve base (append (source-ops source) ops))
                                (lambda (shape) (resolve-ops (cadr shape) (cddr shape) forms)))))
        (resolved-query base (%fill (car shaped) (cdr shaped)))))

    ;; Runs whatever must run before the columns of every op are known. Gives (base . ops).
    (define (settle base ops)
      (define (run base ops) (materialize (resolved-query base ops)))
      (let ((rest (find-tail dynamic? ops)))
        (if (or (not rest) (and (null? (cdr rest)) (not (operand? (car rest)))))
            (cons base ops)
            (let ((before (drop-right ops (length rest))) (op (car rest)))
              (if (operand? op)
                  (let ((other (run (source-base (cadr op)) (source-ops (cadr op)))))
                    (settle base (resolve-ops base `(,@before (,(car op) ,other ,@(cddr op)) ,@(cdr rest)) '())))
                  (let ((table (run base (append before (list op)))))
                    (settle table (resolve-ops table (cdr rest) '()))))))))

    ;; Rewrites a query onto stored results, and gives (base . ops). Report is #f, or
    ;; takes a line for explain.
    (define (use-stored base ops report)
      (if (%memo-applies? base ops) (use-entries base ops report) (cons base ops)))

    ;; The matcher is loaded when this is first called.
    (define (use-entries base ops report) (%use-stored base ops report))

    ;; Gives (program . slots). Wanted is #t, or the names of the columns that will be read.
    (define (plan q wanted)
      (let* ((settled (settle (query-base q) (%query-spec q)))
             (source (use-stored (car settled) (cdr settled) #f))
             (wanted (or (eq? wanted #t) (map %column-name wanted)))
             ;; An added rule may look at anything, so its work is never reused.
             (shaped (if (any-added-rules?)
                         (%by-shape (cons* 'lower (optimized source wanted) source) lower-shape)
                         (%by-shape (cons* 'plan wanted source) plan-shape))))
        (cons (caar shaped) ((cdar shaped) (cdr shaped)))))

    (define (plan-shape shape) (lower-shape (cons* 'lower (optimized (cddr shape) (cadr shape)) (cddr shape))))

    (define (lower-shape shape)
      (let ((base (caddr shape)))
        (lower-query base (cadr shape) (describer base (cdddr shape)))))

    ;; The table may have changed since the ops were resolved, so they are checked again.
    (define (optimized source wanted)
      (let* ((base (car source)) (ops (resolve-ops base (cdr source) '())))
        (optimize base
                  (if (or (eq? wanted #t) (any dynamic? ops))
                      ops
                      (let ((columns (source-columns (make-source base ops))))
                        (if (every (lambda (name) (find-column name columns)) wanted)
                            `(,@ops (colord ,@(delete-duplicates (map (lambda (name) (find-column name columns)) wanted))))
                            ops)))
                  #f)))

    ;; Gives a procedure that names the written op that an optimized one most likely came from.
    (define (describer base written)
      (define (features op)
        (cons (list (car op)) (if (link-kind op) (caddr op) (remove constant? (op-expressions op)))))
      (define places (make-hash-table)) ; from each feature to the positions of the ops that have it
      (define texts (make-vector (length written)))
      (fold (lambda (op i columns)
              (for-each (lambda (feature) (hash-table-update!/default places feature (lambda (others) (cons i others)) '()))
                        (features op))
              (vector-set! texts i (format "op ~a (~a), where the columns are ~a" (+ i 1) (car op) (describe-columns columns)))
              (columns-after op columns))
            (%table-columns base) written (iota (length written)))
      (lambda (op)
        (let* ((found (map (lambda (feature) (hash-table-ref/default places feature '())) (features op)))
               (same-expression (concatenate (cdr found)))
               (candidates (find pair? (list (lset-intersection = same-expression (car found)) same-expression (car found)))))
          (if candidates (vector-ref texts (reduce min 0 candidates)) (format "in ~a" (car op))))))))

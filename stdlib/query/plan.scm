;; The way of a query from its ops to a program:
;;
;;   resolve, when the form is evaluated
;;   and on each run: use stored results, optimize, lower
;;
;; Resolving, optimizing and lowering work on the query's shape, and are done once
;; for all queries that differ only in their constants.
(define-library (memlisp query plan)
  (export build-query read-query resolved-query query-ops as-source settle tabulated prepared)
  (import (memlisp query expressions) (memlisp query ops) (memlisp query names) (memlisp query reading) (memlisp query resolve)
          (only (memlisp query swap) oriented)
          (only (memlisp query rules) any-added-rules?) (memlisp query optimize) (memlisp query lower))
  (begin
    (define (resolved-query base ops) (%query base ops plan))

    (define (query-ops q)
      (if (query? q) (%query-spec q) (error 'query-ops "expected a query, got" q)))

    ;; Forms are the ops as they were written.
    (define (build-query from ops forms)
      (let* ((source (as-source from))
             (base (source-base source))
             (shaped (%by-shape (cons* 'resolve base (append (source-ops source) ops))
                                (lambda (shape) (resolve-ops (cadr shape) (cddr shape) forms)))))
        (resolved-query base (%fill (car shaped) (cdr shaped)))))

    ;; Is build-query for ops that are yet to be read, among the top-level variables.
    (define (read-query from ops forms)
      (let* ((source (as-source from))
             (variables (%plain-variables ops))
             (shaped (and variables (%by-shape (cons* 'read source variables ops) read-shape))))
        (if (and shaped (car shaped))
            (resolved-query (source-base source) (%fill (car shaped) (cdr shaped)))
            (build-query (resolved-query (source-base source) (source-ops source)) (read-ops ops) forms))))

    ;; If anything is wrong, the long way says what.
    (define (read-shape shape)
      (guard (problem (#t #f))
        (let ((source (cadr shape)))
          (resolve-ops (source-base source) (append (source-ops source) (plain-ops (cdddr shape) (caddr shape))) '()))))

    ;; Runs whatever must run before the columns of every op of (base . ops) are known,
    ;; and gives what is left. (run query) gives a table. Forms are as for resolve-ops.
    (define (settle query forms run)
      (let* ((base (car query)) (rest (unsettled (cdr query))))
        (if (null? rest)
            query
            (let ((before (drop-right (cdr query) (length rest))) (op (car rest)))
              (if (any dynamic? before)
                  (let ((table (run (cons base before))))
                    (settle (cons table (resolve-ops table rest forms)) forms run))
                  (let ((other (run (cons (source-base (cadr op)) (source-ops (cadr op))))))
                    (settle (cons base (resolve-ops base `(,@before (,(car op) ,other ,@(cddr op)) ,@(cdr rest)) forms)) forms run)))))))

    (define (tabulated query) (materialize (resolved-query (car query) (cdr query))))

    ;; Gives the query settled, paired with that rewritten onto stored results. An entry may spare it the settling.
    (define (prepared q report)
      (let* ((whole (cons (query-base q) (%query-spec q)))
             (written (if (null? (unsettled (cdr whole))) whole (settle (use-stored whole report) (cdr whole) tabulated))))
        (cons written (use-stored written report))))

    ;; Rewrites (base . ops) onto stored results. Report is #f, or takes a line for explain.
    (define (use-stored query report)
      (if (%memo-applies? (car query) (cdr query)) (use-entries query report) query))

    ;; The matcher is loaded when this is first called.
    (define (use-entries query report) (%use-stored query report))

    ;; Gives (program . slots). Wanted is #t, or the names of the columns that will be read.
    (define (plan q wanted)
      (let* ((both (prepared q #f)) (written (car both)) (query (cdr both))
             (wanted (or (eq? wanted #t) (map %column-name wanted)))
             (past (- (length (%query-spec q)) (length (cdr written)))) ; the ops that settling has run
             (past (and (> past 0) past))
             ;; An added rule may look at anything, so its work is never reused.
             (shaped (if (any-added-rules?)
                         (%by-shape (list 'lower (cons (car query) (optimized query wanted)) written past) lower-shape)
                         (%by-shape (list 'plan wanted query (and (not (eq? query written)) written) past) plan-shape))))
        (cons (caar shaped) ((cdar shaped) (cdr shaped)))))

    (define (plan-shape shape)
      (let ((query (third shape)))
        (lowered (cons (car query) (optimized query (second shape))) (or (fourth shape) query) (fifth shape))))

    (define (lower-shape shape) (apply lowered (cdr shape)))

    (define (lowered query written past)
      (lower-query (car query) (cdr query) (describer (car written) (cdr written) (+ 1 (if past (%ask values past) 0)))))

    ;; The table may have changed since the ops were resolved, so they are checked again.
    (define (optimized query wanted)
      (let* ((base (car query)) (ops (resolve-ops base (cdr query) '())))
        (optimize base
                  (if (or (eq? wanted #t) (any dynamic? ops))
                      ops
                      (let ((columns (source-columns (make-source base ops))))
                        (if (every (lambda (name) (find-column name columns)) wanted)
                            `(,@ops (colord ,@(delete-duplicates (map (lambda (name) (find-column name columns)) wanted))))
                            ops)))
                  #f)))

    ;; Gives a procedure that names the written op that an optimized one most likely came from.
    (define (describer base written first-position)
      (define (features op)
        (cons (list (car op))
              (if (link-kind op)
                  (caddr op)
                  (remove constant? (map oriented (append-map conditions (op-expressions op)))))))
      (define (conditions e) (if (headed? 'and e) (append-map conditions (cdr e)) (list e)))
      (define places (make-hash-table)) ; from each feature to the positions of the ops that have it
      (define inputs (make-vector (length written)))
      (fold (lambda (op i columns)
              (for-each (lambda (feature) (hash-table-update!/default places feature (lambda (others) (cons i others)) '()))
                        (features op))
              (vector-set! inputs i (cons op columns))
              (columns-after op columns))
            (%table-columns base) written (iota (length written)))
      (define (text i)
        (let ((input (vector-ref inputs i)))
          (describe-op (car input) (+ first-position i) (cdr input))))
      (lambda (op)
        (let* ((found (map (lambda (feature) (hash-table-ref/default places feature '())) (features op)))
               (same-expression (concatenate (cdr found)))
               (same-kind (filter (lambda (i) (eq? (caar (vector-ref inputs i)) (car op))) same-expression))
               (candidates (find pair? (list same-kind same-expression (car found)))))
          (if candidates (text (reduce min 0 candidates)) (format "in ~a" (car op))))))))

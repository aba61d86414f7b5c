;; Puts a query into the form in which it is stored and compared. A query is handled
;; as a source here: a table, or (query table op …).
(define-library (memlisp memo sources)
  (export source->list list->source map-sources unfold-stored settled-part unsettled-part normal-source rules-used)
  (import (memlisp query ops) (memlisp query swap) (only (memlisp query resolve) resolve-ops)
          (only (memlisp query rules) added-rules) (memlisp query optimize))
  (begin
    (define (source->list source) (cons (source-base source) (source-ops source)))

    (define (list->source list) (make-source (car list) (cdr list)))

    ;; Applies f to the second source of each op that has one.
    (define (map-sources f ops)
      (map (lambda (op) (if (operand? op) (cons* (car op) (f (cadr op)) (cddr op)) op)) ops))

    ;; Replaces each stored result that memo-get has put there by the query that it stands for.
    (define (unfold-stored source)
      (let ((base (source-base source)))
        (apply extend-source
               (if (%memo-entry? base) (list->source (%memo-query base)) base)
               (map-sources unfold-stored (source-ops source)))))

    ;; The part of source whose columns are known before it runs.
    (define (settled-part source)
      (make-source (source-base source) (drop-right (source-ops source) (length (unsettled-part source)))))

    (define (unsettled-part source) (unsettled (source-ops source)))

    ;; The table may have changed since the ops were resolved, so they are checked again.
    (define (normal-source source)
      (let ((base (source-base source)))
        (make-source base (normal-form base (resolve-ops base (source-ops source) '())))))

    ;; Gives the rules that the program has added if one of them may rewrite source, or else nil.
    (define (rules-used source)
      (let ((base (source-base source)) (used nil))
        (cond ((null? (added-rules)))
              ((pair? (unsettled-part source)) (set! used (added-rules)))
              (else (optimize base (resolve-ops base (source-ops source) '())
                              (lambda (name old new)
                                (when (any (lambda (rule) (eq? (vector-ref rule 0) name)) (added-rules)) (set! used (added-rules)))))))
        used))))

;; The columns, group-by and having of a select form, as plain ops. An item is a
;; name or (name expression), and the name * stands for every column.
(define-library (memlisp query select)
  (export select-ops)
  (import (memlisp query expressions) (memlisp query ops) (memlisp query names))
  (begin
    ;; Breaks are resolved, or #f without group-by.
    (define (select-ops items breaks having columns)
      (let* ((items (append-map (lambda (item) (resolve-item item (or breaks '()) columns)) items))
             (expressions (map cadr items)))
        (if (or breaks (every reduced? expressions))
            (grouped items (or breaks '()) having columns)
            (let* ((ops (if (any cut? expressions) `((tabu () ,@items) (flatten)) (row-wise items columns)))
                   (outputs (fold columns-after columns ops)))
              (if (null? having) ops `(,@ops (sel ,@(map (lambda (e) (resolve-expression e outputs)) having))))))))

    (define (resolve-item item breaks columns)
      (cond ((pair? item) (list (list (car item) (resolve-among-breaks (cadr item) breaks columns))))
            ((and (eq? item '*) (not (assq '* columns))) (map (lambda (column) (list (car column) (car column))) columns))
            ((find-column item breaks) => (lambda (name) (list (assq name breaks))))
            (else (let ((name (resolve-column item columns))) (list (list name name))))))

    (define (resolve-among-breaks e breaks columns)
      (let ((named (remove (lambda (break) (assq (car break) columns)) breaks)))
        (substitute named (resolve-whole e (append columns (map (lambda (break) (list (car break) 'any)) named))))))

    (define (unused-name name taken)
      (if (memq name taken) (unused-name (%column-name (concat name "_")) taken) name))

    (define (renaming pairs)
      (let ((changes (remove (lambda (pair) (eq? (car pair) (cadr pair))) pairs)))
        (if (null? changes) '() (list (cons 'rename changes)))))

    ;; Gives each item a name that no other column has, unless it is that very column.
    (define (working-names items existing)
      (let ((taken (append (map car items) (map car existing))))
        (map (lambda (item)
               (let ((other (assq (car item) existing)))
                 (if (or (not other) (same? other item))
                     (car item)
                     (let ((name (unused-name (car item) taken))) (set! taken (cons name taken)) name))))
             items)))

    (define (finish names items)
      (cons (cons 'colord names) (renaming (zip names (map car items)))))

    (define (new-columns names items existing)
      (remove (lambda (column) (assq (car column) existing)) (zip names (map cadr items))))

    (define (row-wise items columns)
      (let* ((existing (map (lambda (column) (list (car column) (car column))) columns))
             (names (working-names items existing)))
        (append (map (lambda (column) (cons 'willbe column)) (new-columns names items existing))
                (finish names items))))

    ;; Outside query functions, a break has one value for the group.
    (define (with-single-breaks e breaks)
      (cond ((and (not (constant? e)) (any (lambda (break) (same? e (cadr break))) breaks)) (list 'first e))
            ((window? e) e)
            (else (map-parts (lambda (part) (with-single-breaks part breaks)) e))))

    (define (grouped items breaks having columns)
      (let* ((names (working-names items breaks))
             (results (map (lambda (column) (list (car column) (with-single-breaks (cadr column) breaks)))
                           (new-columns names items breaks)))
             (outputs (map (lambda (name) (list name 'any)) (append (map car items) (map car breaks))))
             (renamed (zip (map car items) names)))
        ;; An aggregate of input columns is one more result; all else sees the results.
        (define (per-group e)
          (cond ((and (eq? (kind-of e) 'aggregate) (every (lambda (name) (assq name columns)) (columns-of e)))
                 (let ((name (unused-name 'having (map car (append results outputs columns)))))
                   (set! results (append results (list (list name e))))
                   name))
                ((column? e)
                 (unless (assq e outputs) (reject "having sees ~a only inside an aggregate" e))
                 (substitute renamed e))
                (else (map-parts per-group e))))
        (let* ((visible (append outputs (remove (lambda (column) (assq (car column) outputs)) columns)))
               (conditions (map (lambda (e) (per-group (resolve-expression e visible))) having)))
          `((tabu ,breaks ,@results)
            ,@(if (null? conditions) '() (list (cons 'sel conditions)))
            ,@(finish names items)))))))

(define-library (memlisp summarize)
  (export summarize)
  (begin
    ;; (summarize table)
    ;; Returns a table with a row for each column: its type, values, nils,
    ;; distinct values, least, greatest and mean.
    (define (summarize source)
      (let ((fixed (materialize source)))
        (make-table '(column type count nils distinct min max mean)
                    (map (lambda (described) (summary fixed (car described) (cadr described)))
                         (rows (describe fixed))))))

    (define (summary source name type)
      (let* ((x `(col ,name))
             (ordered (match type
                        ("any" nil)
                        ("float" `(if (= ,x ,x) ,x nil)) ; one NaN would hide the range
                        (_ x)))
             (numeric? (member type '("int" "float" "bool")))
             (totals `(tabu ()
                            (present (count ,x))
                            (missing (- (count) (count ,x)))
                            (different (count-distinct ,x))
                            (least ,(and ordered `(min ,ordered)))
                            (greatest ,(and ordered `(max ,ordered)))
                            (mean ,(if numeric? `(avg ,x) nil)))))
        (cons name (cons type (car (rows (make-query source (list totals))))))))))

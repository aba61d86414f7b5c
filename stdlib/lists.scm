(define-library (memlisp lists)
  (export alist-cons append! append-map! append-reverse! car+cdr concatenate! delete! delete-duplicates!
          filter! length+ list= lset-adjoin lset-difference lset-intersection lset-union lset-xor lset<= lset=
          map! map-in-order not-pair? null-list? pair-fold pair-for-each proper-list? remove! reverse!
          sort! unfold unfold-right unzip2 unzip3 xcons)
  (begin
    ;; Is cons with its arguments exchanged.
    (define (xcons tail head) (cons head tail))

    ;; Returns alist with an entry for key in front.
    (define (alist-cons key value alist) (cons (cons key value) alist))

    ;; Returns two values: the car and the cdr.
    (define (car+cdr pair) (values (car pair) (cdr pair)))

    ;; Is list?.
    (define (proper-list? x) (list? x))

    ;; Returns whether x is anything but a pair.
    (define (not-pair? x) (not (pair? x)))

    ;; Is null?, but raises an error for what is not a list.
    (define (null-list? list)
      (cond ((pair? list) #f)
            ((null? list) #t)
            (else (error "null-list?: expected a list, got" list))))

    ;; Is length, but returns #f for a circular list.
    (define (length+ list) (and (not (circular-list? list)) (length list)))

    (define (neighbours? related? lists)
      (or (null? lists) (every related? lists (cdr lists))))

    ;; Returns whether the lists have the same length, and elements that are the same by same?.
    (define (list= same? . lists)
      (neighbours? (lambda (a b) (and (= (length a) (length b)) (every same? a b) #t)) lists))

    ;; Returns two values: the first elements of the lists in list, and their second elements.
    (define (unzip2 list) (values (map car list) (map cadr list)))

    ;; Is unzip2 with a third value.
    (define (unzip3 list) (values (map car list) (map cadr list) (map caddr list)))

    ;; (unfold stop? element next seed [make-tail])
    ;; Returns the list of (element seed) for seed, (next seed) and so on until (stop? seed).
    ;; An optional last procedure makes the tail from the seed that stopped.
    (define (unfold stop? element next seed . make-tail)
      (let loop ((seed seed) (reversed '()))
        (if (stop? seed)
            (append-reverse reversed (if (null? make-tail) '() ((car make-tail) seed)))
            (let ((x (element seed)))
              (loop (next seed) (cons x reversed))))))

    ;; (unfold-right stop? element next seed [tail])
    ;; Is unfold, but builds the list from its end, in front of an optional tail.
    (define (unfold-right stop? element next seed . tail)
      (let loop ((seed seed) (result (if (null? tail) '() (car tail))))
        (if (stop? seed)
            result
            (let ((x (element seed)))
              (loop (next seed) (cons x result))))))

    ;; Is fold over the pairs of the lists, in place of their elements.
    (define (pair-fold procedure initial list . lists)
      (let loop ((rests (cons list lists)) (result initial))
        (if (every pair? rests)
            (let ((next (map cdr rests)))
              (loop next (apply procedure (append rests (cons result '())))))
            result)))

    ;; Is for-each over the pairs of the lists, in place of their elements.
    (define (pair-for-each procedure list . lists)
      (let loop ((rests (cons list lists)))
        (when (every pair? rests)
          (let ((next (map cdr rests)))
            (apply procedure rests)
            (loop next)))))

    ;; Is map, which always goes from left to right.
    (define (map-in-order procedure list . lists) (apply map procedure list lists))

    (define (hashable? same?) (or (eq? same? eq?) (eq? same? eqv?) (eq? same? equal?)))

    ;; Gives a hash table of the elements of set, where that saves comparing each pair.
    (define (index same? set . others)
      (and (hashable? same?)
           (> (apply + (length set) (map length others)) 40)
           (alist->hash-table (map list set) same?)))

    (define (membership same? set)
      (let ((table (index same? set)))
        (lambda (x) (if table (hash-table-exists? table x) (member x set same?)))))

    ;; Returns set with each x that it lacks added in front.
    (define (lset-adjoin same? set . xs)
      (define table (and (pair? xs) (pair? (cdr xs)) (index same? set xs)))
      (fold (lambda (x set)
              (cond ((if table (hash-table-exists? table x) (any (lambda (y) (same? y x)) set)) set)
                    (else (when table (hash-table-set! table x #t))
                          (cons x set))))
            set xs))

    ;; Returns the elements that are in any of the lists.
    (define (lset-union same? . sets)
      (reduce (lambda (set union) (if (null? union) set (apply lset-adjoin same? union set))) '() sets))

    ;; Returns the elements of set that are in all of the other lists.
    (define (lset-intersection same? set . sets)
      (fold (lambda (other set) (filter (membership same? other) set)) set sets))

    ;; Returns the elements of set that are in none of the other lists.
    (define (lset-difference same? set . sets)
      (fold (lambda (other set) (remove (membership same? other) set)) set sets))

    ;; Returns the elements that are in an odd number of the lists.
    (define (lset-xor same? . sets)
      (reduce (lambda (a b) (append (lset-difference same? b a) (lset-difference same? a b))) '() sets))

    ;; Returns whether each list has only elements of the next.
    (define (lset<= same? . sets)
      (neighbours? (lambda (a b) (null? (lset-difference same? a b))) sets))

    ;; Returns whether the lists have the same elements, in any order.
    (define (lset= same? . sets)
      (neighbours? (lambda (a b) (and (lset<= same? a b)
                                      (lset<= (if (hashable? same?) same? (lambda (y x) (same? x y))) b a))) sets))

    ;; Appends the lists by changing the last pair of each.
    (define (append! . lists)
      (reduce-right (lambda (list tail)
                      (if (null? list) tail (begin (set-cdr! (last-pair list) tail) list)))
                    '()
                    lists))

    ;; (sort! sequence less? [key])
    ;; Is sort, but changes and returns sequence itself.
    (define (sort! sequence less? . key)
      (let ((sorted (apply sort sequence less? key)))
        (if (vector? sequence)
            (vector-copy! sequence 0 sorted)
            (pair-for-each (lambda (to from) (set-car! to (car from))) sequence sorted))
        sequence))

    ;; Is concatenate. Use the result: the argument does not change.
    (define (concatenate! lists) (concatenate lists))

    ;; Is append-reverse. Use the result: the argument does not change.
    (define (append-reverse! list tail) (append-reverse list tail))

    ;; Is append-map. Use the result: the arguments do not change.
    (define (append-map! procedure list . lists) (apply append-map procedure list lists))

    ;; Is map. Use the result: the arguments do not change.
    (define (map! procedure list . lists) (apply map procedure list lists))

    ;; Is reverse. Use the result: the argument does not change.
    (define (reverse! list) (reverse list))

    ;; Is filter. Use the result: the argument does not change.
    (define (filter! predicate list) (filter predicate list))

    ;; Is remove. Use the result: the argument does not change.
    (define (remove! predicate list) (remove predicate list))

    ;; (delete! x list [same?])
    ;; Is delete. Use the result: the argument does not change.
    (define (delete! x list . same?) (apply delete x list same?))

    ;; (delete-duplicates! list [same?])
    ;; Is delete-duplicates. Use the result: the argument does not change.
    (define (delete-duplicates! list . same?) (apply delete-duplicates list same?))))

;; An expression has an effect if a procedure that it calls has one, or if it calls a
;; procedure that cannot be known before it runs.
(define-library (memlisp query effects)
  (export effect-of)
  (import (memlisp query expressions))
  (begin
    (define unknown "a procedure that is computed for each row")

    ;; Names the cause of an effect of e, or gives #f.
    (define (effect-of e) (effect-in e '()))

    ;; Known lists the local names that are bound to a lambda.
    (define (effect-in e known)
      (and (pair? e) (not (constant? e))
           (let ((known (append (lambda-names e) (if (null? known) known (lset-difference eq? known (bound-names e))))))
             (or (own-effect e known)
                 (any (lambda (part) (effect-in part known)) (parts e))))))

    (define (lambda-names e)
      (if (memq (car e) '(let letrec*))
          (filter-map (lambda (binding) (and (headed? 'lambda (cadr binding)) (car binding))) (cadr e))
          '()))

    (define (own-effect e known)
      (let ((head (car e)))
        (cond ((memq head '(if and or begin let letrec* lambda over each desc)) #f)
              ((eq? head 'set!) (and (memq (cadr e) known) unknown))
              ((window? e) (and (eq? head 'fold) (call-effect (cadr e) #f known)))
              ((column? head) (call-effect (%standard-procedure head) (cdr e) known))
              (else (call-effect head (cdr e) known)))))

    ;; The effect of calling callee on arguments, or on unknown ones if that is #f.
    (define (call-effect callee arguments known)
      (cond ((or (headed? 'lambda callee) (memq callee known)) #f)
            ((not (constant? callee)) unknown)
            ((not (eq? (%constant-type callee) 'procedure)) #f)
            (else
             (let ((effects (%ask %call-effects callee (and arguments (length arguments)))))
               (or (car effects)
                   (any (lambda (i) (if arguments (call-effect (list-ref arguments i) #f known) unknown))
                        (cdr effects)))))))))

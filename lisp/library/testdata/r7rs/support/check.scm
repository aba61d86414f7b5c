;; The test forms, in portable R7RS so that Guile can run the same files.
;; A failure prints one line; (report) prints the number of checks that passed.

(define checks-passed 0)

;; Stricter than memlisp's equal?, for which 10 equals 10.0.
(define (same? a b)
  (cond ((pair? a) (and (pair? b) (same? (car a) (car b)) (same? (cdr a) (cdr b))))
        ((and (vector? a) (vector? b)) (same? (vector->list a) (vector->list b)))
        ((number? a) (eqv? a b))
        (else (equal? a b))))

(define (outcome thunk)
  (guard (e ((error-object? e) (list 'raised (error-object-message e) (error-object-irritants e)))
            (#t (list 'raised e)))
    (list 'value (thunk))))

(define (check form acceptable? got)
  (if (acceptable? got)
      (set! checks-passed (+ checks-passed 1))
      (begin (display "FAIL ") (write form) (display " gave ") (write got) (newline))))

(define-syntax test
  (syntax-rules ()
    ((_ want form)
     (check 'form (lambda (got) (same? got (list 'value want))) (outcome (lambda () form))))))

(define-syntax test-values
  (syntax-rules ()
    ((_ want form) (test want (call-with-values (lambda () form) list)))))

(define-syntax test-near
  (syntax-rules ()
    ((_ want form) (test #t (< (abs (- want form)) 1e-9)))))

(define-syntax test-error
  (syntax-rules ()
    ((_ form) (check 'form (lambda (got) (eq? (car got) 'raised)) (outcome (lambda () form))))))

(define (read-from text) (read (open-input-string text)))

(define (text-of printer value)
  (let ((port (open-output-string)))
    (printer value port)
    (get-output-string port)))

(define (report) (display checks-passed) (display " passed") (newline))

;; A match becomes nested ifs. Where several places go on to the same code, that
;; code is a local procedure called in tail position, which compiles to a jump.
;;
;; Each pattern-code procedure takes:
;;   subject  the variable that holds the value to match
;;   bound    the pattern variables so far, latest first
;;   fail     the code to run on a mismatch, which is small and may be repeated
;;   succeed  a procedure from the variables then bound to the code that follows
(define-library (memlisp match)
  (export match match-lambda match-lambda* match-let match-let*)
  (begin
    (define (code name . operands) (cons (syntax-close name) operands))

    (define (bind variable value body) (code 'let `((,variable ,value)) body))

    (define (with-value value make-body)
      (let ((variable (gensym)))
        (bind variable value (make-body variable))))

    (define (with-label label parameters label-body body)
      (code 'letrec `((,label ,(code 'lambda parameters label-body))) body))

    ;; The plain name of a symbol, which another macro may have renamed.
    (define (keyword x) (and (symbol? x) (string->symbol (symbol->string x))))

    (define (ellipsis? x) (memq (keyword x) '(... ___ ..1)))

    (define (form? name x)
      (and (pair? x) (eq? (keyword (car x)) name) (pair? (cdr x)) (null? (cddr x))))

    (define (added now before) (drop-right now (length before)))

    (define (pattern-code pattern subject bound fail succeed)
      (define (test condition) (code 'if condition (succeed bound) fail))
      (cond ((pair? pattern) (compound-code pattern subject bound fail succeed))
            ((vector? pattern) (vector-code (vector->list pattern) subject bound fail succeed))
            ((null? pattern) (test (code 'null? subject)))
            ((not (symbol? pattern)) (test (code 'equal? subject pattern)))
            ((eq? (keyword pattern) '_) (succeed bound))
            ((ellipsis? pattern) (syntax-error-at pattern "an ellipsis must follow a pattern, once in a list"))
            ((memq pattern bound) (test (code 'equal? subject pattern)))
            (else (bind pattern subject (succeed (cons pattern bound))))))

    (define (part-code pattern value bound fail succeed)
      (with-value value (lambda (part) (pattern-code pattern part bound fail succeed))))

    (define (compound-code pattern subject bound fail succeed)
      (define operands (cdr pattern))
      (define (need-operand)
        (when (null? operands) (syntax-error-at pattern "this pattern needs an operand:" pattern)))
      (case (and (list? operands) (keyword (car pattern)))
        ((quote)
         (need-operand)
         (code 'if (code (if (symbol? (car operands)) 'eq? 'equal?) subject (code 'quote (car operands)))
               (succeed bound)
               fail))
        ((quasiquote)
         (need-operand)
         (pattern-code (unquoted (car operands)) subject bound fail succeed))
        ((unquote unquote-splicing) (syntax-error-at pattern "a comma belongs inside a backquote:" pattern))
        ((and) (all-code operands subject bound fail succeed))
        ((or) (any-code pattern operands subject bound fail succeed))
        ((not) (none-code operands subject bound fail succeed))
        ((?)
         (need-operand)
         (code 'if (list (car operands) subject) (all-code (cdr operands) subject bound fail succeed) fail))
        ((=)
         (need-operand)
         (part-code (cons 'and (cdr operands)) (list (car operands) subject) bound fail succeed))
        (($)
         (need-operand)
         (part-code (append (cdr operands) '(_ ...)) (code 'record->list subject (car operands)) bound fail succeed))
        (else (list-code pattern subject bound fail succeed))))

    ;; The plain pattern that means the same as a backquoted one.
    (define (unquoted x)
      (cond ((form? 'unquote x) (cadr x))
            ((and (pair? x) (form? 'unquote-splicing (car x)))
             (cons* (cadar x) '... (unquoted (cdr x))))
            ((pair? x) (cons (unquoted (car x)) (unquoted (cdr x))))
            ((vector? x) (list->vector (unquoted (vector->list x))))
            ((and (symbol? x) (not (ellipsis? x))) (list 'quote x))
            (else x)))

    (define (all-code patterns subject bound fail succeed)
      (if (null? patterns)
          (succeed bound)
          (pattern-code (car patterns) subject bound fail
                        (lambda (bound) (all-code (cdr patterns) subject bound fail succeed)))))

    ;; Code that tries each of items until one, given to try with the code for the rest, succeeds.
    (define (first-code try items otherwise)
      (if (null? items)
          otherwise
          (let* ((next (gensym))
                 (attempt (try (car items) (list next))))
            (with-label next '() (first-code try (cdr items) otherwise) attempt))))

    (define (any-code whole patterns subject bound fail succeed)
      (define matched (gensym))
      (define variables #f)
      (define (join now)
        (let ((new (added now bound)))
          (unless variables (set! variables new))
          (unless (lset= eq? variables new)
            (syntax-error-at whole "each alternative must bind the same variables:" whole))
          (cons matched variables)))
      (let* ((attempts (first-code (lambda (pattern next) (pattern-code pattern subject bound next join)) patterns fail))
             (new (or variables '())))
        (with-label matched new (succeed (append new bound)) attempts)))

    (define (none-code patterns subject bound fail succeed)
      (first-code (lambda (pattern next) (pattern-code pattern subject bound next (lambda (now) fail)))
                  patterns
                  (succeed bound)))

    (define (list-code pattern subject bound fail succeed)
      (if (and (pair? (cdr pattern)) (ellipsis? (cadr pattern)))
          (ellipsis-code pattern subject bound fail succeed)
          (code 'if (code 'pair? subject)
                (part-code (car pattern) (code 'car subject) bound fail
                           (lambda (bound) (part-code (cdr pattern) (code 'cdr subject) bound fail succeed)))
                fail)))

    (define (ellipsis-code pattern subject bound fail succeed)
      (let ((item (car pattern))
            (least (if (eq? (keyword (cadr pattern)) '..1) 1 0))
            (after (cddr pattern)))
        (unless (and (list? after) (not (any ellipsis? after)))
          (syntax-error-at pattern "an ellipsis must be followed by a fixed number of patterns:" pattern))
        (code 'if (code 'list? subject)
              (if (and (symbol? item) (not (memq item bound)) (null? after) (= least 0))
                  (pattern-code item subject bound fail succeed)
                  (with-value (code '- (code 'length subject) (length after))
                    (lambda (count)
                      (code 'if (code '< count least)
                            fail
                            (repeat-code item count subject bound fail
                                         (lambda (rest bound) (pattern-code after rest bound fail succeed)))))))
              fail)))

    ;; Matches count elements with item, and binds each of its variables to a list.
    (define (repeat-code item count subject bound fail finish)
      (let* ((loop (gensym)) (left (gensym)) (rest (gensym))
             (variables '()) (lists '())
             (step (part-code item (code 'car rest) bound fail
                              (lambda (now)
                                (set! variables (added now bound))
                                (set! lists (map (lambda (variable) (gensym)) variables))
                                (cons* loop (code '- left 1) (code 'cdr rest)
                                       (map (lambda (variable so-far) (code 'cons variable so-far)) variables lists)))))
             (done (code 'let (map (lambda (variable so-far) (list variable (code 'reverse so-far))) variables lists)
                         (finish rest (append variables bound)))))
        (with-label loop (cons* left rest lists) (code 'if (code '= left 0) done step)
                    (cons* loop count subject (map (lambda (so-far) (code 'quote '())) lists)))))

    (define (vector-code patterns subject bound fail succeed)
      (define (from index patterns bound)
        (if (null? patterns)
            (succeed bound)
            (part-code (car patterns) (code 'vector-ref subject index) bound fail
                       (lambda (bound) (from (+ index 1) (cdr patterns) bound)))))
      (code 'if (code 'vector? subject)
            (if (any ellipsis? patterns)
                (part-code patterns (code 'vector->list subject) bound fail succeed)
                (code 'if (code '= (code 'vector-length subject) (length patterns)) (from 0 patterns bound) fail))
            fail))

    (define (clause-code clause subject next)
      (unless (and (list? clause) (>= (length clause) 2))
        (syntax-error-at clause "expected (pattern body ...), got" clause))
      (pattern-code (if (eq? (keyword (car clause)) 'else) '_ (car clause)) subject '() next
                    (lambda (bound)
                      (if (form? '=> (cadr clause))
                          (apply code 'let `((,(cadadr clause) ,(code 'lambda '() next))) (cddr clause))
                          (apply code 'let '() (cdr clause))))))

    ;; (match value clause ...)
    ;; Runs the body of the first clause, (pattern body ...), whose pattern fits the value.
    ;; A pattern is a variable, _, a literal, 'datum, (p ... . p), #(p ...), `datum with ,p inside,
    ;; (? predicate p ...), (= procedure p), ($ record-type p ...), (and p ...), (or p ...) or (not p ...).
    ;; In a list or vector, p followed by ... fits any number of elements, and by ..1 at least one.
    ;; In (pattern (=> next) body ...), calling next tries the remaining clauses.
    (define-macro (match value . clauses)
      (with-value value
        (lambda (subject)
          (first-code (lambda (clause next) (clause-code clause subject next))
                      clauses
                      (code 'error "match: no clause fits" subject)))))

    ;; (match-lambda clause ...)
    ;; Makes a procedure that matches its one argument with the clauses.
    (define-syntax match-lambda
      (syntax-rules () ((_ clause ...) (lambda (value) (match value clause ...)))))

    ;; (match-lambda* clause ...)
    ;; Makes a procedure that matches the list of its arguments with the clauses.
    (define-syntax match-lambda*
      (syntax-rules () ((_ clause ...) (lambda arguments (match arguments clause ...)))))

    ;; (match-let ((pattern value) ...) body ...)
    ;; Is let with a pattern in place of each variable.
    (define-syntax match-let
      (syntax-rules ()
        ((_ ((pattern value)) body ...) (match value (pattern body ...)))
        ((_ ((pattern value) ...) body ...) (match (vector value ...) (#(pattern ...) body ...)))))

    ;; (match-let* ((pattern value) ...) body ...)
    ;; Is let* with a pattern in place of each variable.
    (define-syntax match-let*
      (syntax-rules ()
        ((_ () body ...) (let () body ...))
        ((_ (binding more ...) body ...) (match-let (binding) (match-let* (more ...) body ...)))))))

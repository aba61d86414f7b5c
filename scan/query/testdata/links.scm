(define (keyed . keys) (make-table '(k m) (zip keys (iota (length keys)))))
(define (ours . keys) (make-table '(k) (map list keys)))
(define-macro (found a b . kind) `(column (query ,a (link ,b (k) ,@kind)) 'm))

;; Keys compare as = does.
(test '(1 nil nil 2) (found (ours 2.0 nil +nan.0 -0.0) (keyed nil 2 0 2)))
(test '(nil) (found (ours +nan.0) (keyed +nan.0)))
(test '(nil 0) (found (ours 9007199254740993 9007199254740992) (keyed 9007199254740992.0)))
(test '(0) (found (ours 100000000000000000000) (keyed 1e20)))
(test '(1 nil) (found (ours #@2024-01-05T15:00:00Z #@2024-01-06T00:00:00Z) (keyed #@2024-01-04 #@2024-01-05)))
(test '(0) (found (ours #@2024-01-05) (keyed #@2024-01-05T15:00:00Z #@2024-01-05T00:00:00Z)))
(test '(1) (found (ours "2024-01-05") (keyed #@2024-01-04 #@2024-01-05)))
(test-error "cannot compare the numbers and strings in key 1 with the numbers" (found (ours "1" 2) (keyed 1)))
(test-error "an ISO date or timestamp" (found (ours "soon") (keyed #@2024-01-04)))
(test-error "convert both with date or timestamp"
            (found (ours #@2024-01-05T15:00:00Z) (keyed "2024-01-05" "2024-01-05T16:00:00Z")))

;; As of a time, the later of two rows that tie wins, and a date reaches to the end of its day.
(test '(nil 1 3 0 nil) (found (ours 0 1 6 9 nil) (keyed 7 1 5 5 nil) asof))
(test '(0) (found (ours #@2024-01-05) (keyed #@2024-01-05T15:00:00Z #@2024-01-05T01:00:00Z #@2024-01-06T00:00:00Z) asof))

;; Nothing of an unread link is evaluated, and of a read one only what the rows asked for lead to.
(define t (make-table '(i) (map list (iota 3000))))
(define other (query t (willbe c (seen (* 2 i)))))
(define-macro (calls-for . ops) `(begin (calls) (rows (query t ,@ops)) (calls)))
(test 0 (calls-for (link (query other (sel (> c 0))) (i)) (colord i)))
(test 20 (calls-for (link other (i)) (limit 20)))

;; Splits a web log into sessions at gaps of 30 minutes, and finds the slow routes.

(random-seed! 4)
(define (request _)
  (let ((route (random 3)))
    (list (concat "u" (random 40))
          (+ (timestamp "2024-03-01T00:00:00Z") (seconds (random 86400)))
          (vector-ref #("/" "/search" "/checkout") route)
          (+ 5 (random (* 100 (+ route 1)))))))
(write-jsonl (make-table '(user at route ms) (list-tabulate 5000 request)) "log.jsonl")

(define requests (read-jsonl "log.jsonl"))
(delete-file "log.jsonl")

;; A user's session number is the count of long gaps so far.
(define sessions
  (query requests
    (sort at)
    (willbe session (over (user) (sums (> (deltas at) (minutes 30)))))
    (tabu (user session) (requests (count)) (span (- (last at) (first at))))))

(show (query sessions (tabu () (sessions (count)) (requests (median requests)) (longest (max span)))))
(show (query requests (tabu (route) (requests (count)) (p95 (round (quantile 0.95 ms) 1))) (sort (desc p95))))

package corners

import "github.com/memlisp/memlisp/bench/duel"

// Scans is scan and scan_order on awkward columns, with awkward callbacks.
var Scans = family("Corner scans", []set{
	{tables: []string{"events"}, workloads: eventScans},
	{tables: []string{"sales", "products"}, prepare: prepareCallbacks, workloads: callbackScans},
	{tables: []string{"wide"}, workloads: []duel.Workload{
		scanning("five of 200 columns", single,
			`(scan nil "wide" '(n17 n140 s3) (lambda (a b s) (and (< a 15) (> b 20) (not (equal? s "Q")))) '(n90 x7) * + 0)`,
			`SELECT sum(n90 * x7) FROM wide WHERE n17 < 15 AND n140 > 20 AND s3 <> 'Q'`),
	}},
})

func scanning(name, rows, scheme, sql string) duel.Workload {
	w := duel.Workload{Name: name, Scheme: scheme, SQL: sql, Rows: rows}
	if rows == entries {
		w.Check = sql + " ORDER BY 1"
	}
	return w
}

var eventScans = []duel.Workload{
	scanning("long strings: equality", single,
		`(scan nil "events" '(url) (lambda (u) (equal? u "https://example.com/help/c4ca4238a0b923820dcc509a6f75849b?from=12345678")) '() (lambda () 1) + 0)`,
		`SELECT count(*) FROM events WHERE url = 'https://example.com/help/c4ca4238a0b923820dcc509a6f75849b?from=12345678'`),
	scanning("long strings: prefix", single,
		`(scan nil "events" '(url) (lambda (u) (string-prefix? "https://example.com/shop/" u)) '(reading) + 0)`,
		`SELECT sum(reading) FROM events WHERE starts_with(url, 'https://example.com/shop/')`),
	scanning("long strings: contains", single,
		`(scan nil "events" '(url) (lambda (u) (string-contains u "abc")) '() (lambda () 1) + 0)`,
		`SELECT count(*) FROM events WHERE contains(url, 'abc')`),
	scanning("long strings: like", single,
		`(scan nil "events" '(url) (lambda (u) (like u "%/blog/%from=1%")) '() (lambda () 1) + 0)`,
		`SELECT count(*) FROM events WHERE url LIKE '%/blog/%from=1%'`),
	scanning("long strings: regexp", single,
		`(scan nil "events" '(url) (lambda (u) (regexp-match? "/(shop|help)/[0-9]{3}[a-f]" u)) '() (lambda () 1) + 0)`,
		`SELECT count(*) FROM events WHERE regexp_matches(url, '/(shop|help)/[0-9]{3}[a-f]')`),
	scanning("long strings: length", single,
		`(scan nil "events" '() all '(url) string-length + 0)`,
		`SELECT sum(length(url)) FROM events`),
	scanning("long strings: by-key on a substring", entries,
		`(scan nil "events" '() all '(url) (lambda (u) (cons (substring u 20 24) 1)) (by-key +))`,
		`SELECT substring(url, 21, 4), count(*) FROM events GROUP BY 1`),
	scanning("long strings: upper case", single,
		`(scan nil "events" '(url) (lambda (u) (string-contains? (string-upcase u) "/SHOP/A")) '() (lambda () 1) + 0)`,
		`SELECT count(*) FROM events WHERE contains(upper(url), '/SHOP/A')`),
	scanning("long strings: greatest concatenation", single,
		`(scan nil "events" '() all '(visitor url) (lambda (v u) (concat v " at " u)) max)`,
		`SELECT max(visitor || ' at ' || url) FROM events`),
	scanning("strings: a number cut out of each", single,
		`(scan nil "events" '() all '(visitor) (lambda (v) (string->number (substring v 5))) + 0)`,
		`SELECT sum(substring(visitor, 6)::BIGINT) FROM events`),
	scanning("raw floats: range and products", single,
		`(scan nil "events" '(reading) (lambda (r) (< 0 r 100)) '(reading weight) * + 0)`,
		`SELECT sum(reading * weight) FROM events WHERE reading > 0 AND reading < 100`),
	scanning("raw floats: histogram of logarithms", entries,
		`(scan nil "events" '() all '(weight) (lambda (w) (cons (exact (floor (log w))) 1)) (by-key +))`,
		`SELECT floor(ln(weight))::BIGINT, count(*) FROM events GROUP BY 1`),
	scanning("skew: by-key on integers", entries,
		`(scan nil "events" '() all '(hot reading) cons (by-key +))`,
		`SELECT hot, sum(reading) FROM events GROUP BY 1`),
	scanning("skew: by-key on strings", entries,
		`(scan nil "events" '() all '(city weight) cons (by-key max))`,
		`SELECT city, max(weight) FROM events GROUP BY 1`),
	scanning("mostly nil: sum", single,
		`(scan nil "events" '() all '(refund) + 0)`,
		`SELECT sum(refund) FROM events`),
	scanning("mostly nil: two conditions", single,
		`(scan nil "events" '(failure note) (lambda (f n) (or (>= f 500) (like n "%ticket 9%"))) '(refund) (lambda (r) (coalesce r 1)) + 0)`,
		`SELECT sum(coalesce(refund, 1)) FROM events WHERE failure >= 500 OR note LIKE '%ticket 9%'`),
	scanning("timestamps: working hours", single,
		`(scan nil "events" '(moment) (lambda (t) (and (<= 9 (hour t) 16) (< (weekday t) 6))) '(reading) + 0)`,
		`SELECT coalesce(sum(reading), 0) FROM events WHERE hour(moment) BETWEEN 9 AND 16 AND isodow(moment) < 6`),
	scanning("timestamps: by-key on buckets", entries,
		`(scan nil "events" '() all '(moment reading) (lambda (t r) (cons (bucket (minutes 15) t) r)) (by-key +))`,
		`SELECT time_bucket(INTERVAL 15 MINUTE, moment), sum(reading) FROM events GROUP BY 1`),
	scanning("case on a computed value", single,
		`(scan nil "events" '() all '(token reading) (lambda (k r) (case (modulo k 10) ((0 1 2) r) ((3 4) (* 2 r)) (else 0.0))) + 0)`,
		`SELECT sum(CASE WHEN token % 10 IN (0, 1, 2) THEN reading WHEN token % 10 IN (3, 4) THEN 2 * reading ELSE 0 END) FROM events`),
	scanning("a loop for each row", single,
		`(scan nil "events" '() all '(id) (lambda (id) (do ((n id (quotient n 10)) (sum 0 (+ sum (remainder n 10)))) ((= n 0) sum))) + 0)`,
		`SELECT sum(list_sum(list_transform([1, 10, 100, 1000, 10000, 100000, 1000000, 10000000], lambda p: id // p % 10))) FROM events`),
	scanning("the row with the greatest value", `(list result)`,
		`(scan nil "events" '() all '(id reading) list (lambda (best row) (if (> (cadr row) (cadr best)) row best)) '(0 -1000.0))`,
		`SELECT arg_max(id, reading), max(reading) FROM events`),
}

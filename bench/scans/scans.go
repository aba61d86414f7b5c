// Package scans measures scan and scan_order beside DuckDB.
package scans

import (
	"context"
	"errors"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/duel"
	"github.com/memlisp/memlisp/bench/measure"
)

// Family is the workloads that have targets.
var Family = measure.Family{Name: "Scans", Mean: 4, Run: func(c measure.Config, report *measure.Report) error {
	return withRing(c, func(ring *duel.Ring) error {
		if err := addSize(c, report, ring); err != nil {
			return err
		}
		return ring.Run(report, workloads)
	})
}}

// Others is workloads off the beaten track, each of which should at least keep up.
var Others = measure.Family{Name: "Other scans", Run: func(c measure.Config, report *measure.Report) error {
	return withRing(c, func(ring *duel.Ring) error { return ring.Run(report, others) })
}}

const definitions = `
(define (all) true)
(define (on-the-side? region) (string-suffix? "ST" (string-upcase region)))
(define (by-first rows) (sort rows < car))
(define (entries table)
  (by-first (map (lambda (entry) (if (list? (cdr entry)) entry (list (car entry) (cdr entry))))
                 (hash-table->alist table))))`

// What turns a result into rows.
const (
	single  = `(list (list result))`
	entries = `(entries result)`
)

var workloads = []duel.Workload{
	{
		Name: "sum", Rows: single, Target: 2,
		Scheme: `(scan nil "sales" '() all '(qty) + 0)`,
		SQL:    `SELECT sum(qty) FROM sales`,
	},
	{
		Name: "three conditions, sum of products", Rows: single, Target: 2,
		Scheme: `(scan nil "sales" '(store discount qty) (lambda (s d q) (and (< s 100) (<= 0.05 d 0.07) (< q 24)))
		           '(price discount) (lambda (p d) (* p d)) + 0)`,
		SQL: `SELECT sum(price * discount) FROM sales WHERE store < 100 AND discount BETWEEN 0.05 AND 0.07 AND qty < 24`,
	},
	{
		Name: "string equality", Rows: single, Target: 2,
		Scheme: `(scan nil "sales" '(region) (lambda (r) (equal? r "west")) '() (lambda () 1) + 0)`,
		SQL:    `SELECT count(*) FROM sales WHERE region = 'west'`,
	},
	{
		Name: "helper procedure on a string", Rows: single, Target: 2,
		Scheme: `(scan nil "sales" '(region) (lambda (r) (on-the-side? r)) '(qty) + 0)`,
		SQL:    `SELECT sum(qty) FROM sales WHERE suffix(upper(region), 'ST')`,
	},
	{
		Name: "date range", Rows: single, Target: 2,
		Scheme: `(scan nil "sales" '(day) (lambda (d) (<= "2024-03-01" d "2024-05-31")) '(price) + 0)`,
		SQL:    `SELECT sum(price) FROM sales WHERE day BETWEEN '2024-03-01' AND '2024-05-31'`,
	},
	{
		Name: "by-key, 8 keys", Rows: entries, Target: 2,
		Scheme: `(scan nil "sales" '() all '(region qty price) (lambda (r q p) (cons r (* q p))) (by-key +))`,
		SQL:    `SELECT region, sum(qty * price) FROM sales GROUP BY region`,
		Check:  `SELECT region, sum(qty * price) FROM sales GROUP BY region ORDER BY region`,
	},
	{
		Name: "by-key, 50,000 keys", Rows: entries, Target: 2,
		Scheme: `(scan nil "sales" '() all '(sku qty) cons (by-key +))`,
		SQL:    `SELECT sku, sum(qty) FROM sales GROUP BY sku`,
		Check:  `SELECT sku, sum(qty) FROM sales GROUP BY sku ORDER BY sku`,
	},
	{
		Name: "top 10", Rows: `(reverse result)`, Target: 2,
		Scheme: `(scan_order nil "sales" '() all '(price) '(true) 0 10 '(id price) list (lambda (rows row) (cons row rows)) '())`,
		SQL:    `SELECT id, price FROM sales ORDER BY price DESC LIMIT 10`,
		Check:  `SELECT id, price FROM sales ORDER BY price DESC, id LIMIT 10`,
	},
	{
		Name: "update of 0.5% of rows", Target: 2,
		Scheme: `(scan nil "sales" '(store) (lambda (s) (= s 17)) '(qty) (lambda (qty $update) ($update (list "qty" (+ qty 1)))))`,
		SQL:    `UPDATE sales SET qty = qty + 1 WHERE store = 17`,
		Rows:   `(list (list (scan nil "sales" '() all '(qty id) * + 0)))`,
		Check:  `SELECT sum(qty * id) FROM sales`,
	},
	{
		// An update leaves work to the next reader, which this one includes.
		Name: "that update, then the sum", Rows: single, Aside: true,
		Scheme: `(scan nil "sales" '(store) (lambda (s) (= s 18)) '(qty) (lambda (qty $update) ($update (list "qty" (+ qty 1)))))
		         (scan nil "sales" '() all '(qty) + 0)`,
		SQL:   `UPDATE sales SET qty = qty + 1 WHERE store = 18; SELECT sum(qty) FROM sales`,
		Check: `SELECT sum(qty) FROM sales`,
	},
}

func withRing(c measure.Config, run func(*duel.Ring) error) error {
	ring, err := duel.Open(c, "sales")
	if err != nil {
		return err
	}
	if err = ring.Prepare(definitions, ""); err == nil {
		err = run(ring)
	}
	return errors.Join(err, ring.Close())
}

func addSize(c measure.Config, report *measure.Report, ring *duel.Ring) error {
	value, err := ring.Interp.Eval(context.Background(), `(scan nil (describe nil "sales") '() all '(bytes) + 0)`)
	if err != nil {
		return err
	}
	bytes, err := memlisp.As[float64](value)
	report.Add(measure.Result{
		Workload: "size of a row in memory", Ours: measure.Quantity{Amount: bytes / float64(c.Rows), Unit: "B"},
		Theirs: measure.Quantity{Amount: 15, Unit: "B"}, Peer: "at most", Target: 1, Aside: true,
	})
	return err
}

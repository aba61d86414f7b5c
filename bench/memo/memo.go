// Package memo measures answers from stored results beside computing them again.
package memo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/duel"
	"github.com/memlisp/memlisp/bench/measure"
)

// Family has memlisp itself as its peer, with memoization off.
var Family = measure.Family{Name: "Memo", Run: run}

// A workload is an expression that gives a list of rows. A %d in it is the number of the run.
type workload struct {
	name   string
	stored string // makes the entries
	before string // runs before each timing
	timed  string
	target float64
}

func store(ops string) string { return "(memo-set! (query sales " + ops + "))" }

func onSales(ops string) string { return "(rows (query sales " + ops + "))" }

const (
	byRegion = `(tabu (region) (revenue (sum (* qty price))) (n (count)))`
	byStore  = `(tabu (region store) (revenue (sum (* qty price))) (n (count)))`
	topBuyer = `(sel (> qty 5)) (tabu (customer) (spent (sum price))) (sort (desc spent)) (limit 10)`

	insertRow = `(insert nil "sales" '(region qty price) '(("west" 3 9.5)))`
	updateRow = `(scan nil "sales" '(id) (lambda (id) (= id 5000)) '(qty $update) (lambda (q $update) ($update (list "qty" (- 51 q)))))`
	updateAny = `(let ((wanted (modulo (* %d 1037389) (row-count sales))))
	               (scan nil "sales" '(id) (lambda (id) (= id wanted))
	                     '(price $update) (lambda (p $update) ($update (list "price" (if (= p 9.5) 8.5 9.5))))))`

	sumScan     = `(list (list (memo-scan nil "sales" '() (lambda () #t) '(qty price) (lambda (q p) (* q p)) + 0)))`
	byKeyScan   = `(map (lambda (p) (list (car p) (cdr p))) (hash-table->alist (memo-scan nil "sales" '() (lambda () #t) '(region qty price) (lambda (r q p) (cons r (* q p))) (by-key +))))`
	ownReducers = `(list (list (memo-scan nil "sales" '(qty) (lambda (q) (> q 40)) '(sku) values gcd 0 gcd)))`
)

var workloads = []workload{
	{name: "repeated: tabu, 8 groups", stored: store(byRegion), timed: onSales(byRegion), target: 200},
	{name: "repeated: top ten customers", stored: store(topBuyer), timed: onSales(topBuyer), target: 200},
	{name: "overlapping: more ops", stored: store(byRegion), timed: onSales(byRegion + `(sort (desc revenue)) (limit 3)`), target: 200},
	{name: "overlapping: coarser groups", stored: store(byStore), timed: onSales(byRegion), target: 200},
	{name: "overlapping: a new constant each time", stored: store(byRegion), timed: onSales(byRegion + `(sel (> n %d))`), target: 200},
	{
		name: "overlapping: a narrower bound each time", stored: store(byStore + `(sel (> n 100))`),
		timed: onSales(byStore + `(sel (> n 10%d)) (tabu () (groups (count)))`), target: 200,
	},
	{name: "memo-scan: sum, after an insert", before: insertRow, timed: sumScan, target: 50},
	{name: "memo-scan: sum, after an update", before: updateRow, timed: sumScan, target: 50},
	{name: "memo-scan: sum, after an update of another shard each time", before: updateAny, timed: sumScan, target: 50},
	{name: "memo-scan: by-key, after an insert", before: insertRow, timed: byKeyScan, target: 50},
	{name: "memo-scan: by-key, after an update", before: updateRow, timed: byKeyScan, target: 50},
	{name: "memo-scan: own reducers, after an update", before: updateRow, timed: ownReducers, target: 50},
	{name: "a miss among 1,000 entries", stored: manyEntries, timed: onSales(`(sel (< id (+ %d 9000000))) ` + byRegion), target: 1 / 1.05},
}

// manyEntries are all on the table of the query, and are of the kinds that can match by implication.
const manyEntries = `
  (do ((i 0 (+ i 1))) ((= i 250))
    (memo-set! (query sales (sel (< id i))))
    (memo-set! (query sales (sel (< id i)) (tabu (region) (revenue (sum (* qty price))) (n (count)))))
    (memo-set! (query sales (sel (= id i)) (sort qty)))
    (memo-set! (query sales (sel (< id 100)) (tabu (region) (revenue (sum (* qty i)))))))`

// shortRuns multiplies the runs, since a hit takes microseconds and a miss must be told to within a few percent.
const shortRuns = 30

type bench struct {
	in   *memlisp.Interp
	runs int
}

func run(c measure.Config, report *measure.Report) (err error) {
	path, err := dataset.File(c, "sales", "csv")
	if err != nil {
		return err
	}
	db, err := memlisp.Open("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	b := bench{db.NewInterp(memlisp.WithOSFiles(), memlisp.WithMemoryLimit(16<<30)), shortRuns * c.Runs}
	if _, err := b.eval(fmt.Sprintf(`(load-csv nil "sales" %q) (define sales (table nil "sales"))`, path)); err != nil {
		return err
	}
	for _, w := range workloads {
		if c.Wants(w.name) {
			if err := b.measure(report, w); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	return nil
}

func (b *bench) eval(src string) (memlisp.Value, error) { return b.in.Eval(context.Background(), src) }

func (b *bench) measure(report *measure.Report, w workload) error {
	if _, err := b.eval("(memo-clear!)" + w.stored); err != nil {
		return err
	}
	// The sides take turns, so that a slow moment of the machine falls on both.
	sides := [2]string{w.timed, "(parameterize ((memo-enabled #f)) " + w.timed + ")"}
	var times [2][]time.Duration
	var rows [2][][]any
	turns := 1
	if w.target > 1 {
		turns = 15 // a plain run between any two hits would only empty the processor's caches
	}
	for first := 0; first <= b.runs; first += turns {
		for side, src := range sides {
			for run := first; run < first+turns && run <= b.runs; run++ {
				if _, err := b.eval(numbered(w.before, run)); err != nil {
					return err
				}
				elapsed, got, err := b.once(src, run)
				if err != nil {
					return err
				}
				times[side], rows[side] = append(times[side], elapsed), got
			}
		}
	}
	report.Add(measure.Result{
		Workload: w.name, Ours: measure.Millis(median(times[0][1:])), Theirs: measure.Millis(median(times[1][1:])), Peer: "recomputing",
		Target: w.target, Note: "first run " + measure.Millis(times[0][0]).String(),
	})
	_, got, err := b.once(w.timed, b.runs)
	return errors.Join(err, duel.Compare(got, rows[1]))
}

func numbered(src string, run int) string { return strings.ReplaceAll(src, "%d", strconv.Itoa(run)) }

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func (b *bench) once(src string, run int) (time.Duration, [][]any, error) {
	src = numbered(src, run)
	start := time.Now()
	value, err := b.eval(src)
	elapsed := time.Since(start)
	if err != nil {
		return 0, nil, err
	}
	rows, err := memlisp.As[[][]any](value)
	return elapsed, rows, err
}

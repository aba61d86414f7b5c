package queries

import (
	"context"
	"database/sql"
	"errors"
	"strconv"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/duel"
	"github.com/memlisp/memlisp/bench/measure"
)

const (
	smallScheme = `(define orders (make-table '(id region qty price)
	  (map (lambda (i) (list i (concat "r" (modulo i 5)) (modulo (* i 7) 10) (/ (+ i 0.0) 4))) (iota 100))))`
	smallSQL = `CREATE TABLE orders AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99)
	  SELECT i AS id, 'r' || (i % 5) AS region, i * 7 % 10 AS qty, i / 4.0 AS price FROM n`
)

var smallQueries = []duel.Workload{
	{
		Name:   "100 rows, grouped",
		Scheme: `(rows (query orders (sel (> qty 2)) (tabu (region) (revenue (sum (* qty price))) (n (count))) (sort (desc revenue))))`,
		SQL:    `SELECT region, sum(qty * price) AS revenue, count(*) FROM orders WHERE qty > 2 GROUP BY 1 ORDER BY revenue DESC`,
	},
	{
		Name:   "100 rows, filtered",
		Scheme: `(rows (query orders (sel (= qty 3)) (colord id price)))`,
		SQL:    `SELECT id, price FROM orders WHERE qty = 3`,
	},
}

// addSmall times queries on a small table, on both sides up to the rows as values of the caller's language.
func addSmall(c measure.Config, report *measure.Report) (err error) {
	ctx := context.Background()
	db, err := memlisp.Open("")
	if err != nil {
		return err
	}
	peer, err := sql.Open("sqlite3", ":memory:?_mutex=no")
	if err != nil {
		return errors.Join(err, db.Close())
	}
	defer func() { err = errors.Join(err, peer.Close(), db.Close()) }()
	peer.SetMaxOpenConns(1) // each connection would have a database of its own
	in := db.NewInterp()
	if _, err := in.Eval(ctx, smallScheme); err != nil {
		return err
	}
	if _, err := peer.ExecContext(ctx, smallSQL); err != nil {
		return err
	}
	for _, w := range smallQueries {
		if c.Wants(w.Name) {
			err = errors.Join(err, compareSmall(c, report, in, peer, w))
		}
	}
	return err
}

// compareSmall has SQLite prepare the query anew for each run. An interpreter reads a text that it has seen only once more.
func compareSmall(c measure.Config, report *measure.Report, in *memlisp.Interp, peer *sql.DB, w duel.Workload) error {
	ctx := context.Background()
	if _, err := in.Eval(ctx, "(define (ask) "+w.Scheme+")"); err != nil {
		return err
	}
	theirs, want, err := timeSmall(c, func() ([][]any, error) { return duel.Query(peer, w.SQL) })
	texts := 0
	for _, way := range []struct {
		name string
		run  func() (memlisp.Value, error)
	}{
		{", in a procedure", func() (memlisp.Value, error) { return in.Call(ctx, "ask") }},
		{", from text", func() (memlisp.Value, error) { return in.Eval(ctx, w.Scheme) }},
		{", from a new text each time", func() (memlisp.Value, error) {
			texts++
			return in.Eval(ctx, w.Scheme+" ; "+strconv.Itoa(texts))
		}},
	} {
		ours, value, runErr := timeSmall(c, way.run)
		got, readErr := memlisp.As[[][]any](value)
		if err := errors.Join(err, runErr, readErr, duel.Compare(got, want)); err != nil {
			return err
		}
		report.Add(measure.Result{Workload: w.Name + way.name, Ours: ours, Theirs: theirs, Peer: "SQLite", Target: 1})
	}
	return nil
}

func timeSmall[T any](c measure.Config, query func() (T, error)) (_ measure.Quantity, rows T, _ error) {
	const repeats = 500
	timing, err := c.Time(func() (err error) {
		for i := 0; i < repeats && err == nil; i++ {
			rows, err = query()
		}
		return err
	})
	return measure.Micros(timing.Median, repeats), rows, err
}

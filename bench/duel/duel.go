// Package duel runs a workload in memlisp and in DuckDB on the same tables, and
// checks that the answers agree.
package duel

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"time"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/measure"
)

// A Workload is one job in both languages.
type Workload struct {
	Name        string
	Scheme, SQL string
	// Rows is a Scheme expression that gives the answer as a list of rows, with the
	// value of Scheme in the variable result. Check is the SQL that gives the same
	// rows, if that is not SQL itself. Neither is timed.
	Rows, Check string
	Target      float64
	Aside       bool
}

// A Ring holds the same tables in memlisp, in the schema main, and in both of DuckDB's modes.
type Ring struct {
	DB     *memlisp.DB
	Interp *memlisp.Interp

	config  measure.Config
	peers   []peer
	scratch string
}

type peer struct {
	name string
	db   *sql.DB
}

// Open loads the named tables of package dataset.
func Open(c measure.Config, tables ...string) (_ *Ring, err error) {
	r := &Ring{config: c}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.Close())
		}
	}()
	if r.scratch, err = os.MkdirTemp("", "duel"); err != nil {
		return nil, err
	}
	for _, mode := range [][2]string{{"DuckDB memory", ""}, {"DuckDB file", filepath.Join(r.scratch, "peer.duckdb")}} {
		db, err := dataset.DuckDBFile(c, mode[1], tables...)
		if err != nil {
			return nil, err
		}
		r.peers = append(r.peers, peer{mode[0], db})
	}
	if r.DB, err = memlisp.Open(""); err != nil {
		return nil, err
	}
	r.Interp = r.DB.NewInterp(memlisp.WithOSFiles(), memlisp.WithMemoryLimit(16<<30))
	for _, table := range tables {
		path, err := dataset.File(c, table, "csv")
		if err != nil {
			return nil, err
		}
		if _, err := r.Interp.Call(context.Background(), "load-csv", nil, table, path); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Close closes the databases.
func (r *Ring) Close() (err error) {
	for _, p := range r.peers {
		err = errors.Join(err, p.db.Close())
	}
	if r.DB != nil {
		err = errors.Join(err, r.DB.Close())
	}
	return errors.Join(err, os.RemoveAll(r.scratch))
}

// Prepare runs untimed statements on each side.
func (r *Ring) Prepare(scheme, statements string) error {
	for _, p := range r.peers {
		if statements == "" {
			break
		}
		if _, err := p.db.Exec(statements); err != nil {
			return err
		}
	}
	_, err := r.Interp.Eval(context.Background(), scheme)
	return err
}

// Run measures the workloads that the configuration wants.
func (r *Ring) Run(report *measure.Report, workloads []Workload) error {
	for _, w := range workloads {
		if r.config.Wants(w.Name) {
			if err := r.run(report, w); err != nil {
				return fmt.Errorf("%s: %w", w.Name, err)
			}
		}
	}
	return nil
}

// run times memlisp from source text to its value, and DuckDB to its materialized result,
// without the cost of bringing that into Go.
func (r *Ring) run(report *measure.Report, w Workload) error {
	ctx := context.Background()
	var value memlisp.Value
	ours, err := r.config.Time(func() (err error) {
		value, err = r.Interp.Eval(ctx, w.Scheme)
		return err
	})
	if err != nil {
		return err
	}
	best, theirs := r.peers[0], time.Duration(math.MaxInt64)
	for _, p := range r.peers {
		timing, err := r.config.Time(func() error { _, err := p.db.Exec(w.SQL); return err })
		if err != nil {
			return err
		}
		if timing.Median < theirs {
			best, theirs = p, timing.Median
		}
	}
	if err := r.check(ctx, w, value, best.db); err != nil {
		return err
	}
	report.Add(measure.Result{
		Workload: w.Name, Ours: measure.Millis(ours.Median), Theirs: measure.Millis(theirs), Peer: best.name,
		Target: w.Target, Aside: w.Aside, Note: "first run " + measure.Millis(ours.First).String(),
	})
	return nil
}

func (r *Ring) check(ctx context.Context, w Workload, result memlisp.Value, db *sql.DB) error {
	if err := r.Interp.Define("result", result); err != nil {
		return err
	}
	value, err := r.Interp.Eval(ctx, w.Rows)
	if err != nil {
		return err
	}
	ours, err := memlisp.As[[][]any](value)
	if err != nil {
		return err
	}
	if w.Check == "" {
		w.Check = w.SQL
	}
	theirs, err := Query(db, w.Check)
	if err != nil {
		return err
	}
	return Compare(ours, theirs)
}

// Query returns all rows of an SQL query.
func Query(db *sql.DB, query string) (all [][]any, err error) {
	rows, err := db.Query(query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row, places := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			places[i] = &row[i]
		}
		all, err = append(all, row), rows.Scan(places...)
	}
	return all, err
}

// Compare returns an error for the first row that differs. Floats may differ by rounding.
func Compare(ours, theirs [][]any) error {
	if len(ours) != len(theirs) {
		return fmt.Errorf("memlisp gives %d rows and DuckDB %d", len(ours), len(theirs))
	}
	for i, row := range ours {
		same := len(row) == len(theirs[i])
		for j := 0; same && j < len(row); j++ {
			same = agree(row[j], theirs[i][j])
		}
		if !same {
			return fmt.Errorf("row %d is %v in memlisp and %v in DuckDB", i+1, row, theirs[i])
		}
	}
	return nil
}

func agree(a, b any) bool {
	if a, ok := a.(time.Time); ok {
		b, ok := b.(time.Time)
		return ok && a.Equal(b)
	}
	x, inexactA := float(a)
	y, inexactB := float(b)
	return fmt.Sprint(a) == fmt.Sprint(b) || (inexactA || inexactB) && math.Abs(x-y) <= 1e-9*max(1, math.Abs(x))
}

// float returns a number as a float, or NaN for anything else, and whether it was one.
func float(v any) (_ float64, inexact bool) {
	if f, ok := v.(float64); ok {
		return f, true
	}
	if n, ok := new(big.Float).SetString(fmt.Sprint(v)); ok {
		f, _ := n.Float64()
		return f, false
	}
	return math.NaN(), false
}

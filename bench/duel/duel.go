// Package duel runs a workload in memlisp and in DuckDB on the same tables, and
// checks that the answers agree.
package duel

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/measure"
	"github.com/memlisp/memlisp/persist/parquet"
)

// A Workload is one job in both languages.
type Workload struct {
	Name        string
	Scheme, SQL string
	// Rows is a Scheme expression that gives the answer as a list of rows, with the
	// value of Scheme in the variable result. Check is the SQL that gives the same
	// rows, if that is not SQL itself. Neither is timed.
	Rows, Check string
	// Ours and Theirs take the place of Scheme and SQL where the job is done from Go.
	Ours   func(*Ring) error
	Theirs func(*sql.DB) error
	// Before and BeforeSQL run ahead of each timing, such as to drop what the last one made.
	Before, BeforeSQL string
	Target            float64
	Aside             bool
}

// A Ring holds the same tables in memlisp, in the schema main, and in both of DuckDB's modes.
type Ring struct {
	DB      *memlisp.DB
	Interp  *memlisp.Interp
	Config  measure.Config
	Scratch string // a directory that Close removes

	peers []peer
}

type peer struct {
	name string
	db   *sql.DB
}

// Open loads the named tables of package dataset.
func Open(c measure.Config, tables ...string) (_ *Ring, err error) {
	r := &Ring{Config: c}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.Close())
		}
	}()
	if r.Scratch, err = os.MkdirTemp("", "duel"); err != nil {
		return nil, err
	}
	inMemory, err := dataset.DuckDB(c, tables...)
	if err != nil {
		return nil, err
	}
	r.peers = append(r.peers, peer{"DuckDB memory", inMemory})
	onFile, err := dataset.DuckDBFile(c, filepath.Join(r.Scratch, "peer.duckdb"), tables[0], tables[1:]...)
	if err != nil {
		return nil, err
	}
	r.peers = append(r.peers, peer{"DuckDB file", onFile})
	if r.DB, err = memlisp.Open(""); err != nil {
		return nil, err
	}
	r.Interp = r.DB.NewInterp(memlisp.WithOSFiles(), memlisp.WithFormat(parquet.Format()), memlisp.WithMemoryLimit(16<<30))
	for _, table := range tables {
		path, err := dataset.File(c, table, "parquet")
		if err != nil {
			return nil, err
		}
		if _, err := r.Interp.Call(context.Background(), "load-parquet", nil, table, path); err != nil {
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
	return errors.Join(err, os.RemoveAll(r.Scratch))
}

// EachPeer calls f with DuckDB in each of its modes.
func (r *Ring) EachPeer(f func(*sql.DB) error) (err error) {
	for _, p := range r.peers {
		err = errors.Join(err, f(p.db))
	}
	return err
}

// Prepare runs untimed statements on each side.
func (r *Ring) Prepare(scheme, statements string) error {
	_, err := r.Interp.Eval(context.Background(), scheme)
	return errors.Join(err, r.EachPeer(func(db *sql.DB) error { return execute(db, statements) }))
}

func execute(db *sql.DB, statements string) error {
	if statements == "" {
		return nil
	}
	_, err := db.Exec(statements)
	return err
}

// Run measures the workloads that the configuration wants.
func (r *Ring) Run(report *measure.Report, workloads []Workload) error {
	for _, w := range workloads {
		if r.Config.Wants(w.Name) {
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
	if w.Ours == nil {
		w.Ours = func(*Ring) (err error) { value, err = r.Interp.Eval(ctx, w.Scheme); return err }
	}
	if w.Theirs == nil {
		w.Theirs = func(db *sql.DB) error { return execute(db, w.SQL) }
	}
	ours, err := r.Config.TimeAfter(func() error { _, err := r.Interp.Eval(ctx, w.Before); return err }, func() error { return w.Ours(r) })
	if err != nil {
		return err
	}
	best, theirs := r.peers[0], time.Duration(math.MaxInt64)
	for _, p := range r.peers {
		timing, err := r.Config.TimeAfter(func() error { return execute(p.db, w.BeforeSQL) }, func() error { return w.Theirs(p.db) })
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

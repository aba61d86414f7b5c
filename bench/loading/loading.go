// Package loading measures reading and writing files beside DuckDB, and tests that each reads what the other writes.
package loading

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/measure"
	"github.com/memlisp/memlisp/persist/parquet"
)

// Family is the loading of files into a table in memory.
var Family = measure.Family{Name: "Loading", Run: run}

// A workload is one file to load, and the least ratio that is wanted.
type workload struct {
	name, format string
	target       float64
	// query makes the file from sales and options says how. Without one, the file is sales itself.
	query, options string
}

// events has what sales lacks: long and quoted text, timestamps and floats of full length.
const events = `SELECT id, day + to_seconds(sku) AS at, md5(id::VARCHAR) AS token, price / 7 AS ratio, qty > 25 AS flag,
	'Order ' || sku || ', "' || region || '" store' AS note FROM sales WHERE id % 4 = 0`

var workloads = []workload{
	{name: "CSV", format: "csv", target: 1.5},
	{name: "Parquet", format: "parquet", target: 1},
	{name: "CSV, all quoted", format: "csv", query: "FROM sales WHERE id % 4 = 0", options: "(FORCE_QUOTE *)"},
	{name: "CSV of text and times", format: "csv", query: events},
	{name: "Parquet of text and times", format: "parquet", query: events},
	{name: "JSON Lines", format: "jsonl", query: "FROM sales WHERE id % 4 = 0"},
}

func run(c measure.Config, r *measure.Report) error {
	scratch, err := os.MkdirTemp("", "memlisp-loading")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	for _, w := range workloads {
		if err := w.measure(c, r, scratch); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	for _, format := range []string{"csv", "parquet"} {
		if err := errors.Join(measureWriting(c, r, format, scratch), measurePeak(c, r, format)); err != nil {
			return fmt.Errorf("%s: %w", format, err)
		}
	}
	return nil
}

// A pair is an empty database of each side.
type pair struct {
	db     *memlisp.DB
	ours   *memlisp.Interp
	theirs *sql.DB
}

func newInterp() (*memlisp.DB, *memlisp.Interp, error) {
	db, err := memlisp.Open("")
	if err != nil {
		return nil, nil, err
	}
	return db, db.NewInterp(memlisp.WithOSFiles(), memlisp.WithFormat(parquet.Format()), memlisp.WithMemoryLimit(0), memlisp.WithNotices(func(string) {})), nil
}

func newPair() (p pair, err error) {
	if p.db, p.ours, err = newInterp(); err == nil {
		p.theirs, err = dataset.OpenDuckDB("")
	}
	return p, err
}

func (p pair) close() { _ = errors.Join(p.db.Close(), p.theirs.Close()) }

func (p pair) eval(format string, args ...any) error {
	_, err := p.ours.Eval(context.Background(), fmt.Sprintf(format, args...))
	return err
}

func (p pair) exec(format string, args ...any) error {
	_, err := p.theirs.Exec(fmt.Sprintf(format, args...))
	return err
}

// agree checks that a file holds the rows of DuckDB's table t.
func (p pair) agree(path string) error {
	var same bool
	const fingerprint = "(SELECT (count(*), sum(hash(t))) FROM %s t)"
	err := p.theirs.QueryRow(fmt.Sprintf("SELECT "+fingerprint+" = "+fingerprint, "t", dataset.Quote(path))).Scan(&same)
	if err == nil && !same {
		return errors.New("the two tables differ")
	}
	return err
}

func (w workload) file(c measure.Config, scratch string) (string, error) {
	if w.query == "" {
		return dataset.File(c, "sales", w.format)
	}
	db, err := dataset.DuckDB(c, "sales")
	if err != nil {
		return "", err
	}
	path := filepath.Join(scratch, "input."+w.format)
	_, err = db.Exec(fmt.Sprintf("COPY (%s) TO %s %s", w.query, dataset.Quote(path), w.options))
	return path, errors.Join(err, db.Close())
}

func (w workload) measure(c measure.Config, r *measure.Report, scratch string) error {
	if !c.Wants(w.name) {
		return nil
	}
	path, err := w.file(c, scratch)
	if err != nil {
		return err
	}
	p, err := newPair()
	if err != nil {
		return err
	}
	defer p.close()
	ours, theirs, err := timeBoth(c,
		func() error {
			return p.eval(`(guard (e (#t nil)) (drop-table nil "t")) (load-%s nil "t" %q)`, w.format, path)
		},
		func() error { return p.exec("DROP TABLE IF EXISTS t; CREATE TABLE t AS FROM %s", dataset.Quote(path)) })
	if err != nil {
		return err
	}
	loaded := filepath.Join(scratch, "loaded.parquet")
	if err := errors.Join(p.eval(`(write-parquet (table nil "t") %q)`, loaded), p.agree(loaded)); err != nil {
		return err
	}
	r.Add(measure.Result{Workload: w.name, Ours: ours, Theirs: theirs, Peer: "DuckDB", Target: w.target, Note: sizeOf(path)})
	return nil
}

func timeBoth(c measure.Config, runOurs, runTheirs func() error) (ours, theirs measure.Quantity, err error) {
	ourTime, err := c.Time(runOurs)
	if err != nil {
		return ours, theirs, err
	}
	theirTime, err := c.Time(runTheirs)
	return measure.Millis(ourTime.Median), measure.Millis(theirTime.Median), err
}

func sizeOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	return measure.Megabytes(info.Size()).String()
}

func measureWriting(c measure.Config, r *measure.Report, format, scratch string) error {
	name := "write-" + format
	if !c.Wants(name) {
		return nil
	}
	source, err := dataset.File(c, "sales", "parquet")
	if err != nil {
		return err
	}
	p, err := newPair()
	if err != nil {
		return err
	}
	defer p.close()
	if err := errors.Join(p.eval(`(load-parquet nil "t" %q)`, source), p.exec("CREATE TABLE t AS FROM %s", dataset.Quote(source))); err != nil {
		return err
	}
	ourFile, theirFile := filepath.Join(scratch, "ours."+format), filepath.Join(scratch, "theirs."+format)
	ours, theirs, err := timeBoth(c,
		func() error { return p.eval(`(%s (table nil "t") %q)`, name, ourFile) },
		func() error { return p.exec("COPY t TO %s", dataset.Quote(theirFile)) })
	if err := errors.Join(err, p.agree(ourFile)); err != nil {
		return err
	}
	r.Add(measure.Result{Workload: name, Ours: ours, Theirs: theirs, Peer: "DuckDB", Note: sizeOf(ourFile) + " against " + sizeOf(theirFile)})
	return nil
}

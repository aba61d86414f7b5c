package loading

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/measure"
)

// A Transfer is some rows, loaded from a file that DuckDB wrote or exported from a table in memory.
type Transfer struct {
	Name   string
	Format string // the file's extension, such as "csv.gz"
	// The rows are those of a table of package dataset, or what Select makes of it.
	Table, Select string
	// Options is how DuckDB writes the file to load, and Reader how it reads that, with %s for the path.
	Options, Reader string
	// Export, unless it is empty, is what to write of the rows, which are the table t.
	// ExportSQL says the same, if that is not all of t.
	Export, ExportSQL string
	Target            float64 // 1 if it is zero
}

// Run measures the transfers that the configuration wants.
func Run(c measure.Config, r *measure.Report, transfers []Transfer) error {
	for _, t := range transfers {
		if !c.Wants(t.Name) {
			continue
		}
		result, err := t.measure(c)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		result.Workload, result.Peer, result.Target = t.Name, "DuckDB", cmp.Or(t.Target, 1)
		r.Add(result)
	}
	return nil
}

func (t Transfer) measure(c measure.Config) (result measure.Result, err error) {
	scratch, err := os.MkdirTemp("", "memlisp-loading")
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	p, err := newPair()
	if err != nil {
		return result, err
	}
	defer p.close()
	if t.Export != "" {
		return t.export(c, p, scratch)
	}
	return t.load(c, p, scratch)
}

// input gives the path of a file that holds the rows.
func (t Transfer) input(c measure.Config, p pair, format, scratch string) (string, error) {
	if t.Select == "" {
		return dataset.File(c, t.Table, format)
	}
	source, err := dataset.File(c, t.Table, "parquet")
	if err != nil {
		return "", err
	}
	path := filepath.Join(scratch, "input."+format)
	if err := p.exec("CREATE VIEW %s AS FROM %s; COPY (%s) TO %s %s", t.Table, dataset.Quote(source), t.Select, dataset.Quote(path), t.Options); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return "", err
	}
	return path, errors.Join(file.Sync(), file.Close()) // or the disk would be busy during the timings
}

// procedure returns the end of the names of the format's procedures.
func (t Transfer) procedure() string {
	name, _, _ := strings.Cut(t.Format, ".")
	return name
}

func (t Transfer) load(c measure.Config, p pair, scratch string) (result measure.Result, err error) {
	path, err := t.input(c, p, t.Format, scratch)
	if err != nil {
		return result, err
	}
	result, err = timeBoth(c,
		func() error {
			return p.eval(`(guard (e (#t nil)) (drop-table nil "t")) (load-%s nil "t" %q)`, t.procedure(), path)
		},
		func() error {
			return p.exec("DROP TABLE IF EXISTS t; CREATE TABLE t AS FROM "+cmp.Or(t.Reader, "%s"), dataset.Quote(path))
		})
	result.Note = sizeOf(path)
	loaded := filepath.Join(scratch, "loaded.parquet")
	return result, cmp.Or(err, p.eval(`(write-parquet (table nil "t") %q)`, loaded), p.agree("FROM t", loaded))
}

func (t Transfer) export(c measure.Config, p pair, scratch string) (result measure.Result, err error) {
	source, err := t.input(c, p, "parquet", scratch)
	if err != nil {
		return result, err
	}
	if err := errors.Join(p.eval(`(load-parquet nil "t" %q) (define t (table nil "t"))`, source), p.exec("CREATE TABLE t AS FROM %s", dataset.Quote(source))); err != nil {
		return result, err
	}
	query := cmp.Or(t.ExportSQL, "FROM t")
	ours, theirs := filepath.Join(scratch, "ours."+t.Format), filepath.Join(scratch, "theirs."+t.Format)
	result, err = timeBoth(c,
		func() error { return p.eval(`(write-%s %s %q)`, t.procedure(), t.Export, ours) },
		func() error { return p.exec("COPY (%s) TO %s", query, dataset.Quote(theirs)) })
	result.Note = sizeOf(ours) + " against " + sizeOf(theirs)
	return result, cmp.Or(err, p.agree(query, ours))
}

func timeBoth(c measure.Config, runOurs, runTheirs func() error) (measure.Result, error) {
	ours, err := c.Time(runOurs)
	if err != nil {
		return measure.Result{}, err
	}
	theirs, err := c.Time(runTheirs)
	return measure.Result{Ours: measure.Millis(ours.Median), Theirs: measure.Millis(theirs.Median)}, err
}

func sizeOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	return measure.Megabytes(info.Size()).String()
}

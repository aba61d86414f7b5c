package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/measure"
	"github.com/memlisp/memlisp/persist/parquet"
)

// A stored is one table, in a closed database of each side.
type stored struct {
	table        string
	columns      []string // to open and sum
	sizeTarget   float64
	ours, theirs string
}

func (s stored) sizeName() string             { return s.table + " on disk" }
func (s stored) sumName(column string) string { return "open and sum " + s.table + "." + column }

func measureStored(c measure.Config, r *measure.Report, scratch string) error {
	for _, s := range []stored{
		{table: "sales", columns: []string{"qty", "sku", "price", "discount", "customer"}, sizeTarget: 1 / 0.8},
		{table: "ticks", columns: []string{"size"}},
	} {
		s.columns = slices.DeleteFunc(s.columns, func(column string) bool { return !c.Wants(s.sumName(column)) })
		if len(s.columns) == 0 && !c.Wants(s.sizeName()) {
			continue
		}
		s.ours, s.theirs = filepath.Join(scratch, s.table), filepath.Join(scratch, s.table+".duckdb")
		if err := s.measure(c, r); err != nil {
			return fmt.Errorf("%s: %w", s.table, err)
		}
	}
	return nil
}

func (s stored) measure(c measure.Config, r *measure.Report) error {
	if err := s.create(c); err != nil {
		return err
	}
	for _, column := range s.columns {
		if err := s.measureSum(c, r, column); err != nil {
			return err
		}
	}
	ours, ourErr := bytesUnder(s.ours)
	theirs, theirErr := bytesUnder(s.theirs)
	if err := errors.Join(ourErr, theirErr); err != nil || !c.Wants(s.sizeName()) {
		return err
	}
	r.Add(measure.Result{Workload: s.sizeName(), Ours: measure.Megabytes(ours), Theirs: measure.Megabytes(theirs), Peer: "DuckDB", Target: s.sizeTarget})
	return nil
}

func (s stored) create(c measure.Config) error {
	source, err := dataset.File(c, s.table, "parquet")
	if err != nil {
		return err
	}
	theirs, err := dataset.DuckDBFile(c, s.theirs, s.table)
	if err != nil {
		return err
	}
	ours, err := memlisp.Open(s.ours)
	if err != nil {
		return errors.Join(err, theirs.Close())
	}
	_, err = interpOf(ours).Eval(context.Background(), fmt.Sprintf(`(load-parquet nil %q %q)`, s.table, source))
	return errors.Join(err, ours.Close(), theirs.Close())
}

func interpOf(db *memlisp.DB) *memlisp.Interp {
	return db.NewInterp(memlisp.WithOSFiles(), memlisp.WithFormat(parquet.Format()), memlisp.WithMemoryLimit(0))
}

func bytesUnder(path string) (bytes int64, err error) {
	err = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += info.Size()
		}
		return err
	})
	return bytes, err
}

// Package views measures writing one row and then reading from a view, and the same for many rows.
package views

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memlisp/memlisp/bench/measure"
)

// Family compares a view with DuckDB, which recomputes it, with SQLite, where a trigger
// or an index keeps it, and with itself on a tenth of the rows.
var Family = measure.Family{Name: "Views", Run: run}

// Row i of the table has the sku i·stride modulo the number of groups.
const stride = 7919

// An engine holds a table with a view.
type engine interface {
	// step writes a row, and reads from the view.
	step(ctx context.Context, id, sku, qty int64) (int64, error)
	Close() error
}

// A shape is a workload at one size.
type shape struct {
	workload
	rows int64
}

func (s shape) key(id int64) int64 { return id * stride % s.groups }

// row returns the values of step i.
func (s shape) row(i int64) (id, sku, qty int64) {
	if id = s.rows + i; s.old {
		id = i * stride % s.rows
	}
	return id, s.key(id), (s.rows + i) % 50
}

// A trial is the time of one step, and the answers of all.
type trial struct {
	measure.Quantity
	answers []int64
}

func try(c measure.Config, s shape, steps int, open func(context.Context, shape) (engine, error)) (t trial, err error) {
	ctx := context.Background()
	e, err := open(ctx, s)
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	timing, err := c.Time(func() error {
		for range steps {
			id, sku, qty := s.row(int64(len(t.answers)))
			answer, err := e.step(ctx, id, sku, qty)
			if err != nil {
				return err
			}
			t.answers = append(t.answers, answer)
		}
		return nil
	})
	t.Quantity = measure.Micros(timing.Median, steps)
	return t, err
}

func run(c measure.Config, report *measure.Report) error {
	for _, w := range workloads {
		if c.Wants(w.name) {
			if err := w.run(c, report); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	return runBulk(c, report)
}

var errDiffer = errors.New("the answers differ")

func (w workload) run(c measure.Config, report *measure.Report) error {
	const steps = 10_000
	large, small := shape{w, int64(c.Rows)}, shape{w, int64(c.Rows / 10)}
	ours, err1 := try(c, large, steps, openMemlisp)
	oursSmall, err2 := try(c, small, steps, openMemlisp)
	lite, err3 := try(c, small, steps, openSQLite)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	if !slices.Equal(lite.answers, oursSmall.answers) {
		return errDiffer
	}
	target := 0.0
	if w.recompute {
		duck, err := try(c, large, 2, openDuckDB)
		if err != nil {
			return err
		}
		if !slices.Equal(duck.answers, ours.answers[:len(duck.answers)]) {
			return errDiffer
		}
		target = 1
		report.Add(measure.Result{Workload: w.name, Ours: ours.Quantity, Theirs: duck.Quantity, Peer: "DuckDB", Target: 1000})
	}
	report.Add(measure.Result{Workload: w.name, Ours: ours.Quantity, Theirs: lite.Quantity, Peer: "SQLite", Target: target, Note: "SQLite has a tenth of the rows"})
	report.Add(measure.Result{Workload: w.name, Ours: ours.Quantity, Theirs: oursSmall.Quantity, Peer: "memlisp", Note: "on a tenth of the rows"})
	return nil
}

// Package views measures inserting one row and then reading its group from a view.
package views

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/memlisp/memlisp/bench/measure"
)

// Family compares a view with DuckDB, which recomputes the group, with SQLite, where a
// trigger keeps it, and with itself on a tenth of the rows.
var Family = measure.Family{Name: "Views", Run: run}

// Row i of the table, and step i of a workload, has the key i·stride modulo the number of groups.
const stride = 7919

// An engine holds a table with a view of its groups.
type engine interface {
	// step inserts row i, and returns the quantity of its group.
	step(ctx context.Context, i int64) (int64, error)
	Close() error
}

type shape struct{ rows, groups int64 }

func (s shape) key(i int64) int64 { return i * stride % s.groups }

// A trial is the time of one step, and the answers of all.
type trial struct {
	measure.Quantity
	setup   time.Duration
	answers []int64
}

func try(c measure.Config, s shape, steps int, open func(context.Context, shape) (engine, error)) (t trial, err error) {
	ctx := context.Background()
	e, err := open(ctx, s)
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	if ours, ok := e.(*ourEngine); ok {
		t.setup = ours.created
	}
	timing, err := c.Time(func() error {
		for range steps {
			answer, err := e.step(ctx, s.rows+int64(len(t.answers)))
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
	for _, groups := range []int64{8, 50_000} {
		name := fmt.Sprintf("%d groups", groups)
		if !c.Wants(name) {
			continue
		}
		const steps = 10_000
		large, small := shape{int64(c.Rows), groups}, shape{int64(c.Rows / 10), groups}
		ours, err1 := try(c, large, steps, openMemlisp)
		oursSmall, err2 := try(c, small, steps, openMemlisp)
		duck, err3 := try(c, large, 2, openDuckDB)
		lite, err4 := try(c, small, steps, openSQLite)
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		if !slices.Equal(duck.answers, ours.answers[:len(duck.answers)]) || !slices.Equal(lite.answers, oursSmall.answers) {
			return fmt.Errorf("%s: the answers differ", name)
		}
		created := "create-view took " + measure.Millis(ours.setup).String()
		report.Add(measure.Result{Workload: name, Ours: ours.Quantity, Theirs: duck.Quantity, Peer: "DuckDB", Target: 1000, Note: created})
		report.Add(measure.Result{Workload: name, Ours: ours.Quantity, Theirs: lite.Quantity, Peer: "SQLite", Target: 1, Note: "SQLite has a tenth of the rows"})
		report.Add(measure.Result{Workload: name, Ours: ours.Quantity, Theirs: oursSmall.Quantity, Peer: "memlisp", Note: "on a tenth of the rows"})
	}
	return nil
}

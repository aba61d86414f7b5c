// Package views measures writing one row and then reading from a view, and the same for many rows.
package views

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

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

// A trial is one engine at one size, with the times of its rounds and the answers of its steps.
type trial struct {
	shape
	open func(context.Context, shape) (engine, error)

	engine  engine
	times   []time.Duration
	answers []int64
}

func (t *trial) round(ctx context.Context, steps int) error {
	start := time.Now()
	for range steps {
		id, sku, qty := t.row(int64(len(t.answers)))
		answer, err := t.engine.step(ctx, id, sku, qty)
		if err != nil {
			return err
		}
		t.answers = append(t.answers, answer)
	}
	t.times = append(t.times, time.Since(start))
	return nil
}

// perStep returns the median of the rounds after the first.
func (t *trial) perStep() measure.Quantity {
	warm := slices.Sorted(slices.Values(t.times[1:]))
	return measure.Micros(warm[len(warm)/2], len(t.answers)/len(t.times))
}

// race lets trials take turns, so that a slow spell of the machine hits all alike.
func race(rounds, steps int, trials ...*trial) (err error) {
	ctx := context.Background()
	for _, t := range trials {
		if t.engine, err = t.open(ctx, t.shape); err != nil {
			return err
		}
		defer func() { err, t.engine = errors.Join(err, t.engine.Close()), nil }()
	}
	runtime.GC() // the garbage of the set-up is not the workload's
	for range 1 + rounds {
		for _, t := range trials {
			if err := t.round(ctx, steps); err != nil {
				return err
			}
		}
	}
	return nil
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
	ours, oursSmall, lite := &trial{shape: large, open: openMemlisp}, &trial{shape: small, open: openMemlisp}, &trial{shape: small, open: openSQLite}
	if err := race(2*c.Runs+1, steps, ours, lite, oursSmall); err != nil {
		return err
	}
	if !slices.Equal(lite.answers, oursSmall.answers) {
		return errDiffer
	}
	target := 0.0
	if w.recompute {
		duck := &trial{shape: large, open: openDuckDB}
		if err := race(c.Runs, 2, duck); err != nil {
			return err
		}
		if !slices.Equal(duck.answers, ours.answers[:len(duck.answers)]) {
			return errDiffer
		}
		target = 1
		report.Add(measure.Result{Workload: w.name, Ours: ours.perStep(), Theirs: duck.perStep(), Peer: "DuckDB", Target: 1000})
	}
	report.Add(measure.Result{Workload: w.name, Ours: ours.perStep(), Theirs: lite.perStep(), Peer: "SQLite", Target: target, Note: "SQLite has a tenth of the rows"})
	report.Add(measure.Result{Workload: w.name, Ours: ours.perStep(), Theirs: oursSmall.perStep(), Peer: "memlisp", Note: "on a tenth of the rows", Unranked: true})
	return nil
}

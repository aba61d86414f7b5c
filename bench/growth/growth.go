// Package growth runs each kind of operation on a table and on a tenth of it, to show
// that time and memory grow no faster than the job.
package growth

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/dataset"
	"github.com/memlisp/memlisp/bench/measure"
	"github.com/memlisp/memlisp/persist/parquet"
)

// Family has as its peer ten times the work on a tenth of the rows, so linear growth has the ratio 1 and quadratic 0.1.
var Family = measure.Family{Name: "Growth", Run: run}

// target leaves room for a sort's logarithm, and for data that outgrows the processor's caches.
const target = 0.4

type operation struct {
	name, scheme string
	before       string // untimed, ahead of each run
}

type cost struct {
	time      time.Duration
	allocated int64
}

func run(c measure.Config, report *measure.Report) error {
	wanted := slices.DeleteFunc(slices.Clone(operations), func(o operation) bool { return !c.Wants(o.name) })
	if len(wanted) == 0 {
		return nil
	}
	tenth := c
	tenth.Rows /= 10
	var small []cost
	if err := each(tenth, wanted, func(_ int, one cost) { small = append(small, one) }); err != nil {
		return err
	}
	return each(c, wanted, func(i int, large cost) {
		report.Add(measure.Result{
			Workload: wanted[i].name, Ours: measure.Millis(large.time), Theirs: measure.Millis(10 * small[i].time), Peer: "ten tenths", Target: target, Unranked: true,
			Note: fmt.Sprintf("allocates %v, and %v for a tenth", measure.Megabytes(large.allocated), measure.Megabytes(small[i].allocated)),
		})
	})
}

// each measures the operations in turn, on one database.
func each(c measure.Config, operations []operation, found func(int, cost)) (err error) {
	source, err := dataset.File(c, "sales", "parquet")
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(c.Data, "growth")
	if err != nil {
		return err
	}
	db, err := memlisp.Open("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close(), os.RemoveAll(scratch)) }()
	in := db.NewInterp(memlisp.WithOSFiles(), memlisp.WithFormat(parquet.Format()), memlisp.WithMemoryLimit(0))
	eval := func(src string) func() error {
		return func() error { _, err := in.Eval(context.Background(), src); return err }
	}
	if err := errors.Join(in.Define("source", source), in.Define("scratch", scratch), eval(definitions)()); err != nil {
		return err
	}
	for i, o := range operations {
		var allocated int64
		timing, err := c.TimeAfter(eval(o.before), func() error {
			allocated = -allocations()
			defer func() { allocated += allocations() }()
			return eval(o.scheme)()
		})
		if err != nil {
			return fmt.Errorf("%s: %w", o.name, err)
		}
		found(i, cost{timing.Median, allocated})
	}
	return nil
}

func allocations() int64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return int64(memory.TotalAlloc)
}

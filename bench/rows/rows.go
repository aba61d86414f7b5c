// Package rows measures statements that touch one row of a table in memory,
// each in a transaction of its own, beside SQLite.
package rows

import (
	"context"
	"fmt"
	"strings"

	"github.com/memlisp/memlisp/bench/measure"
)

// Family is the single-row workloads.
var Family = measure.Family{Name: "Single rows", Run: run}

// batch is the number of statements in one timed run.
const batch = 10_000

// keys says how rows are keyed: row i has the key i*multiplier modulo 2^32.
type keys struct {
	name       string
	multiplier int64
}

var (
	counting  = keys{"counting keys", 1}
	scattered = keys{"scattered keys", 2654435761}
)

// A table says which rows there are, and which the statements touch.
type table struct {
	keys
	rows int64 // at the start
}

func (t table) key(row int64) int64 { return row * t.multiplier % (1 << 32) }

// pick returns the key of the existing row that statement i touches.
func (t table) pick(i int64) int64 { return t.key(i * 1_000_003 % t.rows) }

// statements runs statements from to to-1, and returns the sum of what they read.
type statements func(ctx context.Context, from, to int64) (int64, error)

// each makes statements of a function that runs one.
func each(one func(ctx context.Context, i int64) (int64, error)) statements {
	return func(ctx context.Context, from, to int64) (sum int64, err error) {
		for i := from; i < to && err == nil; i++ {
			var n int64
			n, err = one(ctx, i)
			sum += n
		}
		return sum, err
	}
}

// An engine is a loaded database.
type engine interface {
	// statements returns an operation, as it is written in a language.
	statements(ctx context.Context, operation, language string) (statements, error)
	// checksum sums up the table.
	checksum(ctx context.Context) (int64, error)
	Close() error
}

type workload struct {
	operation, language string
	table               table
}

func (w workload) String() string {
	return fmt.Sprintf("%s from %s, %s", w.operation, w.language, w.table.name)
}

type outcome struct {
	cost           measure.Quantity
	read, checksum int64
}

// measureOn times the workload on a freshly loaded engine.
func (w workload) measureOn(c measure.Config, open func(context.Context, table) (engine, error)) (outcome, error) {
	ctx := context.Background()
	e, err := open(ctx, w.table)
	if err != nil {
		return outcome{}, err
	}
	defer func() { _ = e.Close() }()
	work, err := e.statements(ctx, w.operation, w.language)
	if err != nil {
		return outcome{}, err
	}
	var result outcome
	var done int64
	timing, err := c.Time(func() error {
		read, err := work(ctx, done, done+batch)
		result.read, done = result.read+read, done+batch
		return err
	})
	if err != nil {
		return outcome{}, err
	}
	result.cost = measure.Micros(timing.Median, batch)
	result.checksum, err = e.checksum(ctx)
	return result, err
}

func run(c measure.Config, report *measure.Report) error {
	// Taking the least row must not run out of rows.
	rows := int64(max(c.Rows/10, (c.Runs+2)*batch))
	var workloads []workload
	for _, keys := range []keys{counting, scattered} {
		// An update is an upsert of a key that exists; $update does the same in a scan.
		for _, operation := range []string{"look-up", "insert", "update"} {
			for _, language := range []string{"Scheme", "Go"} {
				workloads = append(workloads, workload{operation, language, table{keys, rows}})
			}
		}
		workloads = append(workloads, workload{"$update", "Scheme", table{keys, rows}})
	}
	least := workload{"take the least row", "Scheme", table{counting, rows}}
	for _, w := range append(workloads, least) {
		if err := w.compare(c, report, w != least); err != nil {
			return fmt.Errorf("%s: %w", w, err)
		}
	}
	for _, w := range append(workloads, least) {
		if w.language != "Scheme" || strings.HasSuffix(w.operation, "update") {
			continue
		}
		if err := w.scale(c, report); err != nil {
			return fmt.Errorf("%s: %w", w, err)
		}
	}
	return nil
}

// compare runs the workload on both sides.
func (w workload) compare(c measure.Config, report *measure.Report, hasTarget bool) error {
	if !c.Wants(w.String()) {
		return nil
	}
	ours, err := w.measureOn(c, openMemlisp)
	if err != nil {
		return err
	}
	theirs, err := w.measureOn(c, openSQLite)
	if err != nil {
		return err
	}
	if ours.read != theirs.read || ours.checksum != theirs.checksum {
		return fmt.Errorf("the answers differ: %+v, but SQLite has %+v", ours, theirs)
	}
	result := measure.Result{Workload: w.String(), Ours: ours.cost, Theirs: theirs.cost, Peer: "SQLite", Aside: !hasTarget}
	if hasTarget {
		result.Target = 2
	}
	report.Add(result)
	return nil
}

// scale compares the workload with itself on ten times the rows.
func (w workload) scale(c measure.Config, report *measure.Report) error {
	name := "ten times the rows: " + w.String()
	if !c.Wants(name) {
		return nil
	}
	small, err := w.measureOn(c, openMemlisp)
	if err != nil {
		return err
	}
	w.table.rows *= 10
	large, err := w.measureOn(c, openMemlisp)
	if err == nil {
		report.Add(measure.Result{Workload: name, Ours: large.cost, Theirs: small.cost, Peer: "a tenth of the rows", Aside: true, Unranked: true})
	}
	return err
}

// Package corners measures what users do off the beaten track, beside DuckDB, on
// a small table and a large one. Each workload should at least keep up.
package corners

import (
	"errors"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/bench/duel"
	"github.com/memlisp/memlisp/bench/measure"
)

const (
	smallRows = 1000
	smallRuns = 25 // short times vary more, and cost nothing
)

// A set is workloads that share tables. It is loaded only if one of them is wanted.
type set struct {
	tables    []string
	prepare   func(*duel.Ring) error // untimed; may be nil
	workloads []duel.Workload
}

// Every set starts with these, and with a variable for each of its tables.
const definitions = `
(define (all) true)
(define (entries table)
  (sort (map (lambda (entry) (if (list? (cdr entry)) entry (list (car entry) (cdr entry)))) (hash-table->alist table)) < car))`

// What turns a result into rows.
const (
	single  = `(list (list result))`
	entries = `(entries result)` // of a hash table, by key
)

func family(name string, sets []set) measure.Family {
	return atBothSizes(name, func(c measure.Config, report *measure.Report) error { return runSets(c, report, sets) })
}

func atBothSizes(name string, run func(measure.Config, *measure.Report) error) measure.Family {
	return measure.Family{Name: name, Run: func(c measure.Config, report *measure.Report) error {
		if err := run(c, report); err != nil || c.Rows == smallRows {
			return err
		}
		c.Rows, c.Runs = smallRows, smallRuns
		report.Suffix = ", 1,000 rows"
		return run(c, report)
	}}
}

func runSets(c measure.Config, report *measure.Report, sets []set) error {
	for _, s := range sets {
		if !slices.ContainsFunc(s.workloads, func(w duel.Workload) bool { return c.Wants(w.Name) }) {
			continue
		}
		ring, err := duel.Open(c, s.tables...)
		if err != nil {
			return err
		}
		if err := errors.Join(s.run(ring, report), ring.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (s set) run(ring *duel.Ring, report *measure.Report) error {
	var scheme strings.Builder
	scheme.WriteString(definitions)
	for _, table := range s.tables {
		scheme.WriteString("(define " + table + " (table nil '" + table + "))")
	}
	err := ring.Prepare(scheme.String(), "")
	if err == nil && s.prepare != nil {
		err = s.prepare(ring)
	}
	if err != nil {
		return err
	}
	workloads := slices.Clone(s.workloads)
	for i := range workloads {
		workloads[i].Target = 1
	}
	return ring.Run(report, workloads)
}

package scan

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// A predicate is a filter compiled.
type predicate struct {
	program   *expr.Program
	conjuncts []*expr.Node
}

// predicate returns c compiled as a filter, or nil if it has to be interpreted.
func (c *callback) predicate(t *lisp.Thread) *predicate {
	return c.filter.get(func() *predicate {
		var b expr.Builder
		root := c.inline(t, &b)
		if !root.Runnable() || !c.inAnyOrder() {
			return nil
		}
		p := &predicate{conjuncts: b.Conjuncts(root)}
		p.program = b.Program()
		return p
	})
}

// A filter is the filter of one scan.
type filter struct {
	callback
	engine    *Engine
	report    *Report
	compiled  *predicate
	conjuncts []*expr.Node // the safe ones first
	safe      int
	exact     bool // a row passes just if it lies in each of the terms, which are ranges
	cost      int
	condition shard.Condition
	terms     []shard.Condition
	points    []int // the input that each term equals, if that is all that they do
	found     shard.Selection
}

// plan reads the conditions out of the filter.
func (f *filter) plan(t *lisp.Thread, table *shard.Table) {
	f.condition, f.conjuncts, f.terms, f.safe, f.cost = shard.Condition{}, f.conjuncts[:0], f.terms[:0], 0, 1
	f.compiled, f.points = f.predicate(t), f.points[:0]
	if f.exact = f.compiled != nil; !f.exact || len(f.compiled.conjuncts) == 0 {
		return
	}
	m := f.compiled.program.Machine(t, f.inputs, f.columns)
	defer m.Close()
	for _, n := range f.compiled.conjuncts {
		var safe bool
		if f.terms, safe = m.AppendRange(f.terms, n, table.Columns()); !safe {
			f.terms, safe = m.AppendConditions(f.terms, n, table.Columns())
			f.exact = false
		}
		if safe {
			f.conjuncts = slices.Insert(f.conjuncts, f.safe, n)
			f.safe++
		} else {
			f.conjuncts, f.cost = append(f.conjuncts, n), max(f.cost, n.Cost())
		}
	}
	if len(f.terms) == 1 {
		f.condition = f.terms[0]
	} else if len(f.terms) > 1 {
		f.condition = shard.Condition{Op: shard.And, Terms: f.terms}
	}
}

// prune finds the shards, and with an index the rows, that may pass, and counts those rows.
func (f *filter) prune(t *lisp.Thread, table *shard.Table) (rows int) {
	lisp.Check(table.Select(t.Context(), &f.condition, &f.found))
	for _, c := range f.found.Candidates {
		if rows += len(c.Rows); c.Rows == nil {
			rows += c.Shard.Live()
		}
	}
	f.report.Read, f.report.Pruned, f.report.Index, f.report.Rows = len(f.found.Candidates), f.found.Pruned, f.found.Index, rows
	return rows
}

// run appends to selections those of the rows left by prune that pass a pure filter, for
// each shard that has some. If the filter raises an error for a row, it returns the rows before that and the error.
func (f *filter) run(t *lisp.Thread, table *shard.Table, rows int, selections []Selection, own *sifter) (_ []Selection, err error) {
	tasks := len(f.found.Candidates)
	selections = append(selections, make([]Selection, tasks)...)
	if workers := f.engine.Pool.Size(tasks, rows*f.cost); workers > 1 && (f.compiled == nil || len(f.conjuncts) > 0) {
		selections, err = f.runInParallel(t, workers, selections)
	} else {
		own.start(t, f)
		for i := 0; i < tasks && err == nil; i++ {
			selections[i], err = own.sift(f.found.Candidates[i])
		}
		own.stop()
	}
	selections = slices.DeleteFunc(selections, func(s Selection) bool { return s.Count == 0 })
	for i := range selections {
		f.report.Hits += selections[i].Count
	}
	table.Observe(&f.condition, &f.found, f.report.Hits)
	return selections, err
}

func (f *filter) runInParallel(t *lisp.Thread, workers int, selections []Selection) ([]Selection, error) {
	f.report.Filter.Workers = workers
	failed := make([]bool, len(selections))
	err := t.Try(func() {
		parallel.Run(t, workers, len(selections), func(t *lisp.Thread, q *parallel.Queue) {
			s := sifters.Get().(*sifter)
			defer sifters.Put(s)
			s.start(t, f)
			defer s.stop()
			for i := range q.All {
				var err error
				selections[i], err = s.sift(f.found.Candidates[i])
				failed[i] = err != nil
				lisp.Check(err)
			}
		})
	})
	if err != nil {
		CheckNotFatal(err)
		selections = selections[:slices.Index(failed, true)+1]
	}
	return selections, err
}

// CheckNotFatal raises an error again if plain interpretation could only meet it too.
// The memory limit is not among those, since a batch holds more than a row does.
func CheckNotFatal(err error) {
	for _, fatal := range [...]error{context.Canceled, context.DeadlineExceeded, lisp.ErrStepLimit, lisp.ErrStopped} {
		if errors.Is(err, fatal) {
			lisp.Check(err)
		}
	}
}

// A sifter applies a filter to shards, on one goroutine.
type sifter struct {
	*filter
	thread  *lisp.Thread
	machine *expr.Machine
	batcher Sieve
}

var sifters = sync.Pool{New: func() any { return new(sifter) }}

func (s *sifter) start(t *lisp.Thread, f *filter) { s.thread, s.filter = t, f }

func (s *sifter) stop() {
	if s.machine != nil {
		s.report.Close(&s.report.Filter, s.machine)
	}
	s.thread, s.filter, s.machine = nil, nil, nil
}

// sift returns the candidates that pass. With an error it returns those before the row that raised it.
func (s *sifter) sift(c shard.Candidate) (passed Selection, err error) {
	t, all := s.thread, Candidates(c)
	t.Step(all.Count)
	switch {
	case s.compiled != nil && len(s.conjuncts) == 0 || all.Count == 0 || s.exact && s.found.Exact && c.Rows != nil:
		return all, nil
	case s.compiled != nil && !s.engine.few(all.Count):
		if err = t.Try(func() { passed = s.inKernels(all) }); err == nil {
			return passed, nil
		}
		CheckNotFatal(err)
		s.report.fellBack(err)
	}
	passed = Selection{Shard: c.Shard, list: make([]uint16, 0, min(all.Count, 64))}
	err = t.Try(func() {
		s.batcher.eachRow(t, &all, &s.callback, func(row int, cells []lisp.Value) bool {
			if t.Call(s.proc, cells...).Truthy() {
				passed.list = append(passed.list, uint16(row))
			}
			return true
		})
	})
	passed.Count = len(passed.list)
	return passed, err
}

// inKernels narrows a selection by one conjunct after the other.
func (s *sifter) inKernels(rows Selection) Selection {
	if s.machine == nil {
		s.machine = s.compiled.program.Machine(s.thread, s.inputs, s.columns)
	}
	for i, n := range s.conjuncts {
		rows = s.batcher.Narrow(s.thread, rows, i < s.safe, func(batch expr.Batch, live *expr.Mask) {
			s.machine.Load(batch, live)
			live.And(live, s.machine.Eval(n, live).Truth())
		})
		if rows.Count == 0 {
			break
		}
	}
	return rows.Kept()
}

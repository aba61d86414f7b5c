package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
)

// A tally is the state of an aggregation over a stretch of shards.
type tally struct {
	keys         *group.Keys // nil without keys
	accumulators []*group.Accumulator
	held         int // bytes counted against the memory limit
	collected    lisp.Hoard
	starts       []lisp.Value // of the aggregates
	room         []lisp.Value
}

// tally calls use with a tally for each stretch of the scan's selections.
func (a *aggregation) tally(t *lisp.Thread, s *Scan, starts []int, writes []writes, use func([]tally)) {
	tallies := make([]tally, len(starts)-1)
	defer func() {
		for i := range tallies {
			t.Release(tallies[i].held)
			tallies[i].collected.Release(t)
		}
	}()
	values := a.starts(t, s)
	s.work(t, len(tallies), a.cost, a.program, s.inputs(), writes, func(w *worker, task int) {
		tally := &tallies[task]
		if tally.starts = values; a.keys != nil {
			tally.keys = group.NewKeys(a.keys, rowsOf(s.selections[starts[task]:starts[task+1]]))
		}
		for _, part := range a.aggregates {
			tally.accumulators = append(tally.accumulators, group.NewAccumulator(part.op))
		}
		for i := starts[task]; i < starts[task+1]; i++ {
			a.add(w, tally, w.enter(i))
			tally.charge(w.thread)
		}
	})
	use(tallies)
}

func (a *aggregation) add(w *worker, tally *tally, selection *Selection) {
	// Sums pass over a few rows faster than the rest can be gathered. Keys have no such way.
	share := 0.8
	if a.keys != nil && a.when == nil {
		share = 1
	} else if len(w.scan.mapper.columns) == 0 {
		share = 1.0 / 16
	}
	t, m := w.thread, w.machine
	var counted, picking expr.Mask
	for batch, live := range w.batcher.Masked(t, selection, share) {
		tally.collected.Start(t)
		m.Load(batch, live)
		if a.when != nil {
			if !picking.And(live, m.Eval(a.when, live).Truth()).Any() {
				continue
			}
			batch, live = w.batcher.pack(batch, &picking), &picking
			m.Load(batch, live)
		}
		b, before := group.Batch{Count: 1}, 0
		if a.keys != nil {
			if a.table == expr.Bins && !m.Eval(a.keys[0], live).AllInts(live) {
				decline()
			}
			before = tally.keys.Len()
			b.Groups = tally.keys.Number(m, live)
			b.Count = tally.keys.Len()
		}
		for i, part := range a.aggregates {
			for _, term := range part.terms {
				if b.Live = live; term.when != nil {
					if b.Live = counted.And(live, m.Eval(term.when, live).Truth()); !b.Live.Any() {
						continue
					}
				}
				if b.Values = m.Eval(term.value, b.Live); a.trusts && new(expr.Mask).Without(b.Live, b.Values.Truth()).Any() {
					decline()
				}
				if a.keys != nil {
					tally.accumulators[i].Expect(before) // a condition may have kept it from seeing some
				}
				if tally.accumulators[i].Add(t, b); part.op == group.Collect {
					tally.collected.AddAll(t)
				}
			}
		}
	}
}

func (tally *tally) hasNils() bool {
	return slices.ContainsFunc(tally.accumulators, func(a *group.Accumulator) bool { return a.Nils().Count() > 0 })
}

func (tally *tally) charge(t *lisp.Thread) {
	bytes := 0
	if tally.keys != nil {
		bytes = tally.keys.Bytes()
	}
	for _, a := range tally.accumulators {
		bytes += a.Bytes()
	}
	if bytes > tally.held {
		t.Hold(bytes - tally.held)
		tally.held = bytes
	}
}

func (tally *tally) merge(t *lisp.Thread, later *tally) {
	t.Poll()
	numbers, groups := []uint32{0}, 1
	if tally.keys != nil {
		numbers = tally.keys.Merge(t, later.keys)
		groups = tally.keys.Len()
	}
	for i, a := range tally.accumulators {
		a.Merge(t, later.accumulators[i], numbers, groups)
	}
}

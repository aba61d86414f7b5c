package scan

import (
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/shard"
)

// A tally is the state of an aggregation over a stretch of shards.
type tally struct {
	keys         *group.Keys // nil without by-key
	accumulators []*group.Accumulator
	held         int // bytes counted against the memory limit
	collected    lisp.Hoard
}

// run folds all of the scan's selections into f.
func (a *aggregation) run(t *lisp.Thread, s *Scan, f *fold, writes []writes) {
	a.tally(t, s, stretches(s, a.guessGroups(s, s.selections[0].Shard, s.report.Hits), f.twoStages()), writes, func(tallies []tally) { a.fold(t, s, f, tallies) })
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
	inputs := slices.Concat(s.mapper.inputs, s.reduce.inputs)
	s.work(t, len(tallies), a.cost, a.program, inputs, writes, func(w *worker, task int) {
		tally := &tallies[task]
		if a.byKey {
			tally.keys = group.NewKeys(a.keys, s.report.Hits)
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

func (a *aggregation) fold(t *lisp.Thread, s *Scan, f *fold, tallies []tally) {
	if f.twoStages() && !s.mergesLikeFirstStage() {
		partials := make([]lisp.Value, len(tallies))
		for i := range tallies {
			partials[i] = a.result(t, s, &tallies[i], lisp.Copy(t, s.call.Neutral))
		}
		f.addShards(partials...)
		return
	}
	for i := 1; i < len(tallies); i++ {
		tallies[0].merge(t, &tallies[i])
	}
	if f.state.Car = a.result(t, s, &tallies[0], s.call.Neutral); f.twoStages() {
		f.addShards(f.state.Car)
	}
}

// mergesLikeFirstStage reports whether both stages are one by-key, so that one table serves all shards.
func (s *Scan) mergesLikeFirstStage() bool {
	return s.reduce.byKey && s.reduce2.byKey && s.reduce.proc == s.reduce2.proc && s.call.Neutral.IsNil()
}

// stretches returns where each task's selections start, and where the last one's end. Many
// groups mean few tasks, since each task has all the groups to merge.
func stretches(s *Scan, groups int, twoStages bool) []int {
	tasks := len(s.selections)
	if !twoStages || s.mergesLikeFirstStage() {
		const rowsPerGroup, fewest, most = 64, 2, 32
		worthwhile := s.report.Hits / rowsPerGroup / groups
		tasks = min(tasks, most, max(fewest, 1<<bits.Len(uint(worthwhile))/2))
	}
	starts, hits := []int{0}, 0
	for i := range s.selections {
		if hits += s.selections[i].Count; tasks == len(s.selections) || hits*tasks >= len(starts)*s.report.Hits {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// guessGroups estimates the number of groups among so many rows from one of their shards.
func (a *aggregation) guessGroups(s *Scan, sample *shard.Shard, rows int) int {
	groups := 1
	for _, key := range a.keys {
		distinct := rows
		if i, ok := key.Source(); ok {
			if c, err := sample.Column(s.mapper.columns[i]); err == nil && c.Coding() != shard.Plain {
				distinct = int(c.MaxCode()) + 1
			}
		}
		groups = min(groups*distinct, rows)
	}
	return groups
}

func (a *aggregation) add(w *worker, tally *tally, selection *Selection) {
	// Sums pass over a few rows faster than the rest can be gathered. Keys have no such way.
	share := 0.8
	if a.byKey {
		share = 1
	} else if len(w.scan.mapper.columns) == 0 {
		share = 1.0 / 16
	}
	t, m := w.thread, w.machine
	var counted expr.Mask
	for batch, live := range w.batcher.Masked(t, selection, share) {
		tally.collected.Start(t)
		m.Load(batch, live)
		b := group.Batch{Count: 1}
		if a.byKey {
			b.Groups = tally.keys.Number(m, live)
			b.Count = tally.keys.Len()
		}
		for i, part := range a.aggregates {
			if b.Live = live; part.when != nil {
				if b.Live = counted.And(live, m.Eval(part.when, live).Truth()); !b.Live.Any() {
					continue
				}
			}
			b.Values = m.Eval(part.value, b.Live)
			tally.accumulators[i].Add(t, b)
			if part.op == group.Collect {
				tally.collected.AddAll(t)
			}
		}
	}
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
		numbers = tally.keys.Merge(later.keys)
		groups = tally.keys.Len()
	}
	for i, a := range tally.accumulators {
		a.Merge(t, later.accumulators[i], numbers, groups)
	}
}

// result returns what folding the tally's rows would make of start.
func (a *aggregation) result(t *lisp.Thread, s *Scan, tally *tally, start lisp.Value) lisp.Value {
	if !a.byKey {
		leaves := a.shape.appendLeaves(nil, start)
		for i, part := range a.aggregates {
			leaves[i] = part.result(t, tally.accumulators[i], 0, leaves[i:i+1])
		}
		return a.shape.value(t, leaves)
	}
	groups := tally.keys.Len()
	t.AllocN(groups, lisp.HashEntrySize)
	items := make([]lisp.Value, 2*groups)
	key, leaves := make([]lisp.Value, len(a.keys)), make([]lisp.Value, len(a.aggregates))
	for g := range groups {
		tally.keys.Key(g, key)
		for i := range leaves {
			leaves[i] = a.aggregates[i].result(t, tally.accumulators[i], g, nil)
		}
		items[2*g], items[2*g+1] = a.keyShape.value(t, key), a.shape.value(t, leaves)
	}
	table := lisp.HashTableOf(items).Value()
	if start.IsNil() {
		return table
	}
	return s.reduce.apply(t, lisp.Copy(t, start), table)
}

// result returns the fold of a group's values, after the one value in start if there is one.
func (part *aggregate) result(t *lisp.Thread, a *group.Accumulator, g int, start []lisp.Value) lisp.Value {
	if part.op == group.Collect {
		return appendAll(t, slices.Concat(start, a.Items(g)))
	}
	result := a.Result(t, g)
	switch {
	case part.strict && (a.Nils().Has(g) || len(start) > 0 && start[0].IsNil()):
		return lisp.Nil
	case len(start) > 0:
		return part.op.Combine(t, start[0], result)
	}
	return result
}

// appendAll is append on one or more lists, in linear time.
func appendAll(t *lisp.Thread, lists []lisp.Value) lisp.Value {
	result := lists[len(lists)-1]
	for i := len(lists) - 2; i >= 0; i-- {
		items := lists[i].AsList()
		t.AllocN(len(items), lisp.PairSize)
		result = lisp.ListOnto(items, result)
	}
	return result
}

package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
)

// run folds all of the scan's selections into f.
func (a *aggregation) run(t *lisp.Thread, s *Scan, f *fold, writes []writes) {
	if !f.twoStages() && writes == nil {
		defer func(all []Selection) { s.selections = all }(s.selections) // plain interpretation may need them yet
		s.selections = a.unbeaten(t, s)
	}
	done := false
	if !f.twoStages() || a.mayMerge(t, s, writes) {
		a.tally(t, s, stretches(s, a.keys, false), writes, func(tallies []tally) {
			all := &tallies[0]
			for i := 1; i < len(tallies); i++ {
				all.merge(t, &tallies[i])
			}
			if !f.twoStages() {
				f.state.Car, done = a.result(t, s, all, s.call.Neutral), true
			} else if done = a.mergesNils || !all.hasNils(); done {
				f.addShards(a.result(t, s, all, lisp.Copy(t, s.call.Neutral)))
			}
		})
	}
	if !done {
		f.addShards(a.eachShard(t, s, writes)...)
	}
}

// eachShard returns the first stage's result for each of the scan's selections.
func (a *aggregation) eachShard(t *lisp.Thread, s *Scan, writes []writes) []lisp.Value {
	results := make([]lisp.Value, len(s.selections))
	defer t.Drop(t.Keep(lisp.Vector(results)))
	a.tally(t, s, stretches(s, a.keys, true), writes, func(tallies []tally) {
		for i := range tallies {
			results[i] = a.result(t, s, &tallies[i], lisp.Copy(t, s.call.Neutral))
		}
	})
	return results
}

// mayMerge reports whether the first stage may take all shards as one. It must make no
// difference that each would have begun afresh.
func (a *aggregation) mayMerge(t *lisp.Thread, s *Scan, writes []writes) bool {
	neutral := s.call.Neutral
	if !a.merges || !a.mergesNils && writes != nil || !neutral.IsNil() && (!neutral.IsHashTable() || neutral.HashTable().Len() > 0 || !neutral.HashTable().IsPlain()) {
		return false
	}
	for i, start := range a.starts(t, s) {
		if part := &a.aggregates[i]; part.start != nil && !isIdentity(part.op, start) {
			return false
		}
	}
	return true
}

// isIdentity reports whether folding x in once is the same as many times.
func isIdentity(op group.Op, x lisp.Value) bool {
	switch op {
	case group.Sum:
		return x.IsNumber() && x.AsFloat() == 0
	case group.Product:
		return x.IsNumber() && x.AsFloat() == 1
	case group.Collect:
		return x.IsEmpty()
	}
	return true
}

// starts returns the value of the start of each aggregate that has one.
func (a *aggregation) starts(t *lisp.Thread, s *Scan) []lisp.Value {
	if a.table != expr.HashTable {
		return nil
	}
	m := a.program.Machine(t, s.inputs(), s.mapper.columns)
	defer m.Close()
	value := func(n *expr.Node) lisp.Value {
		x, ok := m.Constant(n)
		if !ok {
			decline()
		}
		return x
	}
	for _, n := range a.constants {
		value(n)
	}
	starts := make([]lisp.Value, len(a.aggregates))
	for i, part := range a.aggregates {
		if part.start == nil {
			continue
		}
		if starts[i] = value(part.start); !effects.IsAtom(starts[i]) || a.trusts && !starts[i].Truthy() {
			decline()
		}
	}
	return starts
}

// inputs returns those of a program for both map and reduce.
func (s *Scan) inputs() []lisp.Value { return slices.Concat(s.mapper.inputs, s.reduce.inputs) }

package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/shard"
)

// A Memory knows what the first stage of a scan gave for some shards. The scan changes
// none of the values that it exchanges with it.
type Memory interface {
	// Recall is called for each shard that may have hits, in row order.
	Recall(s *shard.Shard) (result lisp.Value, hit, known bool)
	// Remember is called for those that were not known, with their place among the calls of Recall.
	Remember(t *lisp.Thread, place int, s *shard.Shard, result lisp.Value, hit bool)
}

// WhyNotIncremental says what keeps the results of the scan's shards from being used again, if anything does.
func (s *Scan) WhyNotIncremental(t *lisp.Thread) string {
	switch {
	case !s.filter.isPure():
		return "the filter has effects: " + s.filter.Cause(ordered)
	case s.mapper.updater != noUpdater:
		return "the map has effects: " + UpdaterName
	case !s.mapper.isPure():
		return "the map has effects: " + s.mapper.Cause(ordered)
	case s.reduce.effects()&ordered != 0:
		return "the reduce has effects: " + s.reduce.cause()
	case s.reduce2.effects()&ordered != 0:
		return "the second reduce has effects: " + s.reduce2.cause()
	case !s.reduce.isSet() || !s.reduce2.isSet() && s.reduce.step.direct == 0 && s.aggregation(t) == nil:
		return "the reduce must have two stages; give a second one that combines the results of shards"
	case s.reduceEscapes():
		return "the reduce may change data that is shared"
	}
	return ""
}

// FirstStage returns a datum with all of the call that the result of a shard depends on.
func (s *Scan) FirstStage(t *lisp.Thread) lisp.Value {
	c := &s.call
	return lisp.List(lisp.Quoted(t, lisp.List(c.FilterColumns, c.MapColumns)), c.Filter, c.Map,
		s.reduce.step.proc, lisp.Bool(s.reduce.byKey), lisp.Bool(s.reduce2.isSet()), lisp.Quoted(t, c.Neutral))
}

// Use makes a scan that is incremental read only the shards that memory does not know.
func (s *Scan) Use(memory Memory) { s.call.memory = memory }

// A shardResult is what the first stage gives for one shard.
type shardResult struct {
	value lisp.Value
	hit   bool
}

// runIncrementally reports false if the scan has to run plainly. That raises the right
// error if there is one, and makes the row of an outer scan.
func (s *Scan) runIncrementally(t *lisp.Thread) (lisp.Value, bool) {
	plan := s.aggregation(t)
	if plan == nil && !s.reduce2.isSet() {
		return lisp.Nil, false
	}
	var results []shardResult
	err := t.Try(func() { results = s.firstStage(t, plan) })
	if err != nil {
		CheckNotFatal(err)
	}
	results = slices.DeleteFunc(results, func(r shardResult) bool { return !r.hit })
	if err != nil || len(results) == 0 && s.call.Outer {
		s.selections, s.report.Hits = s.selections[:0], 0
		return lisp.Nil, false
	}
	if s.report.Reduce = "two stages"; len(results) == 0 {
		return s.call.Neutral, true
	}
	return lisp.Copy(t, s.secondStage(t, plan, results)), true
}

// firstStage returns a result for each shard that may have hits.
func (s *Scan) firstStage(t *lisp.Thread, plan *aggregation) []shardResult {
	s.filter.prune(t, s.table)
	found, memory := &s.filter.found, s.call.memory
	results, all := make([]shardResult, len(found.Candidates)), found.Candidates
	var places []int // of those that are not known
	found.Candidates, s.report.Rows = all[:0], 0
	for i, c := range all {
		var known bool
		if results[i].value, results[i].hit, known = memory.Recall(c.Shard); !known {
			places, found.Candidates = append(places, i), append(found.Candidates, c)
			s.report.Rows += Candidates(c).Count
		}
	}
	clear(all[len(places):])
	s.report.Read, s.report.Remembered = len(places), len(all)-len(places)
	if len(places) == 0 {
		return results
	}
	var err error
	s.selections, err = s.filter.run(t, s.table, s.report.Rows, s.selections, &s.sifter)
	lisp.Check(err)
	values, rest := s.shardValues(t, plan), s.selections
	for i, c := range found.Candidates {
		r := &results[places[i]]
		if r.hit = len(rest) > 0 && rest[0].Shard == c.Shard; r.hit {
			// The value may hold the caller's data, which could change later.
			r.value, values, rest = lisp.Copy(t, values[0]), values[1:], rest[1:]
		}
		memory.Remember(t, places[i], c.Shard, r.value, r.hit)
	}
	return results
}

// shardValues folds each of s.selections by itself. Without a second reduce the neutral
// is left out, and a value that is not by key is a vector with a place for each aggregate.
func (s *Scan) shardValues(t *lisp.Thread, plan *aggregation) (values []lisp.Value) {
	if len(s.selections) == 0 {
		return nil
	}
	if plan == nil {
		f := s.newFold()
		s.foldShards(t, &f, nil)
		values = f.state.Cdr.AsList()
		slices.Reverse(values)
		return values
	}
	starts := make([]int, len(s.selections)+1)
	for i := range starts {
		starts[i] = i
	}
	plan.tally(t, s, starts, nil, func(tallies []tally) {
		for i := range tallies {
			switch {
			case s.reduce2.isSet():
				values = append(values, plan.result(t, s, &tallies[i], lisp.Copy(t, s.call.Neutral)))
			case plan.byKey:
				values = append(values, plan.result(t, s, &tallies[i], lisp.Nil))
			default:
				parts := make([]lisp.Value, len(plan.aggregates))
				for j := range parts {
					parts[j] = plan.aggregates[j].result(t, tallies[i].accumulators[j], 0, nil)
				}
				values = append(values, lisp.Vector(parts))
			}
		}
	})
	return values
}

// secondStage combines the results of shards. What it returns may share structure with them.
func (s *Scan) secondStage(t *lisp.Thread, plan *aggregation, results []shardResult) lisp.Value {
	second := &s.reduce2
	switch {
	case second.isSet():
	case plan.byKey:
		second = &s.reduce
	default:
		leaves := plan.shape.appendLeaves(nil, s.call.Neutral)
		for j := range leaves {
			leaves[j] = plan.aggregates[j].combine(t, leaves[j], results, j)
		}
		return plan.shape.value(t, leaves)
	}
	acc := &s.state.Pair().Car
	*acc = s.call.Neutral
	for _, r := range results {
		if second.Mutated&effects.Args != 0 {
			r.value = lisp.Copy(t, r.value)
		}
		*acc = second.apply(t, *acc, r.value)
	}
	return *acc
}

// combine folds place j of each result into acc.
func (part *aggregate) combine(t *lisp.Thread, acc lisp.Value, results []shardResult, j int) lisp.Value {
	lists := []lisp.Value{acc}
	for _, r := range results {
		switch x := r.value.Vector()[j]; {
		case part.op == group.Collect:
			lists = append(lists, x)
		case part.strict && (acc.IsNil() || x.IsNil()):
			return lisp.Nil
		default:
			acc = part.op.Combine(t, acc, x)
		}
	}
	if part.op == group.Collect {
		return appendAll(t, lists)
	}
	return acc
}

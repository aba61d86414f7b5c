package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/shard"
)

// A Memory knows what the first stage of a scan gave for some shards. The scan changes
// none of the values that it exchanges with it.
type Memory interface {
	// Recall is called for each shard that may have hits, in row order. It returns the result
	// for the shard of, which is s, or another that starts where s does, or nil.
	Recall(s *shard.Shard) (of *shard.Shard, result lisp.Value, hit bool)
	// Remember is called for those that were not known, with their place among the calls of Recall.
	Remember(t *lisp.Thread, place int, s *shard.Shard, result lisp.Value, hit bool)
	// Merged returns what merge gives, or what it gave in the same turn of the last scan if that had the very same parts.
	Merged(t *lisp.Thread, parts []lisp.Value, merge func() lisp.Value) lisp.Value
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
	case !s.reduce.isPure():
		return "the reduce has effects: " + s.reduce.cause()
	case !s.reduce2.isPure():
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

// A shardResult is what the first stage gives for one shard. For an aggregation, the
// value is a pair of its part and a vector of the parts of its blocks.
type shardResult struct {
	value lisp.Value
	hit   bool
}

// maxRememberedKeys is where merging the tables of all shards takes longer than reading their rows.
const maxRememberedKeys = 4096

// runIncrementally reports false if the scan has to run plainly. That raises the right
// error if there is one, and makes the row of an outer scan.
func (s *Scan) runIncrementally(t *lisp.Thread) (lisp.Value, bool) {
	plan := s.aggregation(t)
	if plan != nil && !plan.hasParts() {
		plan = nil
	}
	if plan == nil && !s.reduce2.isSet() {
		return lisp.Nil, false
	}
	var values []lisp.Value
	worthwhile := false
	if err := t.Try(func() { values, worthwhile = s.firstStage(t, plan) }); err != nil {
		CheckNotFatal(err)
	}
	if !worthwhile || len(values) == 0 && s.call.Outer {
		s.selections, s.report.Hits, s.report.Remembered = s.selections[:0], 0, 0
		return lisp.Nil, false
	}
	if s.report.Reduce = "two stages"; len(values) == 0 {
		return s.call.Neutral, true
	}
	return lisp.Copy(t, s.secondStage(t, plan, values)), true
}

// mergesByKey reports whether the results of shards are tables that may be merged in any grouping.
func (s *Scan) mergesByKey(plan *aggregation) bool {
	return plan != nil && plan.byKey && (!s.reduce2.isSet() || s.reduce2.byKey && plan.merges && plan.mergesNils && s.call.Neutral.IsNil())
}

// firstStage returns a value for each shard that has hits, or false if they are not worth having.
func (s *Scan) firstStage(t *lisp.Thread, plan *aggregation) (values []lisp.Value, worthwhile bool) {
	s.filter.prune(t, s.table)
	all := slices.Clone(s.filter.found.Candidates)
	clear(s.filter.found.Candidates)
	results := make([]shardResult, len(all))
	s.report.Read, s.report.Rows, s.report.Remembered = 0, 0, len(all)
	first := 0
	if s.mergesByKey(plan) && len(all) > 1 {
		first = 1
		if s.recall(t, plan, all, results, 0, first); results[0].hit && results[0].value.Car().HashTable().Len() > maxRememberedKeys {
			return nil, false
		}
	}
	s.recall(t, plan, all, results, first, len(all))
	values = make([]lisp.Value, 0, len(results))
	for _, r := range results {
		if r.hit && plan != nil {
			values = append(values, r.value.Car())
		} else if r.hit {
			values = append(values, r.value)
		}
	}
	return values, true
}

// A staleShard is one whose result is not known.
type staleShard struct {
	place int
	// The first known rows had the earlier result, and are the same but for those that have changed.
	known   int
	changed []uint16
	earlier shardResult
}

// recall sets the results of some candidates, and reads those that memory does not know.
func (s *Scan) recall(t *lisp.Thread, plan *aggregation, all []shard.Candidate, results []shardResult, from, to int) {
	found, memory := &s.filter.found, s.call.memory
	found.Candidates = found.Candidates[:0]
	var stale []staleShard
	rows := 0
	for i := from; i < to; i++ {
		c, r := all[i], &results[i]
		var old *shard.Shard
		if old, r.value, r.hit = memory.Recall(c.Shard); old == c.Shard {
			continue
		}
		next := staleShard{place: i, earlier: *r}
		if old != nil {
			if changed, known := c.Shard.ChangedSince(old, slices.Concat(s.filter.columns, s.mapper.columns)); known {
				next.known, next.changed = old.Len(), changed
			}
		}
		if next.known == c.Shard.Len() && len(next.changed) == 0 {
			memory.Remember(t, i, c.Shard, r.value, r.hit)
			continue
		}
		stale, found.Candidates, rows = append(stale, next), append(found.Candidates, c), rows+Candidates(c).Count
	}
	if len(stale) == 0 {
		return
	}
	s.report.Read, s.report.Remembered, s.report.Rows = s.report.Read+len(stale), s.report.Remembered-len(stale), s.report.Rows+rows
	var err error
	s.selections, err = s.filter.run(t, s.table, rows, s.selections[:0], &s.sifter)
	lisp.Check(err)
	var hits []staleShard
	for _, next := range stale {
		if results[next.place] = (shardResult{}); len(hits) < len(s.selections) && s.selections[len(hits)].Shard == all[next.place].Shard {
			hits = append(hits, next)
		}
	}
	for i, value := range s.shardValues(t, plan, hits) {
		results[hits[i].place] = shardResult{value, true}
	}
	for _, next := range stale {
		memory.Remember(t, next.place, all[next.place].Shard, results[next.place].value, results[next.place].hit)
	}
}

// shardValues folds each of s.selections by itself.
func (s *Scan) shardValues(t *lisp.Thread, plan *aggregation, stale []staleShard) []lisp.Value {
	switch {
	case len(stale) == 0:
		return nil
	case plan != nil:
		return plan.inBlocks(t, s, stale)
	}
	var values []lisp.Value
	if whole := s.aggregation(t); whole == nil || !s.attempt(t, func() { values = whole.eachShard(t, s, nil) }) {
		values = s.foldShards(t, nil)
	}
	for i := range values {
		values[i] = lisp.Copy(t, values[i]) // it may hold the caller's data, which could change later
	}
	return values
}

// secondStage combines the results of shards. What it returns may share structure with them.
func (s *Scan) secondStage(t *lisp.Thread, plan *aggregation, values []lisp.Value) lisp.Value {
	if s.mergesByKey(plan) {
		return plan.after(t, s, plan.mergedInTree(t, s, values))
	}
	if !s.reduce2.isSet() {
		return plan.after(t, s, plan.merged(t, s, values))
	}
	acc := &s.state.Pair().Car
	*acc = s.call.Neutral
	for _, value := range values {
		if plan != nil {
			value = plan.after(t, s, value)
		}
		if s.reduce2.Mutated&effects.Args != 0 {
			value = lisp.Copy(t, value)
		}
		*acc = s.reduce2.apply(t, *acc, value)
	}
	return *acc
}

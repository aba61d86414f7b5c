package scan

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/shard"
)

// A contest is a reduce that keeps the row with the best score, over all rows or by key:
//
//	(lambda (best row) (if (> (score row) (score best)) row best))
//
// A row that an earlier one beats changes nothing. Kernels drop those, and the reduce
// itself sees the few that are left.
type contest struct {
	program *expr.Program
	keys    []*expr.Node
	score   *expr.Node
	cost    int

	sign         float64 // -1 if the least score wins
	laterWinsTie bool
	oddWins      bool // a score that is nil or NaN does
}

var comparisons = map[string]lisp.Order{">": lisp.Greater, ">=": lisp.Greater | lisp.Same, "<": lisp.Less, "<=": lisp.Less | lisp.Same}

func (s *Scan) recognizeContest(t *lisp.Thread) *contest {
	r := &recognizer{byKey: s.reduce.byKey}
	if s.reduce.Mutated != 0 || !r.traceMap(t, s, maxDepth) {
		return nil
	}
	if r.shape = r.valueShape; !r.byKey && s.call.Neutral.Truthy() {
		r.shape = shapeOfValue(s.call.Neutral, maxDepth)
	}
	tracer, acc, value := r.Tracer(t, s.reduce.Summary), r.unknown(), r.value()
	trace := tracer.Follow(acc, value)
	if trace == nil || len(trace.Tests) != 1 || trace.Trusts && !r.shape.isLeaf() {
		return nil
	}
	test, winner, other := trace.Result.Choice()
	if test == nil {
		return nil
	}
	order, sides := comparisonOf(test)
	c := &contest{keys: r.keys, sign: 1, oddWins: winner == acc}
	if c.oddWins {
		order, winner, other = ^order, other, winner
	}
	if c.laterWinsTie = order&lisp.Same != 0; len(sides) != 2 || other != acc || sides[0].Runnable() == sides[1].Runnable() {
		return nil
	}
	if c.score = sides[0]; !c.score.Runnable() {
		c.score = sides[1]
	}
	if (order&lisp.Less != 0) == sides[0].Runnable() {
		c.sign = -1
	}
	// The winner must be an accumulator like the last, whose score is that of its row.
	var leaves []*expr.Node
	if !shapeOfNode(winner, trace, maxDepth, &leaves).equal(r.shape) || !runnable(leaves) || r.byKey && !expr.Same(winner, value) {
		return nil
	}
	again := tracer.Imagine(winner, value)
	if again == nil || len(again.Tests) == 0 {
		return nil
	}
	if _, sides = comparisonOf(again.Tests[len(again.Tests)-1]); len(sides) != 2 || !expr.Same(sides[0], c.score) || !expr.Same(sides[1], c.score) {
		return nil
	}
	// A neutral that is false has no score, so the first row must win against it.
	if neutral := s.call.Neutral; !r.byKey && !neutral.Truthy() {
		if first := tracer.Imagine(r.Literal(neutral), value); first == nil || !expr.Same(first.Result, winner) {
			return nil
		}
	}
	if c.program, c.cost = r.Program(), r.Cost(r.keys); c.program == nil {
		return nil
	}
	return c
}

// comparisonOf returns the outcomes that pass a test and the two sides, if it is a comparison.
func comparisonOf(test *expr.Node) (lisp.Order, []*expr.Node) {
	if name, sides := test.Tested().Call(); comparisons[name] != 0 {
		return comparisons[name], sides
	}
	return 0, nil
}

// contenders returns s.selections without the rows that an earlier one beats.
func (c *contest) contenders(t *lisp.Thread, s *Scan, twoStages bool) []Selection {
	starts, left := stretches(s, c.keys, twoStages), make([]Selection, len(s.selections))
	s.work(t, len(starts)-1, c.cost, c.program, s.inputs(), nil, func(w *worker, task int) {
		round := round{contest: c}
		if c.keys != nil {
			round.keys = group.NewKeys(c.keys, rowsOf(s.selections[starts[task]:starts[task+1]]))
		}
		held := 0
		defer func() { w.thread.Release(held) }()
		for i := starts[task]; i < starts[task+1]; i++ {
			var rows []uint16
			for batch, all := range w.batcher.Packed(w.thread, &s.selections[i]) {
				w.machine.Load(batch, all)
				rows = round.appendContenders(rows, w.machine, &batch, all)
			}
			if left[i] = (Selection{Shard: s.selections[i].Shard, Count: len(rows), list: rows}); round.keys != nil {
				hold(w.thread, &held, round.keys.Bytes()-held)
			}
		}
	})
	return slices.DeleteFunc(left, func(s Selection) bool { return s.Count == 0 })
}

// A round is a contest among a stretch of rows.
type round struct {
	*contest
	keys   *group.Keys
	typ    shard.Type
	best   []float64 // by group, times the sign; NaN if there is none
	groups [expr.BatchSize]uint32
}

func (r *round) appendContenders(rows []uint16, m *expr.Machine, batch *expr.Batch, all *expr.Mask) []uint16 {
	groups, count := r.groups[:batch.Len()], 1
	if r.keys != nil {
		groups = r.keys.Number(m, all)
		count = r.keys.Len()
	}
	v := m.Eval(r.score, all)
	scores, typ := v.Ranks()
	if (typ != r.typ || scores == nil) && v.Type != 0 {
		r.typ, r.best = typ, r.best[:0]
	}
	for len(r.best) < count {
		r.best = append(r.best, math.NaN())
	}
	best, sign := r.best, r.sign
	for i, g := range groups {
		score := math.NaN()
		if scores != nil {
			if score = sign * scores[i]; score < best[g] && v.Nils == nil {
				continue
			}
		}
		if v.Nils.Has(i) {
			score = math.NaN()
		}
		if score < best[g] || score == best[g] && !r.laterWinsTie || math.IsNaN(score) && !r.oddWins && !math.IsNaN(best[g]) {
			continue
		}
		best[g], rows = score, append(rows, uint16(batch.Row(i)))
	}
	return rows
}

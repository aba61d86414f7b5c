package scan

import (
	"errors"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
)

// An aggregation is a map and a reduce that amount to a few sums, minima and the like:
// in the accumulator itself, or in the entry of it that each row picks by a key.
type aggregation struct {
	program    *expr.Program
	byKey      bool       // the reduce is by-key
	table      expr.Maker // or else what it picks an entry from, if it does
	keys       []*expr.Node
	keyShape   shape
	when       *expr.Node // if set, the rows that pick one
	shape      shape      // of the accumulator or entry, with a leaf for each aggregate
	aggregates []aggregate
	constants  []*expr.Node // that a new key computes
	trusts     bool         // it holds only while no leaf is false
	cost       int

	// merges says that the second stage does by key what the first does, so that one
	// table may serve all shards.
	merges, mergesNils bool
}

// An aggregate is one leaf of an accumulator.
type aggregate struct {
	op     group.Op // 0 if the leaf stays as it is, or is reset
	terms  []term
	strict bool       // a nil makes it nil
	start  *expr.Node // the constant that the leaf of a new key starts from, if not from its first term
	reset  bool       // each row sets it to start
}

// A term is a value that each row folds into a leaf.
type term struct {
	value *expr.Node
	when  *expr.Node // if set, the rows that count
}

var errDeclined = errors.New("the values do not suit aggregates")

// decline ends an aggregation that would not give what plain interpretation does.
func decline() { lisp.Check(errDeclined) }

// A reduction is the fast way to run a map with some reducers, if there is one.
type reduction struct {
	aggregation *aggregation
	contest     *contest

	// What it was made for, beside the map.
	reducers [2]*analysis
	byKey    [2]bool
	neutral  shape
	falsity  lisp.Value // the neutral if it is false, and otherwise #t
}

// aggregation returns the plan for the scan's map and reduce, or nil if there is none.
func (s *Scan) aggregation(t *lisp.Thread) *aggregation {
	if a := s.reduction(t).aggregation; a != nil && (!a.trusts || s.call.Neutral.Truthy() || a.byKey) {
		return a
	}
	return nil
}

var noReduction reduction

func (s *Scan) reduction(t *lisp.Thread) *reduction {
	m, r := &s.mapper, &s.reduce
	// Without a second stage the accumulator is the caller's, and the reduce might read it by name too.
	if !r.isSet() || !m.inAnyOrder() || r.Mutated != 0 && !s.reduce2.isSet() && r.readsChangeable() {
		return &noReduction
	}
	want := reduction{reducers: [2]*analysis{r.analysis, s.reduce2.analysis}, byKey: [2]bool{r.byKey, s.reduce2.byKey}, falsity: lisp.True}
	if neutral := s.call.Neutral; !r.byKey {
		if want.neutral = shapeOfValue(neutral, maxDepth); want.neutral.isLeaf() {
			want.neutral = tableShape(neutral)
		}
		if !neutral.Truthy() {
			want.falsity = neutral
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := m.reduction; last == nil || last.reducers != want.reducers || last.byKey != want.byKey ||
		last.falsity != want.falsity || !last.neutral.equal(want.neutral) {
		m.reduction = new(want)
		if m.reduction.aggregation = s.recognize(t, want.neutral); m.reduction.aggregation == nil {
			m.reduction.contest = s.recognizeContest(t)
		}
	}
	return m.reduction
}

// tableShape returns the shape of a neutral from which rows could pick entries, and else a leaf.
func tableShape(neutral lisp.Value) shape {
	switch {
	case neutral.IsHashTable() && neutral.HashTable().IsPlain():
		return shape{maker: expr.HashTable}
	case neutral.IsVector() && len(neutral.Vector()) > 0:
		return shape{maker: expr.Bins, parts: []shape{shapeOfValue(neutral.Vector()[0], maxDepth-1)}}
	}
	return shape{}
}

// recognize tries each shape that the accumulator could be taken to have. Containers are
// taken apart if that helps, and else taken whole.
func (s *Scan) recognize(t *lisp.Thread, neutral shape) *aggregation {
	shapes := []shape{neutral}
	if neutral.maker == expr.Vector {
		shapes = append(shapes, tableShape(s.call.Neutral))
	}
	if !neutral.isLeaf() {
		shapes = append(shapes, shape{})
	}
	for _, acc := range shapes {
		for _, depth := range []int{maxDepth, 0} {
			r := &recognizer{byKey: s.reduce.byKey}
			if !r.traceMap(t, s, depth) {
				break
			}
			if r.recognize(t, &s.reduce, acc) {
				r.recognizeMerge(t, &s.reduce2)
				return new(r.aggregation)
			}
			if r.valueShape.isLeaf() {
				break
			}
		}
	}
	return nil
}

// recognizeMerge finds out whether a second reduce folds each leaf of each entry with the operation of the first.
func (a *aggregation) recognizeMerge(t *lisp.Thread, second *reducer) {
	if !second.isSet() || second.effects()&ordered != 0 || !a.byKey && a.table != expr.HashTable {
		return
	}
	r := &recognizer{byKey: second.byKey, valueShape: a.shape}
	columns := r.Columns(1 + a.shape.leaves())
	r.values, r.walked = columns[1:], columns[0]
	if !r.recognize(t, second, shape{maker: expr.HashTable}) || r.program.HasSteps() || r.trusts || !r.shape.equal(a.shape) ||
		!r.byKey && (len(r.keys) != 1 || r.keys[0] != r.walked) || !r.foldsValues() {
		return
	}
	a.merges = slices.EqualFunc(a.aggregates, r.aggregates, func(x, y aggregate) bool { return x.op == y.op })
	a.mergesNils = slices.EqualFunc(a.aggregates, r.aggregates, func(x, y aggregate) bool { return x.strict == y.strict })
}

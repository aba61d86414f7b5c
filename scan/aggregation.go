package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
)

// An aggregation is a map and a reduce that amount to a few sums, minima and the like,
// by key or over all rows. It is found by inlining the reduce on placeholders for the
// parts of the accumulator: each part must come out as (op part value).
type aggregation struct {
	program    *expr.Program // nil if they amount to no such thing
	keys       []*expr.Node
	keyShape   shape
	aggregates []aggregate
	shape      shape // of the accumulator, with a leaf for each aggregate
	cost       int

	// What it was made for, beside the map.
	reducer *analysis
	byKey   bool
	neutral shape
}

// An aggregate is one part of an accumulator.
type aggregate struct {
	op     group.Op
	value  *expr.Node
	when   *expr.Node // if set, the rows that count
	strict bool       // a nil makes it nil
}

// aggregation returns the plan for the scan's map and reduce, or nil if there is none.
func (s *Scan) aggregation(t *lisp.Thread) *aggregation {
	m, r := &s.mapper, &s.reduce
	if !r.isSet() || !m.isPure() || r.Mutated != 0 {
		return nil
	}
	var neutral shape
	if !r.byKey {
		neutral = shapeOfValue(s.call.Neutral, maxDepth)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.aggregation
	if a == nil || a.reducer != r.analysis || a.byKey != r.byKey || !a.neutral.equal(neutral) {
		// Pairs, lists and vectors are taken apart if that helps, and else taken whole.
		for _, depths := range [][2]int{{maxDepth, maxDepth}, {maxDepth, 0}, {0, maxDepth}, {0, 0}} {
			a = &aggregation{reducer: r.analysis, byKey: r.byKey, neutral: neutral}
			if (&recognizer{aggregation: a}).recognize(t, s, depths[0], depths[1]); a.program != nil {
				break
			}
		}
		m.aggregation = a
	}
	if a.program == nil {
		return nil
	}
	return a
}

type recognizer struct {
	*aggregation
	expr.Builder
	parts  []*expr.Node // the placeholders
	values []*expr.Node // the leaves of the map's value
}

// recognize sets the program if it succeeds. The depths limit the shapes of accumulator and value.
func (r *recognizer) recognize(t *lisp.Thread, s *Scan, accDepth, valueDepth int) {
	value := r.Unwrap(s.mapper.inline(t, &r.Builder))
	r.cost = value.Cost()
	if r.byKey {
		maker, parts := value.Call()
		switch {
		case maker == "cons":
			value = r.Unwrap(parts[1])
		case maker == "list" && len(parts) > 1:
			value = r.Rest(value)
		default:
			return
		}
		r.keyShape = shapeOfNode(parts[0], maxDepth, &r.keys)
	}
	valueShape := shapeOfNode(value, valueDepth, &r.values)
	if !runnable(r.keys) || !runnable(r.values) {
		return
	}
	for i, leaf := range r.values {
		r.values[i] = r.Share(leaf)
	}
	if r.shape = shapeOfValue(s.call.Neutral, accDepth); r.byKey {
		r.shape = valueShape
	}
	for range r.shape.leaves() {
		r.parts = append(r.parts, r.Unknown())
	}
	acc := r.tuple(r.shape, r.parts)
	result := r.Unwrap(r.Inline(t, s.reduce.Summary, []*expr.Node{acc, r.tuple(valueShape, r.values)}))
	if !r.match(result, acc, nil) {
		return
	}
	for i := range r.aggregates {
		a := &r.aggregates[i]
		a.strict = s.reduce.step.direct == 0 && (a.op == group.Sum || a.op == group.Product)
		r.cost = max(r.cost, a.value.Cost())
		// By key, the first value is the accumulator, so the reduce must take the others as they are.
		if r.byKey && (a.value != r.values[i] || a.when != nil) {
			return
		}
	}
	r.program = r.Program()
}

func runnable(nodes []*expr.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *expr.Node) bool { return !n.Runnable() })
}

func (r *recognizer) tuple(s shape, leaves []*expr.Node) *expr.Node {
	return assemble(s, &leaves, r.Tuple)
}

// match appends the aggregates by which result follows from acc, in the rows where when
// holds, and reports whether there is one for each part.
func (r *recognizer) match(result, acc, when *expr.Node) bool {
	if test, then, otherwise := result.Choice(); test != nil && when == nil && test.Runnable() {
		switch acc {
		case otherwise:
			return r.match(then, acc, r.Share(test))
		case then:
			return r.match(otherwise, acc, r.Share(r.If(test, r.Literal(lisp.False), r.Literal(lisp.True))))
		}
	}
	name, args := result.Call()
	if maker, parts := acc.Call(); maker != "" {
		if name != maker || len(args) != len(parts) {
			return false
		}
		for i := range parts {
			if !r.match(args[i], parts[i], when) {
				return false
			}
		}
		return true
	}
	op := operators[name]
	if op == 0 || len(args) != 2 {
		return false
	}
	value := args[1]
	if args[1] == acc && op != group.Collect {
		value = args[0]
	} else if args[0] != acc {
		return false
	}
	r.aggregates = append(r.aggregates, aggregate{op: op, value: value, when: when})
	return value.Runnable()
}

package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
)

// A recognizer finds an aggregation by tracing the reduce on unknowns for the leaves of the
// accumulator. Each must come out as itself, with terms folded in by one operation.
type recognizer struct {
	aggregation
	expr.Builder
	valueShape shape
	values     []*expr.Node // the leaves of the map's value
	walked     *expr.Node   // in a second stage, the key that they belong to
	unknowns   []*expr.Node
	entry      *expr.Node // what becomes of those in a table

	trace      *expr.Trace
	understood map[*expr.Node]bool // of the loose nodes
	matches    int
}

// traceMap sets the values, to a depth, and for by-key the keys.
func (r *recognizer) traceMap(t *lisp.Thread, s *Scan, depth int) bool {
	value := r.Unwrap(s.mapper.inline(t, &r.Builder))
	if r.byKey {
		var key *expr.Node
		if key, value = splitPair(&r.Builder, value); key == nil {
			return false
		}
		r.keyShape = shapeOfNode(key, nil, maxDepth, &r.keys)
	}
	r.valueShape = shapeOfNode(value, nil, depth, &r.values)
	if !runnable(r.keys) || !runnable(r.values) {
		return false
	}
	for i, leaf := range r.values {
		r.values[i] = r.Share(leaf)
	}
	return true
}

// splitPair returns the car and the cdr of the pair that n makes, or nils.
func splitPair(b *expr.Builder, n *expr.Node) (car, cdr *expr.Node) {
	switch maker, parts := n.Parts(); {
	case maker == expr.Pair:
		return parts[0], b.Unwrap(parts[1])
	case maker == expr.List && len(parts) > 1:
		return parts[0], b.Like(n, parts[1:]...)
	}
	return nil, nil
}

func runnable(nodes []*expr.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *expr.Node) bool { return !n.Runnable() })
}

func (r *recognizer) tuple(s shape, leaves []*expr.Node) *expr.Node {
	return assemble(s, &leaves, r.Tuple)
}

// value returns the second argument of the reduce.
func (r *recognizer) value() *expr.Node {
	value := r.tuple(r.valueShape, r.values)
	if r.walked != nil && !r.byKey {
		return r.Tuple(expr.Entries, []*expr.Node{r.walked, value})
	}
	return value
}

// unknown returns an accumulator of r's shape.
func (r *recognizer) unknown() *expr.Node {
	r.aggregates = make([]aggregate, r.shape.leaves())
	for range r.aggregates {
		r.unknowns = append(r.unknowns, r.Unknown())
	}
	return r.tuple(r.shape, r.unknowns)
}

// recognize sets the program if the reduce is an aggregation on an accumulator of that shape.
func (r *recognizer) recognize(t *lisp.Thread, reduce *reducer, acc shape) (ok bool) {
	tracer := r.Tracer(t, reduce.Summary)
	r.understood = map[*expr.Node]bool{}
	switch {
	case r.byKey: // The first value is the accumulator, so the reduce must take the others as they are.
		ok = r.followWhole(tracer, r.valueShape) && r.foldsValues()
	case acc.maker == expr.Bins:
		r.table, r.shape = acc.maker, acc.parts[0]
		ok = r.followEntry(tracer) && r.keyShape.isLeaf()
	case acc.maker == expr.HashTable:
		r.table = acc.maker
		_, r.shape, _ = r.firstEntry(tracer)
		ok = r.followEntry(tracer) && r.findStarts(tracer)
	default:
		ok = r.followWhole(tracer, acc)
	}
	if !ok || slices.ContainsFunc(r.trace.Loose, func(n *expr.Node) bool { return !r.understood[n] }) {
		return false
	}
	for i := range r.aggregates {
		a := &r.aggregates[i]
		a.strict = reduce.step.direct == 0 && (a.op == group.Sum || a.op == group.Product)
		if a.op == group.Collect && len(a.terms) > 1 || a.reset && (a.terms != nil || r.table == expr.Maker{}) {
			return false
		}
	}
	r.program, r.trusts = r.Program(), r.trace.Trusts
	r.cost = r.Cost(r.keys)
	return r.program != nil
}

// foldsValues reports whether each leaf takes just the value in its place.
func (r *recognizer) foldsValues() bool {
	return slices.EqualFunc(r.aggregates, r.values, func(a aggregate, value *expr.Node) bool {
		return len(a.terms) == 1 && a.terms[0] == term{value: value}
	})
}

func (r *recognizer) followWhole(tracer *expr.Tracer, s shape) bool {
	r.shape = s
	acc, value := r.unknown(), r.value()
	if r.trace = tracer.Follow(acc, value); r.trace == nil || r.isChanged(value) {
		return false
	}
	r.shape = r.marked(s, acc)
	return r.match(r.trace.Result, acc, r.shape, nil)
}

func (r *recognizer) followEntry(tracer *expr.Tracer) bool {
	entry, value := r.unknown(), r.value()
	table := r.Tuple(r.table, []*expr.Node{entry})
	if r.trace = tracer.Follow(table, value); r.trace == nil || r.trace.Result != table || r.trace.Key == nil || r.isChanged(value) {
		return false
	}
	r.keyShape, r.when = shapeOfNode(r.trace.Key, r.trace, maxDepth, &r.keys), r.trace.When
	r.shape = r.marked(r.shape, entry)
	after, _ := r.trace.Parts(table)
	r.entry = after[0]
	return runnable(r.keys) && (r.when == nil || r.when.Runnable()) && r.match(r.entry, entry, r.shape, nil)
}

// isChanged reports whether the reduce changes a tuple, or one inside it.
func (r *recognizer) isChanged(n *expr.Node) bool {
	_, changed := r.trace.Parts(n)
	_, parts := n.Parts()
	return changed || !n.Runnable() && slices.ContainsFunc(parts, r.isChanged)
}

// marked returns the shape of acc, with the containers marked that are changed in place.
func (r *recognizer) marked(s shape, acc *expr.Node) shape {
	s.inPlace, s.parts = r.isChanged(acc), slices.Clone(s.parts)
	_, parts := acc.Parts()
	for i := range s.parts {
		s.parts[i] = r.marked(s.parts[i], parts[i])
	}
	return s
}

// match adds the terms by which result follows from acc, in the rows where when holds,
// and reports whether they are all there is to it.
func (r *recognizer) match(result, acc *expr.Node, s shape, when *expr.Node) bool {
	const mostMatches = 500 // choices that share their parts could take exponential time
	if r.matches++; r.matches > mostMatches {
		return false
	}
	if test, then, otherwise := result.Choice(); test != nil && test.Runnable() && !result.Runnable() {
		return r.match(then, acc, s, r.Where(when, test, true)) && r.match(otherwise, acc, s, r.Where(when, test, false))
	}
	if s.isLeaf() {
		return r.matchLeaf(result, acc, when)
	}
	maker, _ := result.Parts()
	after, _ := r.trace.Parts(result)
	_, before := acc.Parts()
	if result.Runnable() || maker != s.maker || len(after) != len(before) || s.inPlace && result != acc {
		return false
	}
	for i := range after {
		if !r.match(after[i], before[i], s.parts[i], when) {
			return false
		}
	}
	return true
}

func (r *recognizer) matchLeaf(result, leaf, when *expr.Node) bool {
	a := &r.aggregates[slices.Index(r.unknowns, leaf)]
	if _, constant := result.Literal(); constant && when == nil {
		a.reset, a.start = true, result
		return true
	}
	op, inner, value := operation(result)
	if op == 0 || a.op != 0 && a.op != op {
		return result == leaf
	}
	if name, _ := result.Call(); name == "-" {
		value = r.Like(result, value)
	}
	a.op, a.terms, r.understood[result] = op, append(a.terms, term{value, when}), true
	return r.match(inner, leaf, shape{}, when)
}

// operation takes apart a call that folds a runnable value into something else.
func operation(n *expr.Node) (op group.Op, inner, value *expr.Node) {
	name, args := n.Call()
	if op = operators[name]; name == "-" {
		op = group.Sum
	}
	switch {
	case len(args) != 2 || n.Runnable():
	case args[1].Runnable():
		return op, args[0], args[1]
	case args[0].Runnable() && op != group.Collect && name != "-":
		return op, args[1], args[0]
	}
	return 0, nil, nil
}

package scan

import (
	"slices"

	"github.com/memlisp/memlisp/scan/expr"
)

// firstEntry traces the reduce on a hash table that lacks the key, and returns the entry
// that it makes. The trace is nil if it makes none.
func (r *recognizer) firstEntry(tracer *expr.Tracer) (_ *expr.Trace, s shape, leaves []*expr.Node) {
	table, value := r.Tuple(expr.HashTable, nil), r.value()
	trace := tracer.Imagine(table, value)
	if trace == nil || trace.Result != table {
		return nil, s, nil
	}
	entry, _ := trace.Parts(table)
	if len(entry) == 0 {
		return nil, s, nil
	}
	s = shapeOfNode(entry[0], trace, maxDepth, &leaves)
	return trace, s, leaves
}

// findStarts reports whether the first row of a key does what later ones do: to a
// constant, or with its terms alone.
func (r *recognizer) findStarts(tracer *expr.Tracer) bool {
	first, s, leaves := r.firstEntry(tracer)
	if first == nil || !s.equal(r.shape) || !expr.Same(first.Key, r.trace.Key) ||
		(first.When == nil) != (r.when == nil) || r.when != nil && !expr.Same(first.When, r.when) {
		return false
	}
	var later []*expr.Node
	if !shapeOfNode(r.entry, r.trace, maxDepth, &later).equal(s) {
		return false
	}
	for i := range r.aggregates {
		var starts []*expr.Node
		a := &r.aggregates[i]
		if !r.unify(later[i], leaves[i], &starts) || slices.ContainsFunc(starts, func(n *expr.Node) bool {
			return n != starts[0] && (n == nil || starts[0] == nil || !expr.Same(n, starts[0]))
		}) {
			return false
		}
		a.start = starts[0]
	}
	r.constants = slices.DeleteFunc(first.Loose, func(n *expr.Node) bool { return r.understood[n] })
	return !slices.ContainsFunc(r.constants, func(n *expr.Node) bool { return !n.IsConstant() })
}

// unify reports whether first is later, with a constant for the unknown in it or without
// the call on that. It appends those constants, or nils.
func (r *recognizer) unify(later, first *expr.Node, starts *[]*expr.Node) bool {
	if later.Runnable() || slices.Contains(r.unknowns, later) {
		*starts = append(*starts, first)
		return first.IsConstant() && (!later.Runnable() || expr.Same(later, first))
	}
	r.understood[first] = true
	if test, then, otherwise := later.Choice(); test != nil {
		firstTest, firstThen, firstOtherwise := first.Choice()
		return firstTest != nil && expr.Same(test, firstTest) && r.unify(then, firstThen, starts) && r.unify(otherwise, firstOtherwise, starts)
	}
	name, args := later.Call()
	_, inner, value := operation(later)
	if slices.Contains(r.unknowns, inner) && name != "-" && expr.Same(value, first) {
		*starts = append(*starts, nil)
		return true
	}
	firstName, firstArgs := first.Call()
	i := slices.Index(args, inner)
	return name == firstName && len(firstArgs) == 2 && expr.Same(value, firstArgs[1-i]) && r.unify(inner, firstArgs[i], starts)
}

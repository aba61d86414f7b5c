package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
)

// A shape is how a value is put together from its leaves. The zero shape is a leaf.
type shape struct {
	maker   expr.Maker
	parts   []shape
	inPlace bool // the reduce changes this container, or one inside it
}

// Larger values than these count as leaves.
const (
	maxDepth = 3
	maxParts = 16
)

func (s shape) isLeaf() bool { return s.parts == nil }

func (s shape) equal(other shape) bool {
	return s.maker == other.maker && slices.EqualFunc(s.parts, other.parts, shape.equal)
}

func (s shape) leaves() (n int) {
	for _, part := range s.parts {
		n += part.leaves()
	}
	return max(n, 1)
}

// partsOf takes a value apart as one of the makers would have put it together.
func partsOf(x lisp.Value) (expr.Maker, []lisp.Value) {
	switch n, proper := x.ListLength(); {
	case x.IsVector():
		return expr.Vector, x.Vector()
	case x.IsRecord():
		return expr.Maker{Record: x.RecordType()}, x.RecordFields()
	case proper && n <= maxParts:
		return expr.List, x.AsList()
	case x.IsPair() && !proper:
		return expr.Pair, []lisp.Value{x.Car(), x.Cdr()}
	}
	return expr.Maker{}, nil
}

func shapeOfValue(x lisp.Value, depth int) (s shape) {
	if maker, parts := partsOf(x); depth > 0 && len(parts) > 0 && len(parts) <= maxParts {
		s.maker = maker
		for _, part := range parts {
			s.parts = append(s.parts, shapeOfValue(part, depth-1))
		}
	}
	return s
}

// partsIn returns the parts of x, which must be a container like s.
func (s shape) partsIn(x lisp.Value) []lisp.Value {
	if s.maker == expr.Pair && x.IsPair() {
		return []lisp.Value{x.Car(), x.Cdr()}
	}
	maker, parts := partsOf(x)
	if maker != s.maker || len(parts) != len(s.parts) {
		decline()
	}
	return parts
}

// appendLeaves appends the leaves of x, which must have the shape.
func (s shape) appendLeaves(leaves []lisp.Value, x lisp.Value) []lisp.Value {
	if s.isLeaf() {
		return append(leaves, x)
	}
	for i, part := range s.partsIn(x) {
		leaves = s.parts[i].appendLeaves(leaves, part)
	}
	return leaves
}

// shapeOfNode returns the shape of n's values, and appends the nodes of its leaves. If
// there is a trace, it is the shape that n has after that.
func shapeOfNode(n *expr.Node, after *expr.Trace, depth int, leaves *[]*expr.Node) (s shape) {
	maker, parts := n.Parts()
	if after != nil && !n.Runnable() && parts != nil {
		parts, _ = after.Parts(n)
	}
	if depth == 0 || len(parts) == 0 {
		*leaves = append(*leaves, n)
		return s
	}
	s.maker = maker
	for _, part := range parts {
		s.parts = append(s.parts, shapeOfNode(part, after, depth-1, leaves))
	}
	return s
}

// assemble puts together a thing of shape s from the first of leaves, which it consumes.
func assemble[T any](s shape, leaves *[]T, join func(maker expr.Maker, parts []T) T) T {
	if s.isLeaf() {
		leaf := (*leaves)[0]
		*leaves = (*leaves)[1:]
		return leaf
	}
	parts := make([]T, len(s.parts))
	for i, part := range s.parts {
		parts[i] = assemble(part, leaves, join)
	}
	return join(s.maker, parts)
}

// value returns a new value of shape s.
func (s shape) value(t *lisp.Thread, leaves []lisp.Value) lisp.Value {
	if s.isLeaf() {
		return leaves[0]
	}
	return assemble(s, &leaves, func(maker expr.Maker, parts []lisp.Value) lisp.Value {
		switch maker {
		case expr.Pair:
			return t.Cons(parts[0], parts[1])
		case expr.List:
			return t.List(parts...)
		}
		if t.AllocN(1+len(parts), lisp.ValueSize); maker == expr.Vector {
			return lisp.Vector(parts)
		}
		record := lisp.NewRecord(maker.Record)
		copy(record.RecordFields(), parts)
		return record
	})
}

// An edit is changes to an accumulator, which are made together once none can fail.
type edit struct {
	slots   []*lisp.Value
	values  []lisp.Value
	entered map[lisp.Value]bool
}

func (e *edit) set(slot *lisp.Value, x lisp.Value) {
	e.slots, e.values = append(e.slots, slot), append(e.values, x)
}

func (e *edit) apply() {
	for i, slot := range e.slots {
		*slot = e.values[i]
	}
}

// replace returns old, which has the shape, with other leaves. What is changed in place stays the same object.
func (e *edit) replace(t *lisp.Thread, s shape, old lisp.Value, leaves []lisp.Value) lisp.Value {
	if !s.inPlace {
		return s.value(t, leaves)
	}
	// Plain interpretation raises an error for a constant, and adds up twice what is there twice.
	if old.IsConstant() || e.entered[old] {
		decline()
	}
	if e.entered == nil {
		e.entered = map[lisp.Value]bool{}
	}
	e.entered[old] = true
	parts := s.partsIn(old)
	for i, part := range s.parts {
		x := e.replace(t, part, parts[i], leaves)
		switch leaves = leaves[part.leaves():]; {
		case s.maker != expr.Pair && s.maker != expr.List:
			e.set(&parts[i], x)
		case s.maker == expr.Pair && i == 1:
			e.set(&old.Pair().Cdr, x)
		default:
			pair := old
			for range i {
				pair = pair.Cdr()
			}
			e.set(&pair.Pair().Car, x)
		}
	}
	return old
}

package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
)

// A shape is how a value is put together from its leaves. The zero shape is a leaf.
type shape struct {
	maker string // "cons", "list" or "vector"
	parts []shape
}

// Larger values than these count as leaves.
const (
	maxDepth = 3
	maxParts = 16
)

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
func partsOf(x lisp.Value) (maker string, parts []lisp.Value) {
	switch n, proper := x.ListLength(); {
	case x.IsVector():
		return "vector", x.Vector()
	case proper && n <= maxParts:
		return "list", x.AsList()
	case x.IsPair() && !proper:
		return "cons", []lisp.Value{x.Car(), x.Cdr()}
	}
	return "", nil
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

// appendLeaves appends the leaves of x, which has the shape.
func (s shape) appendLeaves(leaves []lisp.Value, x lisp.Value) []lisp.Value {
	if s.maker == "" {
		return append(leaves, x)
	}
	_, parts := partsOf(x)
	for i, part := range s.parts {
		leaves = part.appendLeaves(leaves, parts[i])
	}
	return leaves
}

// shapeOfNode returns the shape of n's values, and appends the nodes of its leaves.
func shapeOfNode(n *expr.Node, depth int, leaves *[]*expr.Node) (s shape) {
	maker, parts := n.Call()
	if depth == 0 || len(parts) == 0 || maker != "cons" && maker != "list" && maker != "vector" {
		*leaves = append(*leaves, n)
		return s
	}
	s.maker = maker
	for _, part := range parts {
		s.parts = append(s.parts, shapeOfNode(part, depth-1, leaves))
	}
	return s
}

// assemble puts together a thing of shape s from the first of leaves, which it consumes.
func assemble[T any](s shape, leaves *[]T, join func(maker string, parts []T) T) T {
	if s.maker == "" {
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
	if s.maker == "" {
		return leaves[0]
	}
	return assemble(s, &leaves, func(maker string, parts []lisp.Value) lisp.Value {
		switch maker {
		case "cons":
			return t.Cons(parts[0], parts[1])
		case "list":
			return t.List(parts...)
		}
		t.AllocN(len(parts), lisp.ValueSize)
		return lisp.Vector(parts)
	})
}

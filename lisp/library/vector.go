package library

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

var vectors = []lisp.Builtin{
	predicate("vector?", "Tells whether x is a vector.", lisp.Value.IsVector),
	{Name: "vector", Params: "x ...", Doc: "Returns a new vector of its arguments.", Effects: lisp.Fresh, Fn: vectorOf},
	{Name: "make-vector", Params: "n [fill]", Doc: "Returns a new vector of n elements, each fill or nil.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			elements := newElements(t, args[0].AsCount())
			if len(args) > 1 {
				fillWith(t, elements, args[1])
			}
			return lisp.Vector(elements)
		}},
	{Name: "vector-length", Params: "vector", Doc: "Returns the number of elements in vector.",
		Fn1: func(_ *lisp.Thread, v lisp.Value) lisp.Value { return lisp.Int(int64(len(v.AsVector()))) }},
	{Name: "vector-ref", Params: "vector k", Doc: "Returns element k of vector, counted from 0.",
		Fn2: func(_ *lisp.Thread, v, k lisp.Value) lisp.Value {
			elements := v.AsVector()
			return elements[k.AsIndex(len(elements))]
		}},
	{Name: "vector-set!", Params: "vector k x", Doc: "Makes x element k of vector.", Effects: lisp.Mutates0,
		Fn3: func(_ *lisp.Thread, v, k, x lisp.Value) lisp.Value {
			elements := v.AsMutable().AsVector()
			elements[k.AsIndex(len(elements))] = x
			return lisp.Unspecified
		}},
	{Name: "vector->list", Params: "vector [start end]", Doc: "Returns a list of the elements from start up to end.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			var list listBuilder
			for _, element := range part(args[0].AsVector(), args, 1) {
				t.Step(1)
				list.add(t, element)
			}
			return list.list()
		}},
	{Name: "list->vector", Params: "list", Doc: "Returns a vector of the elements of list.", Effects: lisp.Fresh,
		Fn1: func(t *lisp.Thread, list lisp.Value) lisp.Value {
			t.AllocN(listLength(t, list), lisp.ValueSize)
			return lisp.Vector(list.AsList())
		}},
	{Name: "vector-copy", Params: "vector [start end]", Doc: "Returns a new vector of the elements from start up to end.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return vectorOf(t, part(args[0].AsVector(), args, 1))
		}},
	{Name: "vector-copy!", Params: "to at from [start end]", Effects: lisp.Mutates0,
		Doc: "Copies the elements of from, between start and end, into to at the index at. The two may overlap.",
		Fn:  func(t *lisp.Thread, args []lisp.Value) lisp.Value { return copyInto(t, args, lisp.Value.AsVector) }},
	{Name: "vector-append", Params: "vector ...", Doc: "Returns a new vector of the elements of all the vectors.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return lisp.Vector(joined(t, args, lisp.Value.AsVector, newElements))
		}},
	{Name: "vector-fill!", Params: "vector fill [start end]", Doc: "Stores fill in each element from start up to end.", Effects: lisp.Mutates0,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			fillWith(t, part(args[0].AsMutable().AsVector(), args, 2), args[1])
			return lisp.Unspecified
		}},
}

// newElements returns the elements of a new vector, all nil, and counts their memory.
func newElements(t *lisp.Thread, n int) []lisp.Value {
	t.AllocN(n, lisp.ValueSize)
	return make([]lisp.Value, n)
}

func vectorOf(t *lisp.Thread, elements []lisp.Value) lisp.Value {
	fresh := newElements(t, len(elements))
	copy(fresh, elements)
	return lisp.Vector(fresh)
}

// The rest serves vectors and bytevectors alike.

// part returns the elements that the optional start and end at args[i] select.
func part[T any](elements []T, args []lisp.Value, i int) []T {
	start, end := lisp.AsRange(args, i, len(elements))
	return elements[start:end]
}

func fillWith[T any](t *lisp.Thread, elements []T, fill T) {
	for chunk := range slices.Chunk(elements, 1<<12) {
		t.Step(len(chunk) / stepsPerCheck)
		for i := range chunk {
			chunk[i] = fill
		}
	}
}

// copyInto takes the arguments to, at, from, start and end.
func copyInto[T any](t *lisp.Thread, args []lisp.Value, elementsOf func(lisp.Value) []T) lisp.Value {
	to, at, from := elementsOf(args[0].AsMutable()), args[1].AsCount(), part(elementsOf(args[2]), args, 3)
	if at > len(to)-len(from) {
		lisp.Fail("%d elements at index %d are out of range for length %d", len(from), at, len(to))
	}
	t.Step(copy(to[at:], from) / stepsPerCheck)
	return lisp.Unspecified
}

func joined[T any](t *lisp.Thread, sequences []lisp.Value, elementsOf func(lisp.Value) []T, allocate func(*lisp.Thread, int) []T) []T {
	total := 0
	for _, s := range sequences {
		total += len(elementsOf(s))
	}
	all := allocate(t, total)[:0]
	for _, s := range sequences {
		all = append(all, elementsOf(s)...)
	}
	return all
}

package group

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// An Index numbers distinct values, from 0, as it meets them.
type Index struct{ index }

// NewIndex returns an index for about the given number of values.
func NewIndex(rows int) *Index {
	x := new(Index)
	for typ := range x.ints {
		x.ints[typ].limit = min(4*rows+256, 1<<25)
	}
	return x
}

// Number returns the number of a value.
func (x *Index) Number(v lisp.Value) uint32 { return x.number(v) }

// NumberAll sets out[i] to the number of the value in place i, for a whole batch.
func (x *Index) NumberAll(v *expr.Vec, all *expr.Mask, out []uint32) {
	if v.Type == 0 || !v.Type.UsesInts() {
		for i, value := range v.Values() {
			out[i] = x.number(value)
		}
		return
	}
	ints, from := v.Ints(), 0
	add := func(key int64) uint32 { return x.add(expr.Box(v.Type, key)) }
	for i := range new(expr.Mask).And(all, v.Nils).All() {
		x.ints[v.Type].number(ints[from:i], v.Min, v.Max, out[from:], add)
		out[i], from = x.number(lisp.Nil), i+1
	}
	x.ints[v.Type].number(ints[from:], v.Min, v.Max, out[from:], add)
}

// Values returns the values by number.
func (x *Index) Values() []lisp.Value { return x.values }

// Bytes returns about how much memory the index takes.
func (x *Index) Bytes() int { return x.bytes() }

// Expect prepares for so many groups, whose numbers come in any order, and some perhaps never.
func (a *Accumulator) Expect(groups int) { a.groups = groups }

// Touched reports whether a group was given anything, if only a nil.
func (a *Accumulator) Touched(group int) bool {
	return a.floats.has(group) || a.ints.has(group) || a.nils.Has(group) || group < len(a.boxed) && !a.boxed[group].IsNil()
}

// Typed returns the results if they have one type, and which groups have any. The
// accumulator must not be changed afterwards.
func (a *Accumulator) Typed() (results shard.Vector, used []bool, ok bool) {
	switch {
	case a.boxed != nil || (a.intType == 0) == (a.floats.values == nil):
		return results, nil, false
	case a.intType == 0:
		return shard.Vector{Type: shard.Float, Floats: a.floats.values}, a.floats.used, true
	}
	a.ints.grow(a.groups)
	return shard.Vector{Type: a.intType, Ints: a.ints.values}, a.ints.used, true
}

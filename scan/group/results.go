package group

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// Result returns the fold of a group's values that are not nil, or nil if it has none.
func (a *Accumulator) Result(t *lisp.Thread, group int) (result lisp.Value) {
	if a.ints.has(group) {
		result = expr.Box(a.intType, a.ints.values[group])
	}
	if group < len(a.boxed) {
		result = a.op.Combine(t, result, a.boxed[group])
	}
	if a.floats.has(group) {
		result = a.op.Combine(t, result, lisp.Float(a.floats.values[group]))
	}
	return result
}

// Items returns the values that Collect has gathered for a group, nils included.
func (a *Accumulator) Items(group int) []lisp.Value {
	if group >= len(a.lists) {
		return nil
	}
	return a.lists[group]
}

// Nils returns the groups that were given a nil.
func (a *Accumulator) Nils() shard.Bitmap { return a.nils }

// Touched returns the groups that were given anything, if only a nil.
func (a *Accumulator) Touched() shard.Bitmap {
	touched := make(shard.Bitmap, shard.Words(a.groups))
	copy(touched, a.nils)
	for _, used := range [...][]bool{a.ints.used, a.floats.used} {
		for from := 0; from < len(used); from += 64 {
			var word uint64
			for i, has := range used[from:min(from+64, len(used))] {
				var bit uint64
				if has {
					bit = 1
				}
				word |= bit << (i & 63)
			}
			touched[from/64] |= word
		}
	}
	for group, x := range a.boxed {
		if !x.IsNil() {
			touched.Set(group)
		}
	}
	return touched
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

package expr

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

func not(r *register, _ *Mask, args []*Vec) bool {
	r.SetBools(args[0].n, r.masks[0].Without(&everyPlace, args[0].Truth()), nil)
	return true
}

func missing(r *register, _ *Mask, args []*Vec) bool {
	r.SetBools(args[0].n, r.masks[0].And(&everyPlace, args[0].Nils), nil)
	return true
}

func coalesce(r *register, live *Mask, args []*Vec) bool {
	r.blend(live, r.masks[0].And(live, args[0].Nils), args[1], args[0])
	return true
}

// outcomes marks the places where comparing a with b has an outcome in order. It
// returns nil unless they can be compared without boxing.
func (r *register) outcomes(order lisp.Order, a, b *Vec) *Mask {
	switch {
	case a.Type == shard.String && b.Type == shard.String:
		return markOrder(order, a.Peek(), b.Peek(), &r.masks)
	case a.Type == b.Type && a.Type != 0 && a.Type.UsesInts():
		return markOrder(order, a.Ints(), b.Ints(), &r.masks)
	case a.fitsFloats() && b.fitsFloats():
		return markOrder(order, a.Floats(), b.Floats(), &r.masks)
	}
	return nil
}

func markOrder[T kernel.Number | string](order lisp.Order, a, b []T, masks *[2]Mask) *Mask {
	var marks *Mask
	if order&lisp.Greater != 0 {
		a, b = b, a
	}
	if order != lisp.Same {
		marks = &masks[0]
		kernel.Less(a, b, marks[:])
	}
	if order&lisp.Same != 0 {
		kernel.Equal(a, b, masks[1][:])
		marks = masks[0].union(marks, &masks[1])
	}
	return marks
}

func compare(order lisp.Order) kernelFunc {
	return func(r *register, _ *Mask, args []*Vec) bool {
		a, b := args[0], args[1]
		marks := r.outcomes(order, a, b)
		if marks != nil {
			r.SetBools(a.n, marks, r.nilRoom.union(a.Nils, b.Nils))
		}
		return marks != nil
	}
}

func equalValues(r *register, _ *Mask, args []*Vec) bool {
	a, b := args[0], args[1]
	if a.Type == shard.Float && b.Type == shard.Float {
		return false // NaN is equal? to NaN
	}
	marks := r.outcomes(lisp.Same, a, b)
	if marks != nil {
		marks.Without(marks, r.nilRoom.union(a.Nils, b.Nils))
		r.SetBools(a.n, marks.union(marks, r.nilRoom.And(a.Nils, b.Nils)), nil)
	}
	return marks != nil
}

// bitwiseAnd takes integers of which one side is known not to be negative.
func bitwiseAnd(r *register, _ *Mask, args []*Vec) bool {
	a, b := args[0], args[1]
	if b.Min < 0 {
		a, b = b, a
	}
	if a.Type != shard.Int || b.Type != shard.Int || b.Min < 0 {
		return false
	}
	zipValues(a.Ints(), b.Ints(), r.NewInts(shard.Int, a.n, 0, b.Max), func(x, y int64) int64 { return x & y })
	r.Nils = r.nilRoom.union(a.Nils, b.Nils)
	return true
}

func parity(lowBit int64) kernelFunc {
	return func(r *register, _ *Mask, args []*Vec) bool {
		a := args[0]
		if a.Type != shard.Int {
			return false
		}
		bits := sized(&r.intRoom, a.n)
		for i, x := range a.Ints() {
			bits[i] = x & 1
		}
		kernel.InRange(bits, lowBit, lowBit, r.masks[0][:])
		r.SetBools(a.n, &r.masks[0], a.Nils)
		return true
	}
}

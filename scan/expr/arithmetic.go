package expr

import (
	"math"
	"math/bits"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

func arithmetic(op kernel.Op) kernelFunc {
	return func(r *register, live *Mask, args []*Vec) bool {
		a, b := args[0], args[1]
		var ok bool
		switch {
		case a.Type == shard.Int && b.Type == shard.Int && op != kernel.Div:
			ok = r.intArithmetic(op, shard.Int, live, a, b)
		case a.IsNumber() && b.IsNumber():
			ok = r.floatArithmetic(op, live, a, b)
		case op == kernel.Sub && a.Type == shard.Date && b.Type == shard.Date:
			ok = r.intArithmetic(op, shard.Int, live, a, b)
		case op == kernel.Sub && a.Type == shard.Timestamp && b.Type == shard.Timestamp:
			ok = r.intArithmetic(op, shard.Duration, live, a, b)
		case (op == kernel.Add || op == kernel.Sub) && a.Type == shard.Timestamp && b.Type == shard.Duration:
			ok = r.shift(op, live, a, b)
		}
		r.Nils = r.nilRoom.union(a.Nils, b.Nils)
		return ok
	}
}

// intArithmetic checks for overflow once, on the bounds of its operands.
func (r *register) intArithmetic(op kernel.Op, result shard.Type, live *Mask, a, b *Vec) bool {
	low, high, ok := resultBounds(op, a.Min, a.Max, b.Min, b.Max)
	if !ok {
		aMin, aMax := a.Measure(live)
		bMin, bMax := b.Measure(live)
		low, high, ok = resultBounds(op, aMin, aMax, bMin, bMax)
	}
	if ok {
		kernel.Arithmetic(op, a.Ints(), b.Ints(), r.NewInts(result, a.n, low, high))
	}
	return ok
}

// resultBounds tries the four corners, and reports false if one may overflow.
func resultBounds(op kernel.Op, aMin, aMax, bMin, bMax int64) (low, high int64, ok bool) {
	low, high = math.MaxInt64, math.MinInt64
	for _, a := range [...]int64{aMin, aMax} {
		for _, b := range [...]int64{bMin, bMax} {
			var x int64
			switch op {
			case kernel.Add:
				x = a + b
				ok = (x > a) == (b > 0)
			case kernel.Sub:
				x = a - b
				ok = (x < a) == (b > 0)
			default:
				x = a * b
				over, product := bits.Mul64(magnitude(a), magnitude(b))
				ok = over == 0 && product <= math.MaxInt64
			}
			if !ok {
				return 0, 0, false
			}
			low, high = min(low, x), max(high, x)
		}
	}
	return low, high, true
}

func magnitude(x int64) uint64 { return uint64(max(x, -x)) }

// floatArithmetic also serves places where both operands are integers, as long as
// floats hold them and their result exactly.
func (r *register) floatArithmetic(op kernel.Op, live *Mask, a, b *Vec) bool {
	out := kernel.Arithmetic(op, a.Floats(), b.Floats(), r.NewFloats(a.n))
	if a.exact() == nil || b.exact() == nil {
		return true
	}
	if !a.fitsFloats() || !b.fitsFloats() {
		return false
	}
	exact := r.exactRoom.And(a.exact(), b.exact())
	exact.And(exact, live).Without(exact, r.nilRoom.union(a.Nils, b.Nils))
	small := &r.masks[0] // and neither infinite nor NaN, as after a division by zero
	if kernel.InRange(out, 1-maxExact, maxExact-1, small[:]); small.Without(exact, small).Any() {
		return false
	}
	if op == kernel.Div {
		kernel.Equal(out, kernel.Round(kernel.Truncate, out, sized(&r.wholeRoom, a.n)), small[:])
		exact.And(exact, small)
	}
	r.setExact(exact)
	return true
}

// setExact marks the integers among v's floats, and takes the sign off their zeros.
func (v *Vec) setExact(exact *Mask) {
	if !exact.Any() {
		return
	}
	v.Exact = exact
	var zeros Mask
	kernel.InRange(v.floats, 0, 0, zeros[:])
	for i := range zeros.And(&zeros, exact).All() {
		v.floats[i] = 0
	}
}

// mapValues and zipValues are small enough to be inlined, and f with them.
func mapValues[T kernel.Number](a, out []T, f func(T) T) {
	for i, x := range a {
		out[i] = f(x)
	}
}

func zipValues[T kernel.Number](a, b, out []T, f func(x, y T) T) {
	for i, x := range a {
		out[i] = f(x, b[i])
	}
}

// extreme is min or max, where no nil is to be skipped.
func extreme(wanted lisp.Order) kernelFunc {
	return func(r *register, _ *Mask, args []*Vec) bool {
		switch a, b := args[0], args[1]; {
		case a.Nils != nil || b.Nils != nil:
			return false
		case a.Type == b.Type && a.Type.UsesInts() && a.Type != shard.Bool:
			zipExtremes(wanted, a.Ints(), b.Ints(), r.NewInts(a.Type, a.n, min(a.Min, b.Min), max(a.Max, b.Max)))
		case a.fitsFloats() && b.fitsFloats():
			zipExtremes(wanted, a.Floats(), b.Floats(), r.NewFloats(a.n))
			r.setExact(r.exactRoom.And(a.exact(), b.exact()))
		default:
			return false
		}
		return true
	}
}

func zipExtremes[T kernel.Number](wanted lisp.Order, a, b, out []T) {
	if wanted == lisp.Less {
		zipValues(a, b, out, func(x, y T) T { return min(x, y) })
	} else {
		zipValues(a, b, out, func(x, y T) T { return max(x, y) })
	}
}

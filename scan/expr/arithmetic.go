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

func negate(r *register, _ *Mask, args []*Vec) bool {
	switch a := args[0]; {
	case a.Type == shard.Int && a.Min != math.MinInt64:
		mapValues(a.Ints(), r.NewInts(a.Type, a.n, -a.Max, -a.Min), func(x int64) int64 { return -x })
	case a.Type == shard.Float:
		mapValues(a.Floats(), r.NewFloats(a.n), func(x float64) float64 { return -x })
		r.setExact(a.Exact)
	default:
		return false
	}
	r.Nils = args[0].Nils
	return true
}

func absolute(r *register, _ *Mask, args []*Vec) bool {
	switch a := args[0]; {
	case a.Type == shard.Int && a.Min != math.MinInt64:
		mapValues(a.Ints(), r.NewInts(a.Type, a.n, 0, max(a.Max, -a.Min)), func(x int64) int64 { return max(x, -x) })
	case a.Type == shard.Float:
		mapValues(a.Floats(), r.NewFloats(a.n), math.Abs)
		r.Exact = a.Exact
	default:
		return false
	}
	r.Nils = args[0].Nils
	return true
}

func inexact(r *register, _ *Mask, args []*Vec) bool {
	a := args[0]
	if a.IsNumber() {
		r.reset(shard.Float, a.n)
		r.floats, r.has, r.Nils = a.Floats(), hasFloats, a.Nils
	}
	return a.IsNumber()
}

func rounding(mode kernel.Rounding) kernelFunc {
	return func(r *register, _ *Mask, args []*Vec) bool {
		switch a := args[0]; a.Type {
		case shard.Int:
			copy(r.NewInts(a.Type, a.n, a.Min, a.Max), a.Ints())
		case shard.Float:
			kernel.Round(mode, a.Floats(), r.NewFloats(a.n))
			r.Exact = a.Exact
		default:
			return false
		}
		r.Nils = args[0].Nils
		return true
	}
}

// squareRoot takes floats, since that of an integer may be exact.
func squareRoot(r *register, live *Mask, args []*Vec) bool {
	a := args[0]
	if a.Type != shard.Float || a.Exact != nil {
		return false
	}
	negative := &r.masks[0]
	kernel.InRange(a.Floats(), math.Inf(-1), -math.SmallestNonzeroFloat64, negative[:])
	if negative.And(negative, live).Without(negative, a.Nils).Any() {
		return false
	}
	mapValues(a.Floats(), r.NewFloats(a.n), math.Sqrt)
	r.Nils = a.Nils
	return true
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

type division uint8

const (
	quotient division = iota
	remainder
	modulo
)

// divide takes integers whose divisors are known to be positive.
func divide(part division) kernelFunc {
	return func(r *register, _ *Mask, args []*Vec) bool {
		a, b := args[0], args[1]
		if a.Type != shard.Int || b.Type != shard.Int || b.Min <= 0 {
			return false
		}
		low, high := max(min(a.Min, 0), 1-b.Max), min(max(a.Max, 0), b.Max-1)
		if part == quotient {
			low, high = min(a.Min/b.Min, a.Min/b.Max), max(a.Max/b.Min, a.Max/b.Max)
		} else if part == modulo && low < 0 {
			low, high = 0, b.Max-1
		}
		out := r.NewInts(shard.Int, a.n, low, high)
		r.Nils = r.nilRoom.union(a.Nils, b.Nils)
		if b.Min == b.Max && b.Min > 1 && b.Min <= math.MaxUint32 && a.Min >= 0 && a.Max <= math.MaxUint32 {
			divideSmall(a.Ints(), uint64(b.Min), part == quotient, out)
			return true
		}
		for i, divisors := 0, b.Ints(); i < len(out); i++ {
			x, y := a.Ints()[i], max(divisors[i], 1) // places that do not count may hold anything
			switch rest := x % y; {
			case part == quotient:
				out[i] = x / y
			case part == modulo && rest < 0:
				out[i] = rest + y
			default:
				out[i] = rest
			}
		}
		return true
	}
}

// divideSmall divides 32-bit numbers by multiplying with a 64-bit inverse, which is exact for them.
func divideSmall(a []int64, divisor uint64, wantQuotient bool, out []int64) {
	inverse := math.MaxUint64/divisor + 1
	for i, x := range a {
		result, fraction := bits.Mul64(inverse, uint64(x))
		if !wantQuotient {
			result, _ = bits.Mul64(fraction, divisor)
		}
		out[i] = int64(result)
	}
}

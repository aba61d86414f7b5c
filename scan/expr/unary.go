package expr

import (
	"math"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/shard"
)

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

// exact takes whole floats that are small enough to be told from their neighbours.
func exact(r *register, live *Mask, args []*Vec) bool {
	a := args[0]
	if a.Type != shard.Float {
		return a.Type == shard.Int && rounding(kernel.Truncate)(r, live, args)
	}
	floats, out := a.Floats(), r.NewInts(shard.Int, a.n, 0, 0)
	var low, high int64
	for i := range r.present(live, args).All() {
		if out[i] = int64(floats[i]); float64(out[i]) != floats[i] {
			return false
		}
		low, high = min(low, out[i]), max(high, out[i])
	}
	r.Min, r.Max = low, high
	return -maxExact <= low && high <= maxExact
}

func square(r *register, live *Mask, args []*Vec) bool {
	return args[0].IsNumber() && arithmetic(kernel.Mul)(r, live, []*Vec{args[0], args[0]})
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
	if a.Type != shard.Float || a.Exact != nil || r.anyNegative(a, live) {
		return false
	}
	mapValues(a.Floats(), r.NewFloats(a.n), math.Sqrt)
	r.Nils = a.Nils
	return true
}

func (r *register) anyNegative(a *Vec, live *Mask) bool {
	negative := &r.masks[0]
	kernel.InRange(a.Floats(), math.Inf(-1), -math.SmallestNonzeroFloat64, negative[:])
	return negative.And(negative, live).Without(negative, a.Nils).Any()
}

func logarithm(r *register, live *Mask, args []*Vec) bool {
	return args[0].IsNumber() && !r.anyNegative(args[0], live) && ofFloats(math.Log)(r, live, args)
}

func ofFloats(f func(float64) float64) kernelFunc {
	return func(r *register, live *Mask, args []*Vec) bool {
		a := args[0]
		if !a.IsNumber() {
			return false
		}
		floats, out := a.Floats(), r.NewFloats(a.n)
		for i := range r.present(live, args).All() {
			out[i] = f(floats[i])
		}
		return true
	}
}

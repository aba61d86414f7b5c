package expr

import (
	"math"
	"math/bits"

	"github.com/memlisp/memlisp/shard"
)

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
		if b.Min == b.Max && b.Min > 1 && a.Min >= 0 {
			divideByConstant(a.Ints(), b.Min, part, out)
			return true
		}
		divisors := b.Ints()
		for i, x := range a.Ints() {
			y := max(divisors[i], 1) // places that do not count may hold anything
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

// divideByConstant divides numbers that are not negative by one above 1. Multiplying
// with its inverse is faster, and falls short by 1 at most.
func divideByConstant(a []int64, divisor int64, part division, out []int64) {
	inverse := math.MaxUint64 / uint64(divisor)
	for i, x := range a {
		high, _ := bits.Mul64(inverse, uint64(x))
		over := x - int64(high)*divisor - divisor
		if exact := over >> 63; part == quotient {
			out[i] = int64(high) + 1 + exact
		} else {
			out[i] = over + divisor&exact
		}
	}
}

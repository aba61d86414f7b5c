package library

import (
	"math"
	"math/big"

	"github.com/memlisp/memlisp/lisp"
)

// The core of SRFI 151. Integers behave as in two's complement of endless width.
var bitwise = nilSafe([]lisp.Builtin{
	bitOperation("bitwise-and", "all", -1, func(a, b int64) int64 { return a & b }, (*big.Int).And),
	bitOperation("bitwise-ior", "any", 0, func(a, b int64) int64 { return a | b }, (*big.Int).Or),
	bitOperation("bitwise-xor", "an odd number", 0, func(a, b int64) int64 { return a ^ b }, (*big.Int).Xor),
	{Name: "bitwise-not", Params: "n", Doc: "Returns the integer n with every bit flipped.",
		Fn1: func(t *lisp.Thread, n lisp.Value) lisp.Value { return t.Integer(new(big.Int).Not(n.AsBig())) }},
	{Name: "arithmetic-shift", Params: "n count", Fn2: shiftBits,
		Doc: "Shifts the integer n left by count bits, or right if count is negative."},
})

func bitOperation(name, where string, neutral int64, small func(a, b int64) int64, large func(z, a, b *big.Int) *big.Int) lisp.Builtin {
	combine := func(t *lisp.Thread, a, b lisp.Value) lisp.Value {
		if a.IsInt() && b.IsInt() {
			return lisp.Int(small(a.Int(), b.Int()))
		}
		return t.Integer(large(new(big.Int), a.AsBig(), b.AsBig()))
	}
	return lisp.Builtin{Name: name, Params: "n ...", Doc: "Returns the bits that are set in " + where + " of the integers.", Fn2: combine,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			result := lisp.Int(neutral)
			for _, n := range args {
				result = combine(t, result, n)
			}
			return result
		}}
}

func shiftBits(t *lisp.Thread, n, count lisp.Value) lisp.Value {
	switch by := max(min(count.AsInt(), math.MaxInt32), -math.MaxInt32); {
	case n.IsInt() && by <= 0:
		return lisp.Int(n.Int() >> -by)
	case n.IsInt() && n.Int()<<by>>by == n.Int():
		return lisp.Int(n.Int() << by)
	case by <= 0:
		return t.Integer(new(big.Int).Rsh(n.AsBig(), uint(-by)))
	default:
		t.CheckIntBits(n.AsBig().BitLen() + int(by))
		return t.Integer(new(big.Int).Lsh(n.AsBig(), uint(by)))
	}
}

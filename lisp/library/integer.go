package library

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

var integers = append([]lisp.Builtin{
	{Name: "even?", Params: "n", Doc: "Tells whether the whole number n is even.",
		Fn1: func(t *lisp.Thread, n lisp.Value) lisp.Value { return hasLastBit(t, n, 0) }},
	{Name: "odd?", Params: "n", Doc: "Tells whether the whole number n is odd.",
		Fn1: func(t *lisp.Thread, n lisp.Value) lisp.Value { return hasLastBit(t, n, 1) }},
}, divisions...)

var divisions = nilSafe([]lisp.Builtin{
	{Name: "quotient", Params: "n d", Doc: "Divides whole numbers and rounds toward zero.", Fn2: truncateQuotient},
	{Name: "remainder", Params: "n d", Doc: "Returns what quotient leaves over. It has the sign of n.", Fn2: truncateRemainder},
	{Name: "modulo", Params: "n d", Doc: "Returns what floor-quotient leaves over. It has the sign of d.", Fn2: floorRemainder},
	{Name: "truncate-quotient", Params: "n d", Doc: "Is another name for quotient.", Fn2: truncateQuotient},
	{Name: "truncate-remainder", Params: "n d", Doc: "Is another name for remainder.", Fn2: truncateRemainder},
	{Name: "floor-remainder", Params: "n d", Doc: "Is another name for modulo.", Fn2: floorRemainder},
	{Name: "floor-quotient", Params: "n d", Doc: "Divides whole numbers and rounds down.",
		Fn2: func(t *lisp.Thread, n, d lisp.Value) lisp.Value { q, _ := divideWhole(t, n, d, true); return q }},
	{Name: "floor/", Params: "n d", Doc: "Returns two values: the floor-quotient and the modulo.",
		Fn2: func(t *lisp.Thread, n, d lisp.Value) lisp.Value { return lisp.Values(divideWhole(t, n, d, true)) }},
	{Name: "truncate/", Params: "n d", Doc: "Returns two values: the quotient and the remainder.",
		Fn2: func(t *lisp.Thread, n, d lisp.Value) lisp.Value { return lisp.Values(divideWhole(t, n, d, false)) }},

	{Name: "gcd", Params: "n ...", Doc: "Returns the greatest common divisor of whole numbers.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			divisor := lisp.Int(0)
			for _, n := range args {
				divisor = gcd(t, divisor, asWhole(t, n))
			}
			return asInexactAs(divisor, args...)
		}},
	{Name: "lcm", Params: "n ...", Doc: "Returns the least common multiple of whole numbers.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			multiple := lisp.Int(1)
			for _, n := range args {
				if n = absolute(t, asWhole(t, n)); multiple != lisp.Int(0) {
					multiple = lisp.Mul(t, n, lisp.Div(t, multiple, gcd(t, multiple, n)))
				}
			}
			return asInexactAs(multiple, args...)
		}},
	{Name: "exact-integer-sqrt", Params: "n", Doc: "Returns two values: the greatest integer whose square is at most n, and the rest.",
		Fn1: func(t *lisp.Thread, n lisp.Value) lisp.Value {
			if n.AsBig().Sign() < 0 {
				panic(lisp.Expected("an integer that is not negative", n))
			}
			root := t.Integer(new(big.Int).Sqrt(n.AsBig()))
			return lisp.Values(root, lisp.Sub(t, n, lisp.Mul(t, root, root)))
		}},
})

// asWhole returns a whole number, which may be a float, as an integer.
func asWhole(t *lisp.Thread, n lisp.Value) lisp.Value {
	if !isWhole(n) {
		panic(lisp.Expected("an integer", n))
	}
	return toExact(t, n)
}

func hasLastBit(t *lisp.Thread, n lisp.Value, bit uint) lisp.Value {
	switch {
	case n.IsInt():
		return lisp.Bool(uint(n.Int())&1 == bit)
	case n.IsNil():
		return lisp.Nil
	}
	return lisp.Bool(asWhole(t, n).AsBig().Bit(0) == bit)
}

// divideWhole rounds the quotient down if floor is set, and otherwise toward zero.
func divideWhole(t *lisp.Thread, n, d lisp.Value, floor bool) (quotient, rest lisp.Value) {
	x, y := asWhole(t, n), asWhole(t, d)
	switch {
	case y == lisp.Int(0):
		panic(lisp.DivisionByZero(n))
	case x.IsInt() && y.IsInt() && x.Int() != math.MinInt64:
		quotient, rest = lisp.Int(x.Int()/y.Int()), lisp.Int(x.Int()%y.Int())
	default:
		dividend, divisor := t.BigOperands(x, y)
		q, r := new(big.Int).QuoRem(dividend, divisor, new(big.Int))
		quotient, rest = t.Integer(q), t.Integer(r)
	}
	if floor && rest != lisp.Int(0) && signOf(rest) != signOf(y) {
		quotient, rest = lisp.Sub(t, quotient, lisp.Int(1)), lisp.Add(t, rest, y)
	}
	return asInexactAs(quotient, n, d), asInexactAs(rest, n, d)
}

func truncateQuotient(t *lisp.Thread, n, d lisp.Value) lisp.Value {
	if n.IsBig() && d.IsInt() && d.Int() != 0 {
		return t.Integer(new(big.Int).Quo(t.BigOperands(n, d)))
	}
	quotient, _ := divideWhole(t, n, d, false)
	return quotient
}

// remainderByWord spares a big integer's remainder the quotient, which is as large as it.
func remainderByWord(t *lisp.Thread, n *big.Int, d uint) lisp.Value {
	t.Step(len(n.Bits()) / 8)
	var rest uint
	for _, word := range slices.Backward(n.Bits()) {
		_, rest = bits.Div(rest, uint(word), d)
	}
	return lisp.Int(int64(n.Sign()) * int64(rest))
}

func truncateRemainder(t *lisp.Thread, n, d lisp.Value) lisp.Value {
	if n.IsBig() && d.IsInt() && 0 < d.Int() && d.Int() <= math.MaxInt {
		return remainderByWord(t, n.Big(), uint(d.Int()))
	}
	_, rest := divideWhole(t, n, d, false)
	return rest
}

func floorRemainder(t *lisp.Thread, n, d lisp.Value) lisp.Value {
	if n.IsBig() && n.Big().Sign() > 0 && d.IsInt() && d.Int() > 0 {
		return truncateRemainder(t, n, d)
	}
	_, rest := divideWhole(t, n, d, true)
	return rest
}

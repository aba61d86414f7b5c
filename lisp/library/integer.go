package library

import (
	"math"
	"math/big"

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
		q, r := new(big.Int).QuoRem(x.AsBig(), y.AsBig(), new(big.Int))
		quotient, rest = t.Integer(q), t.Integer(r)
	}
	if floor && rest != lisp.Int(0) && signOf(rest) != signOf(y) {
		quotient, rest = lisp.Sub(t, quotient, lisp.Int(1)), lisp.Add(t, rest, y)
	}
	return asInexactAs(quotient, n, d), asInexactAs(rest, n, d)
}

func truncateQuotient(t *lisp.Thread, n, d lisp.Value) lisp.Value {
	quotient, _ := divideWhole(t, n, d, false)
	return quotient
}

func truncateRemainder(t *lisp.Thread, n, d lisp.Value) lisp.Value {
	_, rest := divideWhole(t, n, d, false)
	return rest
}

func floorRemainder(t *lisp.Thread, n, d lisp.Value) lisp.Value {
	_, rest := divideWhole(t, n, d, true)
	return rest
}

func gcd(t *lisp.Thread, a, b lisp.Value) lisp.Value {
	if a.IsBig() || b.IsBig() {
		return t.Integer(new(big.Int).GCD(nil, nil, a.AsBig(), b.AsBig()))
	}
	x, y := a.Int(), b.Int()
	for y != 0 {
		x, y = y, x%y
	}
	return absolute(t, lisp.Int(x))
}

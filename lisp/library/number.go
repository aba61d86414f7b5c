package library

import (
	"errors"
	"math"
	"math/big"
	"strconv"

	"github.com/memlisp/memlisp/lisp"
)

var numbers = nilSafe([]lisp.Builtin{
	numberTest("exact?", "is an integer and not a float", lisp.Value.IsExact),
	numberTest("inexact?", "is a float", lisp.Value.IsFloat),
	numberTest("finite?", "is neither an infinity nor NaN", isFinite),
	numberTest("infinite?", "is an infinity", func(x lisp.Value) bool { return x.IsFloat() && math.IsInf(x.Float(), 0) }),
	numberTest("nan?", "is NaN", func(x lisp.Value) bool { return x.IsFloat() && math.IsNaN(x.Float()) }),
	signTest("zero?", "is zero", lisp.Same),
	signTest("positive?", "is above zero", lisp.Greater),
	signTest("negative?", "is below zero", lisp.Less),
	{Name: "abs", Params: "x", Doc: "Returns a number or a duration without its sign.", Fn1: absolute},
	{Name: "square", Params: "x", Doc: "Returns x times x.",
		Fn1: func(t *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Mul(t, x, x) }},

	{Name: "floor", Params: "x", Doc: "Rounds x down to a whole number.", Fn1: rounding(math.Floor)},
	{Name: "ceiling", Params: "x", Doc: "Rounds x up to a whole number.", Fn1: rounding(math.Ceil)},
	{Name: "truncate", Params: "x", Doc: "Rounds x toward zero to a whole number.", Fn1: rounding(math.Trunc)},
	{Name: "round", Params: "x [digits]", Fn1: rounding(math.RoundToEven), Fn2: roundToDigits,
		Doc: "Rounds x to a whole number, or to that many digits after the point; -2 digits means hundreds. A tie goes to the even neighbour."},

	{Name: "exact", Params: "x", Doc: "Returns the whole number x as an integer. Round any other float first.", Fn1: toExact},
	{Name: "inexact", Params: "x", Doc: "Returns the float nearest to x.", Fn1: toInexact},
	{Name: "inexact->exact", Params: "x", Doc: "Is another name for exact.", Fn1: toExact},
	{Name: "exact->inexact", Params: "x", Doc: "Is another name for inexact.", Fn1: toInexact},
	{Name: "numerator", Params: "x", Doc: "Returns the numerator of x as a fraction in lowest terms.",
		Fn1: func(t *lisp.Thread, x lisp.Value) lisp.Value { return asInexactAs(t.Integer(fractionOf(x).Num()), x) }},
	{Name: "denominator", Params: "x", Doc: "Returns the denominator of x as a fraction in lowest terms.",
		Fn1: func(t *lisp.Thread, x lisp.Value) lisp.Value { return asInexactAs(t.Integer(fractionOf(x).Denom()), x) }},
	{Name: "rationalize", Params: "x tolerance", Fn2: rationalize,
		Doc: "Returns the value of the simplest fraction that differs from x by no more than tolerance."},

	{Name: "number->string", Params: "x [radix]", Doc: "Returns the text of x. The radix of a float must be 10 or a power of two.",
		Fn1: func(t *lisp.Thread, x lisp.Value) lisp.Value { return numberToString(t, x, 10) },
		Fn2: func(t *lisp.Thread, x, radix lisp.Value) lisp.Value { return numberToString(t, x, asRadix(radix)) }},
	{Name: "string->number", Params: "string [radix]", Doc: "Returns the number that string spells, or #f.",
		Fn1: func(t *lisp.Thread, s lisp.Value) lisp.Value { return stringToNumber(t, s, 10) },
		Fn2: func(t *lisp.Thread, s, radix lisp.Value) lisp.Value { return stringToNumber(t, s, asRadix(radix)) }},
})

func asNumber(x lisp.Value) lisp.Value {
	if !x.IsNumber() {
		panic(lisp.Expected("a number", x))
	}
	return x
}

func isFinite(x lisp.Value) bool {
	return x.IsExact() || x.IsFloat() && math.Abs(x.Float()) <= math.MaxFloat64
}

func isWhole(x lisp.Value) bool {
	return x.IsExact() || isFinite(x) && x.Float() == math.Trunc(x.Float())
}

func numberTest(name, meaning string, holds func(lisp.Value) bool) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: "x", Doc: "Tells whether the number x " + meaning + ".",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Bool(holds(asNumber(x))) }}
}

func signTest(name, meaning string, sign lisp.Order) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: "x", Doc: "Tells whether the number or duration x " + meaning + ".",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Bool(signOf(x) == sign) }}
}

func signOf(x lisp.Value) lisp.Order {
	if x.IsDuration() {
		return lisp.Compare(x, lisp.Duration(0, 0))
	}
	return lisp.Compare(asNumber(x), lisp.Int(0))
}

func absolute(t *lisp.Thread, x lisp.Value) lisp.Value {
	switch {
	case x.IsFloat():
		return lisp.Float(math.Abs(x.Float()))
	case x.IsInt() && x.Int() >= 0:
		return x
	case signOf(x) == lisp.Less:
		return lisp.Neg(t, x)
	}
	return x
}

func toExact(t *lisp.Thread, x lisp.Value) lisp.Value {
	switch {
	case asNumber(x).IsExact():
		return x
	case isWhole(x) && math.Abs(x.Float()) < 1<<63:
		return lisp.Int(int64(x.Float()))
	case !fractionOf(x).IsInt():
		lisp.Fail("%w, so round %v first", lisp.ErrRational, x)
	}
	return t.Integer(fractionOf(x).Num())
}

func toInexact(_ *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Float(x.AsFloat()) }

// asInexactAs returns x, as a float if any of the operands is one.
func asInexactAs(x lisp.Value, operands ...lisp.Value) lisp.Value {
	for _, operand := range operands {
		if operand.IsFloat() {
			return lisp.Float(x.AsFloat())
		}
	}
	return x
}

func fractionOf(x lisp.Value) *big.Rat {
	switch {
	case !isFinite(x):
		panic(lisp.Expected("a finite number", x))
	case x.IsFloat():
		return new(big.Rat).SetFloat64(x.Float())
	}
	return new(big.Rat).SetInt(x.AsBig())
}

func rationalize(t *lisp.Thread, x, tolerance lisp.Value) lisp.Value {
	if !isFinite(x) || !isFinite(tolerance) {
		// An infinite tolerance admits 0, an infinite x stays, and both give NaN.
		return lisp.Float(x.AsFloat()/(1+math.Abs(tolerance.AsFloat())) + 0)
	}
	size, reach := fractionOf(absolute(t, x)), fractionOf(absolute(t, tolerance))
	best := new(big.Rat)
	if size.Cmp(reach) > 0 {
		best = simplestBetween(new(big.Rat).Sub(size, reach), new(big.Rat).Add(size, reach))
	}
	if signOf(x) == lisp.Less {
		best.Neg(best)
	}
	return asInexactAs(lisp.Div(t, t.Integer(best.Num()), t.Integer(best.Denom())), x, tolerance)
}

// simplestBetween follows the continued fractions of 0 < low ≤ high until they part.
func simplestBetween(low, high *big.Rat) *big.Rat {
	if low.IsInt() {
		return low
	}
	whole := new(big.Rat).SetInt(new(big.Int).Quo(low.Num(), low.Denom()))
	if next := new(big.Rat).Add(whole, big.NewRat(1, 1)); next.Cmp(high) <= 0 {
		return next
	}
	rest := simplestBetween(high.Inv(high.Sub(high, whole)), low.Inv(low.Sub(low, whole)))
	return whole.Add(whole, rest.Inv(rest))
}

func asRadix(v lisp.Value) int {
	if v.AsInt() < 2 || v.AsInt() > 36 {
		panic(lisp.Expected("a radix from 2 to 36", v))
	}
	return int(v.Int())
}

func numberToString(t *lisp.Thread, x lisp.Value, radix int) lisp.Value {
	if x.IsInt() {
		return t.String(strconv.FormatInt(x.Int(), radix))
	}
	if asNumber(x).IsFloat() && !lisp.HasFractions(radix) {
		panic(lisp.Expected("an integer, since the radix is neither 10 nor a power of two", x))
	}
	if x.IsBig() {
		t.Step(len(x.Big().Bits()))
	}
	var room [32]byte
	return t.String(string(lisp.AppendNumber(room[:0], x, radix)))
}

func stringToNumber(t *lisp.Thread, s lisp.Value, radix int) lisp.Value {
	x, err := lisp.ParseNumber(s.AsString(), radix, t.MaxIntBits())
	if errors.Is(err, lisp.ErrNotNumber) || errors.Is(err, lisp.ErrRational) || errors.Is(err, lisp.ErrComplex) {
		return lisp.False
	}
	lisp.Check(err)
	if x.IsBig() {
		return t.Integer(x.Big())
	}
	return x
}

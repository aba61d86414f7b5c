package library

import (
	"math"
	"math/big"

	"github.com/memlisp/memlisp/lisp"
)

var inexacts = nilSafe([]lisp.Builtin{
	{Name: "exp", Params: "x", Doc: "Returns e to the power x.", Fn1: floatFunction(math.Exp)},
	{Name: "log", Params: "x [base]", Doc: "Returns the logarithm of x, the natural one unless a base is given.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Float(logarithm(x)) },
		Fn2: logarithmToBase},
	{Name: "sin", Params: "x", Doc: "Returns the sine of x radians.", Fn1: floatFunction(math.Sin)},
	{Name: "cos", Params: "x", Doc: "Returns the cosine of x radians.", Fn1: floatFunction(math.Cos)},
	{Name: "tan", Params: "x", Doc: "Returns the tangent of x radians.", Fn1: floatFunction(math.Tan)},
	{Name: "asin", Params: "x", Doc: "Returns the angle in radians whose sine is x.", Fn1: arcFunction(math.Asin)},
	{Name: "acos", Params: "x", Doc: "Returns the angle in radians whose cosine is x.", Fn1: arcFunction(math.Acos)},
	{Name: "atan", Params: "y [x]", Doc: "Returns the angle in radians whose tangent is y, or that of the point (x, y).",
		Fn1: floatFunction(math.Atan),
		Fn2: func(_ *lisp.Thread, y, x lisp.Value) lisp.Value {
			return lisp.Float(math.Atan2(y.AsFloat(), x.AsFloat()))
		}},
	{Name: "sqrt", Params: "x", Doc: "Returns the square root of x, as an integer if x is the square of one.", Fn1: squareRoot},
	{Name: "expt", Params: "base power", Doc: "Returns base to the power. It is exact for integers, unless the result is a fraction.", Fn2: power},

	// Of (scheme complex), what holds for real numbers.
	{Name: "real-part", Params: "x", Doc: "Returns x, since every number here is real.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { return asNumber(x) }},
	{Name: "imag-part", Params: "x", Doc: "Returns 0, since every number here is real.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { asNumber(x); return lisp.Int(0) }},
	{Name: "magnitude", Params: "x", Doc: "Is abs, since every number here is real.", Fn1: absolute},
	{Name: "angle", Params: "x", Doc: "Returns π for a negative x, and otherwise 0.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value {
			if signOf(x) == lisp.Less {
				return lisp.Float(math.Pi)
			}
			return asInexactAs(lisp.Int(0), x)
		}},
	{Name: "make-rectangular", Params: "real imaginary", Fn2: makeReal,
		Doc: "Returns real if imaginary is zero. Complex numbers are not supported."},
	{Name: "make-polar", Params: "magnitude angle", Fn2: makeReal,
		Doc: "Returns magnitude if angle is zero. Complex numbers are not supported."},
})

func failComplex(x lisp.Value) {
	lisp.Fail("%w, and the result for %v would be one", lisp.ErrComplex, x)
}

func makeReal(_ *lisp.Thread, x, zero lisp.Value) lisp.Value {
	if zero.AsFloat() != 0 {
		failComplex(zero)
	}
	return asNumber(x)
}

func floatFunction(f func(float64) float64) func(*lisp.Thread, lisp.Value) lisp.Value {
	return func(_ *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Float(f(x.AsFloat())) }
}

func arcFunction(f func(float64) float64) func(*lisp.Thread, lisp.Value) lisp.Value {
	return func(_ *lisp.Thread, x lisp.Value) lisp.Value {
		if math.Abs(x.AsFloat()) > 1 {
			failComplex(x)
		}
		return lisp.Float(f(x.AsFloat()))
	}
}

func logarithm(x lisp.Value) float64 {
	f := x.AsFloat()
	if f < 0 {
		failComplex(x)
	}
	if x.IsBig() && math.IsInf(f, 1) {
		mantissa := new(big.Float).SetInt(x.Big())
		exponent := mantissa.MantExp(mantissa)
		f, _ = mantissa.Float64()
		return math.Log(f) + float64(exponent)*math.Ln2
	}
	return math.Log(f)
}

func logarithmToBase(_ *lisp.Thread, x, base lisp.Value) lisp.Value {
	ratio := logarithm(x) / logarithm(base)
	// Dividing logarithms would make (log 1000 10) fall just short of 3.
	if whole := math.Round(ratio); math.Abs(ratio-whole) < 1e-12 && math.Pow(base.AsFloat(), whole) == x.AsFloat() {
		ratio = whole
	}
	return lisp.Float(ratio)
}

func squareRoot(t *lisp.Thread, x lisp.Value) lisp.Value {
	f := x.AsFloat()
	if f < 0 {
		failComplex(x)
	}
	root := math.Sqrt(f)
	switch {
	case x.IsInt() && int64(root)*int64(root) == x.Int():
		return lisp.Int(int64(root))
	case x.IsBig():
		whole := new(big.Int).Sqrt(x.Big())
		if new(big.Int).Mul(whole, whole).Cmp(x.Big()) == 0 {
			return t.Integer(whole)
		}
		if math.IsInf(f, 1) {
			root = t.Integer(whole).AsFloat()
		}
	}
	return lisp.Float(root)
}

func power(t *lisp.Thread, base, exponent lisp.Value) lisp.Value {
	if !base.IsExact() || !exponent.IsExact() {
		if base.AsFloat() < 0 && isFinite(exponent) && !isWhole(exponent) {
			failComplex(base)
		}
		return lisp.Float(math.Pow(base.AsFloat(), exponent.AsFloat()))
	}
	negative := signOf(exponent) == lisp.Less
	if base.IsInt() && -1 <= base.Int() && base.Int() <= 1 {
		switch {
		case exponent == lisp.Int(0), base.Int() != 0 && hasLastBit(t, exponent, 0).Truthy():
			return lisp.Int(1)
		case base.Int() == 0 && negative:
			panic(lisp.DivisionByZero(lisp.Int(1)))
		}
		return base
	}
	if negative {
		return reciprocalPower(t, base, exponent)
	}
	// The result has more bits than the exponent is large, so this refuses early.
	t.CheckIntBits(int(min(exponent.AsFloat(), math.MaxInt32)))
	result := lisp.Int(1)
	for n := exponent.AsInt(); n > 0; n >>= 1 {
		if n&1 == 1 {
			result = lisp.Mul(t, result, base)
		}
		if n > 1 {
			base = lisp.Mul(t, base, base)
		}
	}
	return result
}

// reciprocalPower divides exactly where it can, so that (expt 10 -5) is 0.00001.
func reciprocalPower(t *lisp.Thread, base, exponent lisp.Value) lisp.Value {
	estimate := math.Pow(base.AsFloat(), exponent.AsFloat())
	if estimate == 0 {
		return lisp.Float(estimate)
	}
	return lisp.Div(t, lisp.Int(1), power(t, base, lisp.Neg(t, exponent)))
}

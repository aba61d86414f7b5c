package lisp

import (
	"math"
	"math/big"
	"math/bits"
)

// The operations in this file give nil if an operand is nil. They are exact on
// integers, and give a float if an operand is one. Dates, timestamps and
// durations follow the rules in temporal.go.

// Add returns a + b.
func Add(t *Thread, a, b Value) Value {
	if a.IsInt() && b.IsInt() {
		if sum := a.Int() + b.Int(); (sum > a.Int()) == (b.Int() > 0) {
			return Int(sum)
		}
	}
	switch {
	case a.IsExact() && b.IsExact():
		return t.Integer(new(big.Int).Add(t.BigOperands(a, b)))
	case a.IsNumber() && b.IsNumber():
		return Float(a.AsFloat() + b.AsFloat())
	case a.IsNil() || b.IsNil():
		return Nil
	}
	return addTemporal(a, b)
}

// Sub returns a - b.
func Sub(t *Thread, a, b Value) Value {
	if a.IsInt() && b.IsInt() {
		if difference := a.Int() - b.Int(); (difference < a.Int()) == (b.Int() > 0) {
			return Int(difference)
		}
	}
	switch {
	case a.IsExact() && b.IsExact():
		return t.Integer(new(big.Int).Sub(t.BigOperands(a, b)))
	case a.IsNumber() && b.IsNumber():
		return Float(a.AsFloat() - b.AsFloat())
	case a.IsNil() || b.IsNil():
		return Nil
	}
	return subTemporal(a, b)
}

// Neg returns -a.
func Neg(t *Thread, a Value) Value {
	if a.IsFloat() {
		return Float(-a.Float())
	}
	return Mul(t, a, Int(-1))
}

// Mul returns a * b.
func Mul(t *Thread, a, b Value) Value {
	if a.IsInt() && b.IsInt() {
		high, low := bits.Mul64(a.bits, b.bits)
		// Turn the high word of the unsigned product into that of the signed one.
		high -= uint64(a.Int()>>63)&b.bits + uint64(b.Int()>>63)&a.bits
		if int64(high) == int64(low)>>63 {
			return Int(int64(low))
		}
	}
	switch {
	case a.IsExact() && b.IsExact():
		return t.Integer(new(big.Int).Mul(t.BigOperands(a, b)))
	case a.IsNumber() && b.IsNumber():
		return Float(a.AsFloat() * b.AsFloat())
	case a.IsNil() || b.IsNil():
		return Nil
	}
	return mulTemporal(t, a, b)
}

// Div returns a / b. Two integers give an integer where that is exact, and
// otherwise the nearest float. Dividing an integer by exact zero is an error.
func Div(t *Thread, a, b Value) Value {
	switch {
	case a.IsExact() && b.IsExact():
		return divExact(t, a, b)
	case a.IsNumber() && b.IsNumber():
		return Float(a.AsFloat() / b.AsFloat())
	case a.IsNil() || b.IsNil():
		return Nil
	}
	return divTemporal(t, a, b)
}

func divExact(t *Thread, a, b Value) Value {
	if b == Int(0) {
		panic(DivisionByZero(a))
	}
	if a.IsInt() && b.IsInt() && a.Int() != math.MinInt64 {
		x, y := a.Int(), b.Int()
		if x%y == 0 {
			return Int(x / y)
		}
		if fitsFloat(x) && fitsFloat(y) {
			return Float(float64(x) / float64(y))
		}
	}
	quotient, rest := new(big.Int).QuoRem(a.AsBig(), b.AsBig(), new(big.Int))
	if rest.Sign() == 0 {
		return t.Integer(quotient)
	}
	t.Step(len(rest.Bits()))
	f, _ := new(big.Float).SetPrec(53).Quo(new(big.Float).SetInt(a.AsBig()), new(big.Float).SetInt(b.AsBig())).Float64()
	return Float(f)
}

// fitsFloat reports whether i is so small that a float surely holds it exactly.
func fitsFloat(i int64) bool { return -1<<53 <= i && i <= 1<<53 }

// DivisionByZero returns the error for dividing a by zero.
func DivisionByZero(a Value) *Error { return Errorf("division by zero: cannot divide %v", a) }

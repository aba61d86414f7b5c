package lisp

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"strings"
)

// An Order is the outcome of a comparison. Outcomes are bits, so that a set of
// them stands for an operator: Less|Same is <=.
type Order uint8

// The outcomes of Compare.
const (
	Less Order = 1 << iota
	Same
	Greater
	Unordered // an operand is NaN
	Missing   // an operand is nil
)

func orderOf(sign int) Order { return Less << (sign + 1) }

// Holds returns what the operator o gives for a and b: #t, #f or nil.
func (o Order) Holds(a, b Value) Value {
	outcome := Compare(a, b)
	if outcome == Missing {
		return Nil
	}
	return Bool(outcome&o != 0)
}

// Compare compares as = and < do: two numbers (exactly), strings (by bytes),
// booleans, durations without months, or dates and timestamps. An ISO string
// beside a date or timestamp is read as one, and a date beside a timestamp
// stands for its whole day. Any other pair raises an error.
func Compare(a, b Value) Order {
	switch {
	case a.IsInt() && b.IsInt():
		return orderOf(cmp.Compare(a.Int(), b.Int()))
	case a.IsNumber() && b.IsNumber():
		if a.isNaN() || b.isNaN() {
			return Unordered
		}
		return orderOf(compareNumbers(a, b))
	case a.IsString() && b.IsString():
		return orderOf(strings.Compare(a.Str(), b.Str()))
	case a.IsNil() || b.IsNil():
		return Missing
	case a.IsBool() && b.IsBool():
		return orderOf(compareBools(a.Bool(), b.Bool()))
	case a.IsDuration() && b.IsDuration():
		if a.span() == b.span() {
			return Same
		}
		return orderOf(cmp.Compare(a.fixedLength(), b.fixedLength()))
	}
	switch a, b := readMoments(a, b); {
	case a.IsTimestamp() && b.IsTimestamp():
		return orderOf(cmp.Compare(a.Timestamp(), b.Timestamp()))
	case a.isMoment() && b.isMoment():
		return orderOf(cmp.Compare(a.instant().Date(), b.instant().Date()))
	}
	panic(Errorf("cannot compare %v (%s) with %v (%s)", a, a.TypeName(), b, b.TypeName()))
}

func (v Value) isNaN() bool { return v.IsFloat() && math.IsNaN(v.Float()) }

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// compareNumbers is exact, and puts NaN after every other number.
func compareNumbers(a, b Value) int {
	roundless := func(v Value) bool { return v.IsFloat() || v.IsInt() && fitsFloat(v.Int()) }
	switch {
	case a.IsInt() && b.IsInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.isNaN() || b.isNaN():
		return compareBools(a.isNaN(), b.isNaN())
	case roundless(a) && roundless(b):
		return cmp.Compare(a.AsFloat(), b.AsFloat())
	case a.IsBig() && b.IsBig():
		return a.Big().Cmp(b.Big())
	case a.IsBig() && b.IsInt():
		return a.Big().Sign()
	case a.IsFloat():
		return big.NewFloat(a.Float()).Cmp(new(big.Float).SetInt(b.AsBig()))
	}
	return -compareNumbers(b, a)
}

// Min returns the lesser of a and b by Compare, skipping nil. If either is a
// float the result is one, and NaN wins.
func Min(a, b Value) Value { return extreme(a, b, Less) }

// Max is the counterpart of Min.
func Max(a, b Value) Value { return extreme(a, b, Greater) }

func extreme(a, b Value, wanted Order) Value {
	switch {
	case a.IsInt() && b.IsInt():
		if (b.Int() < a.Int()) == (wanted == Less) {
			return b
		}
		return a
	case a.IsNil():
		return b
	case b.IsNil():
		return a
	case a.IsFloat() && b.IsNumber(), b.IsFloat() && a.IsNumber():
		if wanted == Less {
			return Float(min(a.AsFloat(), b.AsFloat()))
		}
		return Float(max(a.AsFloat(), b.AsFloat()))
	case a.IsString() != b.IsString():
		a, b = readMoments(a, b)
	}
	if Compare(b, a) == wanted {
		return b
	}
	return a
}

// SortCompare orders any two values for sorting, and returns -1, 0 or 1. NaN
// follows every other number and nil follows everything. Values of different
// types sort by type, lists element by element, and vectors by length and then
// by element. A date sorts just before its midnight. Values without an order,
// such as two procedures, tie.
func SortCompare(a, b Value) int {
	if a.IsPair() || a.IsVector() {
		var differ bool
		if a, b, differ = new(comparison).firstDifference(a, b); !differ {
			return 0
		}
	}
	if byType := cmp.Compare(sortRank(a), sortRank(b)); byType != 0 {
		return byType
	}
	switch a.Kind() {
	case KindInt, KindBig, KindFloat:
		return compareNumbers(a, b)
	case KindString, KindSymbol:
		return strings.Compare(a.AsName(), b.AsName())
	case KindBool:
		return compareBools(a.Bool(), b.Bool())
	case KindChar:
		return cmp.Compare(a.Char(), b.Char())
	case KindDate, KindTimestamp:
		return cmp.Or(cmp.Compare(a.instant(), b.instant()), cmp.Compare(a.Kind(), b.Kind()))
	case KindDuration:
		x, y := a.span(), b.span()
		return cmp.Or(cmp.Compare(x.Months, y.Months), cmp.Compare(x.Micros, y.Micros))
	case KindVector:
		return cmp.Compare(a.length(), b.length())
	case KindBytevector:
		return bytes.Compare(a.Bytevector(), b.Bytevector())
	default:
		return 0
	}
}

func sortRank(v Value) Kind {
	switch k := v.Kind(); k {
	case KindNil:
		return kindCount
	case KindBig, KindFloat:
		return KindInt
	case KindTimestamp:
		return KindDate
	default:
		return k
	}
}

package bind

import (
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
)

// Each function in this file reports false rather than change a value.

func storeNumber(v lisp.Value, out reflect.Value) bool {
	switch {
	case out.CanInt():
		n, ok := intOf(v)
		out.SetInt(n)
		return ok && !out.OverflowInt(n)
	case out.CanUint():
		n, ok := bigOf(v)
		out.SetUint(n.Uint64())
		return ok && n.IsUint64() && !out.OverflowUint(n.Uint64())
	case out.CanFloat():
		x, ok := floatOf(v)
		out.SetFloat(x)
		return ok && (out.Kind() == reflect.Float64 || fitsFloat32(x))
	}
	return false
}

func intOf(v lisp.Value) (int64, bool) {
	if v.IsFloat() {
		x := v.Float()
		return int64(x), x == math.Trunc(x) && x >= -(1<<63) && x < 1<<63
	}
	return v.Int(), v.IsInt()
}

func bigOf(v lisp.Value) (n big.Int, ok bool) {
	switch {
	case v.IsInt():
		n.SetInt64(v.Int())
	case v.IsBig():
		n.Set(v.Big())
	case v.IsFloat() && v.Float() == math.Trunc(v.Float()) && !math.IsInf(v.Float(), 0):
		big.NewFloat(v.Float()).Int(&n)
	default:
		return n, false
	}
	return n, true
}

func floatOf(v lisp.Value) (float64, bool) {
	switch {
	case v.IsInt():
		x := float64(v.Int())
		return x, x < 1<<63 && int64(x) == v.Int()
	case v.IsBig():
		x, accuracy := v.Big().Float64()
		return x, accuracy == big.Exact
	}
	return v.Float(), v.IsFloat()
}

// fitsFloat32 accepts a number such as 0.1, whose float32 has the same digits.
func fitsFloat32(x float64) bool {
	if float64(float32(x)) == x || math.IsNaN(x) {
		return true
	}
	back, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', -1, 32), 64)
	return err == nil && back == x
}

func stringOf(v lisp.Value) (string, bool) {
	switch {
	case v.IsString():
		return v.Str(), true
	case v.IsSymbol():
		return v.SymbolName(), true
	case v.IsChar():
		return string(v.Char()), true
	}
	return "", false
}

func timeOf(v lisp.Value) (time.Time, bool) {
	switch {
	case v.IsTimestamp():
		return calendar.Timestamp(v.Timestamp()).Time(), true
	case v.IsDate():
		return calendar.Date(v.Date()).Timestamp().Time(), true
	}
	return time.Time{}, false
}

func durationOf(v lisp.Value) (time.Duration, bool) {
	if !v.IsDuration() {
		return 0, false
	}
	months, micros := v.Duration()
	d := time.Duration(micros) * time.Microsecond
	return d, months == 0 && d.Microseconds() == micros
}

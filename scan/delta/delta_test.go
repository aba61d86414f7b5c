package delta

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memlisp/memlisp/lisp"
)

func TestKeysSortAsValuesDo(t *testing.T) {
	values := []lisp.Value{
		lisp.Nil, lisp.True, lisp.False, lisp.Symbol("a"), lisp.Date(-1), lisp.Date(0), lisp.Timestamp(0), lisp.Timestamp(-1),
		lisp.Duration(0, -5), lisp.Duration(0, 7), lisp.Duration(1, 0),
	}
	for _, i := range []int64{math.MinInt64, math.MinInt64 + 1, -1<<53 - 1, -1, 0, 1, 1 << 53, 1<<53 + 1, math.MaxInt64 - 1, math.MaxInt64} {
		values = append(values, lisp.Int(i), lisp.Float(float64(i)))
	}
	for _, f := range []float64{math.Inf(-1), -0.5, math.Copysign(0, -1), 5e-324, 1e300, math.Inf(1), math.NaN()} {
		values = append(values, lisp.Float(f))
	}
	for _, s := range []string{"", "\x00", "\x00\x00", "\x00\x01", "a", "a\x00", "ab", "\xff"} {
		values = append(values, lisp.String(s))
	}
	for _, a := range values {
		for _, b := range values {
			x, y := appendKey(nil, a), appendKey(nil, b)
			if got, want := bytes.Compare(x, y), lisp.SortCompare(a, b); got != want || got != 0 && bytes.HasPrefix(x, y) {
				t.Errorf("%v and %v have the keys %x and %x, but compare as %d", a, b, x, y, want)
			}
		}
	}
}

func TestTotalIsTheNearestFloat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var sum total
		var terms []float64
		exact, spread := new(big.Float).SetPrec(exactBits), []int{4, 60, 1020}[r.IntN(3)]
		for range 100 {
			x, sign := math.Ldexp(float64(r.IntN(15)-7), r.IntN(2*spread)-spread), added
			if i := r.IntN(2*len(terms) + 1); i < len(terms) {
				x, sign = terms[i], removed
				terms = slices.Delete(terms, i, i+1)
			} else {
				terms = append(terms, x)
			}
			sum.add(x, sign)
			if want, _ := exact.Add(exact, big.NewFloat(x*float64(sign))).Float64(); sum.value() != want {
				t.Fatalf("the sum of %v is %v, want %v", terms, sum.value(), want)
			}
		}
	}
}

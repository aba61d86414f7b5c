package delta

import (
	"math"
	"math/big"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A tally is an aggregate that adds up, in some slots of each group. It never gets nil.
type tally struct {
	width  int // in slots
	add    func(t *lisp.Thread, s *slots, at int, v lisp.Value, sign int)
	result func(t *lisp.Thread, s *slots, at int) lisp.Value
	// addAll, if it is set, adds each value of a batch at its place plus an offset, or declines.
	addAll func(t *lisp.Thread, s *slots, places []int, offset int, v *expr.Vec) bool
}

var tallies = map[string]*tally{
	"count":    {1, addToCount, countOf, addAllToCount},
	"sum":      {1, addToSum, sumOf, addAllToSum},
	"variance": {3, addToVariance, varianceOf, nil},
	"min":      {1, addToFloatCount, nil, holdsNoFloats},
	"max":      {1, addToFloatCount, nil, holdsNoFloats},
}

// addBatch adds the values of a batch, each at its place plus an offset.
func (y *tally) addBatch(t *lisp.Thread, s *slots, places []int, offset int, v *expr.Vec) {
	if v.Type == 0 || y.addAll != nil && y.addAll(t, s, places, offset, v) {
		return
	}
	for i, x := range v.Values() {
		if !x.IsNil() {
			y.add(t, s, places[i]+offset, x, added)
		}
	}
}

func addToCount(_ *lisp.Thread, s *slots, at int, _ lisp.Value, sign int) {
	s.all[at].whole += int64(sign)
}

func addAllToCount(_ *lisp.Thread, s *slots, places []int, offset int, v *expr.Vec) bool {
	for i, place := range places {
		if !v.Nils.Has(i) {
			s.all[place+offset].whole++
		}
	}
	return true
}

func countOf(_ *lisp.Thread, s *slots, at int) lisp.Value { return lisp.Int(s.all[at].whole) }

// numeric returns v, with 1 for true and 0 for false.
func numeric(v lisp.Value) lisp.Value {
	switch v {
	case lisp.True:
		return lisp.Int(1)
	case lisp.False:
		return lisp.Int(0)
	}
	return v
}

// A sum keeps floats apart from exact values, which are integers or durations.
func addToSum(t *lisp.Thread, s *slots, at int, v lisp.Value, sign int) {
	switch v = numeric(v); {
	case v.IsFloat():
		s.all[at].floats += uint32(sign)
		s.addFloat(at, v.Float(), sign)
		return
	case v.IsDuration():
		s.spill(at).durations += sign
	case !v.IsNumber():
		panic(lisp.Expected("a number or a duration", v))
	}
	s.all[at].exacts += uint32(sign)
	s.addExact(t, at, v, sign)
}

func addAllToSum(t *lisp.Thread, s *slots, places []int, offset int, v *expr.Vec) bool {
	all, nils := s.all[offset:], v.Nils
	switch {
	case v.Type == shard.Int || v.Type == shard.Bool:
		for i, x := range v.Ints()[:len(places)] {
			if sum := &all[places[i]]; nils.Has(i) {
				continue
			} else if sum.exacts++; overflows(sum.whole, x) {
				s.addExact(t, places[i]+offset, lisp.Int(x), added)
			} else {
				sum.whole += x
			}
		}
	case v.Type == shard.Float && !v.Exact.Any():
		for i, x := range v.Floats()[:len(places)] {
			if nils.Has(i) {
				continue
			}
			sum := &all[places[i]]
			sum.floats++
			high, lost := twoSum(sum.high, x)
			if low, lost := twoSum(sum.low, lost); lost == 0 {
				sum.high, sum.low = high, low
			} else {
				s.addFloat(places[i]+offset, x, added)
			}
		}
	default:
		return false
	}
	return true
}

func sumOf(t *lisp.Thread, s *slots, at int) lisp.Value {
	sum := &s.all[at]
	exact, float := lisp.Int(sum.whole), sum.high+sum.low
	if rest := s.spills[at]; rest != nil {
		all := s.total(at, at+1)
		switch float = all.value(); {
		case rest.durations > 0 && uint32(rest.durations) == sum.exacts:
			exact = rest.exact
		case rest.durations > 0:
			lisp.Fail("durations and numbers cannot be added")
		case rest.exact.IsNumber():
			exact = lisp.Add(t, exact, rest.exact)
		}
	}
	switch {
	case sum.floats == 0:
		return exact
	case sum.exacts == 0:
		return lisp.Float(float)
	}
	return lisp.Add(t, exact, lisp.Float(float))
}

// A variance keeps the sum of the values, that of their squares, and that of what rounding
// the squares has lost. They are exact, so no digits are lost when one is taken from the other.
func addToVariance(_ *lisp.Thread, s *slots, at int, v lisp.Value, sign int) {
	x := numeric(v).AsFloat()
	s.all[at].whole += int64(sign)
	switch s.addFloat(at, x, sign); {
	case math.Abs(x) < largeRoot:
		square, lost := twoSquare(x)
		s.addFloat(at+1, square, sign)
		s.addFloat(at+2, lost, sign)
	case !math.IsNaN(x) && !math.IsInf(x, 0):
		s.spill(at+1).floats.addLargeSquare(x, sign)
	}
}

func varianceOf(_ *lisp.Thread, s *slots, at int) lisp.Value {
	n, values, squares := float64(s.all[at].whole), s.total(at, at+1), s.total(at+1, at+3)
	if n < 2 {
		return lisp.Nil
	}
	if !values.finite() {
		return lisp.Float(math.NaN())
	}
	sum, spread := values.exactly(), squares.exactly()
	spread.Sub(spread.Mul(spread, big.NewFloat(n)), sum.Mul(sum, sum))
	f, _ := new(big.Float).SetPrec(64).Quo(spread, big.NewFloat(n*(n-1))).Float64()
	return lisp.Float(max(f, 0))
}

// An extreme counts the floats, and the negative zeros among them: see valueCounts.
func addToFloatCount(_ *lisp.Thread, s *slots, at int, v lisp.Value, sign int) {
	if v.IsFloat() {
		if s.all[at].floats += uint32(sign); v == negativeZero {
			s.all[at].whole += int64(sign)
		}
	}
}

func holdsNoFloats(_ *lisp.Thread, _ *slots, _ []int, _ int, v *expr.Vec) bool {
	return v.Type != shard.Float && v.Type != shard.Any
}

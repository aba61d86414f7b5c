package delta

import (
	"math"
	"math/big"
	"slices"
)

// A total is a sum of floats without any rounding, so its value depends only on the
// floats that it holds now, and not on those that came and went.
type total struct {
	// Large terms are kept in units of 2^largeUnit, so that nothing overflows.
	small, large             expansion
	nans, positive, negative int // the last two count infinities
}

const (
	largeUnit = 1200
	large     = 0x1p800
	largeRoot = 0x1p400
	// exactBits spans all that an expansion can hold, and the square of a sum.
	exactBits = 1 << 13
)

func (s *total) add(x float64, sign int) {
	switch {
	case math.Abs(x) < large:
		s.small.add(x * float64(sign))
	case math.IsNaN(x):
		s.nans += sign
	case math.IsInf(x, 1):
		s.positive += sign
	case math.IsInf(x, -1):
		s.negative += sign
	default:
		s.large.add(math.Ldexp(x, -largeUnit) * float64(sign))
	}
}

// addLargeSquare adds the square of a finite x whose magnitude is at least largeRoot.
func (s *total) addLargeSquare(x float64, sign int) {
	square, lost := twoSquare(math.Ldexp(x, -largeUnit/2))
	s.large.add(square * float64(sign))
	s.large.add(lost * float64(sign))
}

// addAll adds the terms of another total.
func (s *total) addAll(other *total, sign int) {
	for _, x := range other.small {
		s.small.add(x * float64(sign))
	}
	for _, x := range other.large {
		s.large.add(x * float64(sign))
	}
	s.nans, s.positive, s.negative = s.nans+sign*other.nans, s.positive+sign*other.positive, s.negative+sign*other.negative
}

func (s *total) finite() bool { return s.nans == 0 && s.positive == 0 && s.negative == 0 }

// value returns the float nearest to the sum.
func (s *total) value() float64 {
	switch {
	case s.nans > 0 || s.positive > 0 && s.negative > 0:
		return math.NaN()
	case !s.finite():
		return math.Inf(s.positive - s.negative)
	case len(s.large) == 0:
		return s.small.nearest()
	}
	f, _ := s.exactly().Float64()
	return f
}

// exactly returns the sum of the finite terms.
func (s *total) exactly() *big.Float {
	sum, term := new(big.Float).SetPrec(exactBits), new(big.Float)
	for _, x := range s.small {
		sum.Add(sum, term.SetFloat64(x))
	}
	for _, x := range s.large {
		sum.Add(sum, term.SetMantExp(term.SetFloat64(x), largeUnit))
	}
	return sum
}

// An expansion is a sum of floats whose bits do not overlap, smallest first and without
// zeros. The method is Shewchuk's, in "Adaptive Precision Floating-Point Arithmetic".
type expansion []float64

func (e *expansion) add(x float64) {
	kept := (*e)[:0]
	for _, y := range *e {
		var lost float64
		if x, lost = twoSum(x, y); lost != 0 {
			kept = append(kept, lost)
		}
	}
	if x != 0 {
		kept = append(kept, x)
	}
	*e = kept
}

// twoSum returns the rounded sum, and what the rounding has lost.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// twoSquare is twoSum for a square.
func twoSquare(x float64) (square, lost float64) {
	square = float64(x * x)
	return square, math.FMA(x, x, -square)
}

func (e expansion) nearest() (sum float64) {
	for i, x := range slices.Backward(e) {
		var lost float64
		if sum, lost = twoSum(sum, x); lost == 0 {
			continue
		}
		// If that was a tie, the smaller terms break it.
		if beyond := sum + 2*lost; i > 0 && (lost < 0) == (e[i-1] < 0) && beyond-sum == 2*lost {
			return beyond
		}
		break
	}
	return sum
}

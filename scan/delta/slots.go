package delta

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// A slot is an exact sum, as far as a few words can hold it.
type slot struct {
	whole          int64
	high, low      float64
	exacts, floats uint32 // how many values of each kind it holds
}

const slotBytes = 32

// A spill is the rest of a sum.
type spill struct {
	exact     lisp.Value // a large integer, a duration or nil
	durations int
	floats    total
}

// Slots are sums that lie side by side, and hold no pointers.
type slots struct {
	all    []slot
	spills map[int]*spill
}

func (s *slots) spill(at int) *spill {
	found := s.spills[at]
	if found == nil {
		if found = new(spill); s.spills == nil {
			s.spills = map[int]*spill{}
		}
		s.spills[at] = found
	}
	return found
}

func (s *slots) clear(from, to int) {
	clear(s.all[from:to])
	for at := from; len(s.spills) > 0 && at < to; at++ {
		delete(s.spills, at)
	}
}

// addExact adds an integer or a duration.
func (s *slots) addExact(t *lisp.Thread, at int, v lisp.Value, sign int) {
	if whole := &s.all[at].whole; v.IsInt() && v.Int() != math.MinInt64 {
		if x := v.Int() * int64(sign); !overflows(*whole, x) {
			*whole += x
			return
		}
	}
	rest := s.spill(at)
	if sign == removed {
		v = lisp.Mul(t, v, lisp.Int(-1))
	}
	if !rest.exact.IsNil() {
		v = lisp.Add(t, rest.exact, v)
	}
	rest.exact = v
}

func overflows(a, b int64) bool { return (a^(a+b))&(b^(a+b)) < 0 }

// addFloat adds x without rounding.
func (s *slots) addFloat(at int, x float64, sign int) {
	sum := &s.all[at]
	high, lost := twoSum(sum.high, x*float64(sign))
	low, lost := twoSum(sum.low, lost)
	switch {
	case lost == 0:
		sum.high, sum.low = high, low
	case math.IsNaN(lost): // x is not finite, or the sum would not be
		s.spill(at).floats.add(x, sign)
	default:
		sum.high, sum.low = high, low
		s.spill(at).floats.add(lost, added)
	}
}

// merge adds a slot of others.
func (s *slots) merge(t *lisp.Thread, at int, others *slots, from, sign int) {
	sum, other := &s.all[at], &others.all[from]
	sum.exacts, sum.floats = sum.exacts+uint32(sign)*other.exacts, sum.floats+uint32(sign)*other.floats
	s.addExact(t, at, lisp.Int(other.whole), sign)
	s.addFloat(at, other.high, sign)
	s.addFloat(at, other.low, sign)
	if rest := others.spills[from]; rest != nil {
		ours := s.spill(at)
		ours.floats.addAll(&rest.floats, sign)
		if ours.durations += sign * rest.durations; !rest.exact.IsNil() {
			s.addExact(t, at, rest.exact, sign)
		}
	}
}

// total returns the sum of the floats in some slots.
func (s *slots) total(from, to int) (sum total) {
	for at := from; at < to; at++ {
		if rest := s.spills[at]; rest != nil {
			sum.addAll(&rest.floats, added)
		}
		sum.add(s.all[at].high, added)
		sum.add(s.all[at].low, added)
	}
	return sum
}

func (s *slots) grow(n int) { s.all = slices.Grow(s.all, n)[:len(s.all)+n] }

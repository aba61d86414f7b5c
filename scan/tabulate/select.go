package tabulate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A selector finds the values that sort to given places, without sorting or changing them.
type selector[T kernel.Number] struct {
	t               *lisp.Thread
	run             *relation.Run
	values          []T
	nils            shard.Bitmap
	least, greatest T
	box             func(T) lisp.Value

	near []T // a copy of those that may be wanted
}

// find is what neighbours returns.
func (s *selector[T]) find(from, to, place, n int) (low, high lisp.Value) {
	next := min(place+1, n-1)
	first, last := s.bracket(from, to, float64(place)/float64(n))
	below := s.gather(from, to, first, last)
	if missed := place < below || next >= below+len(s.near); missed && (first != s.least || last != s.greatest) {
		below = s.gather(from, to, s.least, s.greatest)
	}
	// What has not been gathered is NaN, which sorts last.
	low, high = lisp.Float(math.NaN()), lisp.Float(math.NaN())
	if place, next = place-below, next-below; place < len(s.near) {
		selectPlace(s.t, s.near, place)
		if low = s.box(s.near[place]); next < len(s.near) {
			high = s.box(slices.Min(s.near[next:]))
		}
	}
	return low, high
}

// bracket guesses from a sample two values that have between them those at a share of the way through a range.
func (s *selector[T]) bracket(from, to int, share float64) (first, last T) {
	const many, step = 1 << 13, 127
	if first, last = s.least, s.greatest; to-from < many {
		return first, last
	}
	sample := s.near[:0]
	for i := from; i < to; i += max(step, (to-from)/many|1) {
		if !s.nils.Has(i) && !math.IsNaN(float64(s.values[i])) {
			sample = append(sample, s.values[i])
		}
	}
	slices.Sort(sample)
	middle, margin := int(share*float64(len(sample))), 2*int(math.Sqrt(float64(len(sample))))+1 // four standard deviations
	if middle-margin >= 0 {
		first = sample[middle-margin]
	}
	if middle+margin < len(sample) {
		last = sample[middle+margin]
	}
	return first, last
}

// gather copies the values of a range that lie from first to last, and counts those below.
func (s *selector[T]) gather(from, to int, first, last T) (below int) {
	s.near = s.near[:0]
	for ; from < to; from += parallel.SpanSize {
		values, n := s.values[from:min(from+parallel.SpanSize, to)], len(s.near)
		if n+len(values) > cap(s.near) {
			s.near = append(relation.Allocate[T](s.t, s.run, 2*(n+len(values)))[:0], s.near...)
		}
		near := s.near[:n+len(values)]
		for i, x := range values {
			if s.nils == nil || !s.nils.Has(from+i) {
				near[n] = x
				less, upTo := oneIf(x < first), oneIf(x <= last)
				n, below = n+upTo-less, below+less
			}
		}
		if s.near = near[:n]; len(values) == parallel.SpanSize {
			s.t.Poll()
		}
	}
	return below
}

// oneIf compiles to code without a branch.
func oneIf(condition bool) (n int) {
	if condition {
		n = 1
	}
	return n
}

// selectPlace puts the value at a place that sorting would put there, and none that is less behind it.
func selectPlace[T int64 | float64](t *lisp.Thread, values []T, place int) {
	const few = 12
	for tries := 2 * bits.Len(uint(len(values))); len(values) > few && tries > 0; tries-- {
		t.Poll()
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		less := partition(values, func(x T) bool { return x < pivot })
		if place < less {
			values = values[:less]
			continue
		}
		if less == 0 {
			if less = partition(values, func(x T) bool { return x == pivot }); place < less {
				return
			}
		}
		values, place = values[less:], place-less
	}
	slices.Sort(values)
}

// partition moves the values that pass to the front, without branches, and counts them.
func partition[T any](values []T, passes func(T) bool) (n int) {
	for i, x := range values {
		values[i], values[n] = values[n], x
		n += oneIf(passes(x))
	}
	return n
}

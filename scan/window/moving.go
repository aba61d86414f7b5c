package window

import (
	"math/bits"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// moving returns the column of the fold of each row's window.
func (f frame) moving(d fold, x *relation.Column, e extent) *relation.Column {
	a := f.layOut(x)
	s := &slide{frame: f, extent: e, present: newCensus(f, a.Nils, nil), empty: f.newMarks()}
	results, unboxed := d.unboxed(a, min(e.most(), f.len()))
	switch {
	case !unboxed:
		results = *s.boxed(d, a)
	case results.Type != shard.Float:
		results.Ints = slideOver(s, same(d.ints()), filled(f, a, a.Ints, d.ints().identity), nil)
	case d.average:
		results.Floats = slideOver(s, same(d.floats()), filled(f, a, f.asFloats(a), d.floats().identity), s.divide)
	case a.Exact != nil:
		// A result is an integer if its window has no float.
		floats, exact := newCensus(f, a.Nils, a.Exact), f.newMarks()
		results.Floats = slideOver(s, same(d.floats()), filled(f, a, a.Floats, d.floats().identity),
			func(_ *lisp.Thread, _ []float64, from int, firsts []int32) { floats.markEmpty(from, firsts, exact) })
		results.Exact = exact.Bitmap()
	default:
		results.Floats = slideOver(s, same(d.floats()), filled(f, a, a.Floats, d.floats().identity), nil)
	}
	results.Nils = s.empty.Bitmap()
	return d.finish(f, f.byPlace(&results), &results)
}

func same[T any](alg algebra[T]) func(*lisp.Thread) algebra[T] {
	return func(*lisp.Thread) algebra[T] { return alg }
}

// filled returns the values of a with another in the places of its nils.
func filled[T any](f frame, a *relation.Array, values []T, other T) []T {
	if a.Nils == nil {
		return values
	}
	out := allocate[T](f, len(values))
	f.pool().EachSpan(f.t, len(out), func(_ *lisp.Thread, from, to int) {
		copy(out[from:to], values[from:to])
		for i := range a.Nils[min(from/64, len(a.Nils)):min(shard.Words(to), len(a.Nils))].All() {
			out[from+i] = other
		}
	})
	return out
}

func (f frame) asFloats(a *relation.Array) []float64 {
	if a.Type == shard.Float {
		return a.Floats
	}
	out := allocate[float64](f, len(a.Ints))
	f.pool().EachSpan(f.t, len(out), func(_ *lisp.Thread, from, to int) {
		for i, x := range a.Ints[from:to] {
			out[from+i] = float64(x)
		}
	})
	return out
}

// boxed folds values of any type.
func (s *slide) boxed(d fold, a *relation.Array) *relation.Array {
	values := allocate[lisp.Value](s.frame, a.Len())
	s.pool().EachSpan(s.t, len(values), func(_ *lisp.Thread, from, to int) {
		for i := from; i < to; i++ {
			values[i] = d.operand(a.At(i))
		}
	})
	results := slideOver(s, func(t *lisp.Thread) algebra[lisp.Value] {
		return algebra[lisp.Value]{combine: func(a, b lisp.Value) lisp.Value { return d.op.Combine(t, a, b) }}
	}, values, func(t *lisp.Thread, out []lisp.Value, from int, firsts []int32) {
		for i, x := range out {
			switch n := s.present.between(int(firsts[i]), from+i+1); {
			case x.IsBig() && !d.average:
				s.rows.Run.Hold(t, x.Big().BitLen()/8)
			case !d.average:
			case x.IsNumber():
				out[i] = lisp.Float(x.AsFloat() / float64(n))
			default:
				out[i] = lisp.Div(t, x, lisp.Int(int64(n)))
			}
		}
	})
	return s.rows.Run.Boxed(s.t, len(results), func(i int) lisp.Value { return results[i] })
}

func (s *slide) divide(_ *lisp.Thread, sums []float64, from int, firsts []int32) {
	if s.present.nils == nil {
		for i, first := range firsts[:len(sums)] {
			sums[i] /= float64(from + i + 1 - int(first))
		}
		return
	}
	for i, first := range firsts[:len(sums)] {
		sums[i] /= float64(s.present.between(int(first), from+i+1))
	}
}

// A census counts the values that are not nil in any range of places.
type census struct {
	nils   shard.Bitmap
	before []int32 // the nils before each word
}

func newCensus(f frame, nils, alsoNils shard.Bitmap) census {
	if nils == nil && alsoNils == nil {
		return census{}
	}
	words := f.len()/64 + 1
	c := census{allocate[uint64](f, words), allocate[int32](f, words+1)}
	copy(c.nils, nils)
	for i, word := range alsoNils {
		c.nils[i] |= word
	}
	for i, word := range c.nils {
		c.before[i+1] = c.before[i] + int32(bits.OnesCount64(word))
	}
	return c
}

func (c *census) between(from, to int) int {
	if c.nils == nil {
		return to - from
	}
	return c.upTo(to) - c.upTo(from)
}

func (c *census) upTo(place int) int {
	return place - int(c.before[place/64]) - bits.OnesCount64(c.nils[place/64]&(1<<(place%64)-1))
}

// markEmpty marks those of the places from one on whose window has no value, given where these begin.
func (c *census) markEmpty(from int, firsts []int32, marks *relation.Marks) {
	if c.nils == nil {
		return
	}
	var empty expr.Mask
	for i, first := range firsts {
		empty[i/64] |= uint64(c.upTo(from+i+1)-c.upTo(int(first))-1) >> 63 << (i % 64)
	}
	marks.Put(from, len(firsts), &empty)
}

// A slide moves a window over the places of a layout.
type slide struct {
	frame
	extent  extent
	present census
	empty   *relation.Marks // the places whose window has no value
}

// A stretch is places that one task folds, from a place in some group on.
type stretch struct{ group, from, to int }

// stretches cuts a group only at places that its own rows decide, so floats round
// alike whatever the workers and the other groups.
func (s *slide) stretches() (all []stretch) {
	const size, longestWindow = 1 << 17, 1 << 15
	starts, reach, last := s.layout().Starts, s.extent.open(), stretch{}
	cut := func(g, place int) {
		last.to = place
		all, last = append(all, last), stretch{group: g, from: place}
	}
	for g := range len(starts) - 1 {
		start := int(starts[g])
		if start-last.from >= size {
			cut(g, start)
		}
		for place := start + size; place < int(starts[g+1]); place += size {
			var first [1]int32
			if reach(start, place, first[:]); place-int(first[0]) <= longestWindow {
				cut(g, place)
			}
		}
	}
	cut(0, s.len())
	return all
}

// slideOver returns the fold of each place's window of the values. If finish is set, it
// may change each batch of results.
func slideOver[T any](s *slide, algebraFor func(*lisp.Thread) algebra[T], values []T,
	finish func(t *lisp.Thread, out []T, from int, firsts []int32),
) []T {
	results, starts, stretches := allocate[T](s.frame, len(values)), s.layout().Starts, s.stretches()
	parallel.Run(s.t, s.pool().Size(len(stretches), len(values)), len(stretches), func(t *lisp.Thread, tasks *parallel.Queue) {
		q := queue[T]{algebra: algebraFor(t), t: t, values: values, run: s.rows.Run}
		reach, room := s.extent.open(), make([]int32, min(expr.BatchSize, len(values)))
		for task := range tasks.All {
			st := stretches[task]
			q.clear(st.from)
			for g, from := st.group, st.from; from < st.to; {
				for ; int(starts[g+1]) <= from; g++ {
					q.clear(from)
				}
				firsts := room[:min(len(room), st.to-from, int(starts[g+1])-from)]
				out := results[from:][:len(firsts)]
				t.Step(len(firsts))
				reach(int(starts[g]), from, firsts)
				q.slide(from, firsts, out)
				s.present.markEmpty(from, firsts, s.empty)
				if finish != nil {
					finish(t, out, from, firsts)
				}
				from += len(firsts)
			}
		}
	})
	return results
}

// A queue folds a window as two parts. For the older part it keeps the fold from each
// place to its end, and for the newer only the fold of all of it. When the older part is
// used up, the whole window takes its role. So each value is combined about three times
// whatever the window, and none is ever taken out again: a sum cannot drift, and a NaN
// counts only while it is inside.
type queue[T any] struct {
	algebra[T]
	t      *lisp.Thread
	values []T
	run    *relation.Run

	base  int // the place of older[0]
	older []T // ends with the identity, for the place where the newer part begins
	newer T
}

// clear makes the window empty, just before a place.
func (q *queue[T]) clear(place int) {
	q.base, q.older, q.newer = place, append(q.older[:0], q.identity), q.identity
}

// slide sets the results of the places from one on, given where their windows begin.
func (q *queue[T]) slide(from int, firsts []int32, out []T) {
	values, out, combine := q.values[from:][:len(firsts)], out[:len(firsts)], q.combine
	for i, first := range firsts {
		if at := uint(int(first) - q.base); at < uint(len(q.older)) {
			q.newer = combine(q.newer, values[i])
			out[i] = combine(q.older[at], q.newer)
		} else {
			q.refill(int(first), from+i+1)
			out[i] = q.older[0]
		}
	}
}

func (q *queue[T]) refill(from, to int) {
	n := to - from
	if n >= cap(q.older) {
		q.older = relation.Allocate[T](q.t, q.run, 2*n)
	}
	older, values, sum := q.older[:n+1], q.values[from:to], q.identity
	older[n] = sum
	for i := n - 1; i >= 0; i-- {
		if sum = q.combine(values[i], sum); i%parallel.SpanSize == parallel.SpanSize-1 {
			q.t.Poll()
		}
		older[i] = sum
	}
	q.base, q.older, q.newer = from, older, q.identity
}

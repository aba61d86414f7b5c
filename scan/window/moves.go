package window

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// The functions in this file find where each value comes from, so they serve every type.

// from returns the route by which each row leads to the one with the given number, or to none for -1.
func (f frame) from(sources []int32) *relation.Route {
	return f.rows.Through(f.rows.SpreadNumbers(f.t, sources, len(sources)))
}

// previousOf is the key under which the rows keep the numbers of those before them.
type previousOf struct{ groups *tabulate.Groups }

func (f frame) previous() []int32 {
	return relation.Keep(f.rows, previousOf{f.groups}, func() []int32 {
		sources, latest := allocate[int32](f, f.len()), f.noRows(f.groups.Count)
		f.inOrder(func(r *relation.Reader, groups []uint32) {
			first, out := int32(r.First), sources[r.First:][:len(groups)]
			for i, g := range groups {
				out[i], latest[g] = latest[g], first+int32(i)
			}
		})
		return sources
	})
}

func previous(f frame, call tabulate.Call) *relation.Column { return f.shifted(call.Inputs[0], -1) }

func next(f frame, call tabulate.Call) *relation.Column { return f.shifted(call.Inputs[0], 1) }

func shift(f frame, call tabulate.Call) *relation.Column {
	return f.shifted(call.Inputs[0], count(call.Params[0]))
}

func withPrevious(operator string) func(frame, tabulate.Call) *relation.Column {
	return func(f frame, call tabulate.Call) *relation.Column {
		x := f.rows.Spread(f.rows.Values(f.t, call.Inputs[0]))
		return f.call(operator, x, f.shifted(x, -1))
	}
}

// shifted returns the values of x that lie n rows ahead.
func (f frame) shifted(x *relation.Column, n int) *relation.Column {
	switch {
	case f.order != nil || max(n, -n) != 1:
		return f.rearranged(x, func(place, _, _, _ int) int { return place + n })
	case n < 0:
		return f.from(f.previous()).Fetch(x)
	}
	sources, before := f.noRows(f.len()), f.previous()
	f.pool().EachSpan(f.t, len(before), func(_ *lisp.Thread, from, to int) {
		for i, row := range before[from:to] {
			if row >= 0 {
				sources[row] = int32(from + i)
			}
		}
	})
	return f.from(sources).Fetch(x)
}

func fills(f frame, call tabulate.Call) *relation.Column {
	if f.order != nil {
		nils := f.layOut(call.Inputs[0]).Nils
		return f.rearranged(call.Inputs[0], func(place, _, _, before int) int {
			if nils.Has(place) {
				return before
			}
			return place
		})
	}
	a := f.rows.Values(f.t, call.Inputs[0])
	if a.Nils == nil {
		return f.rows.Spread(a)
	}
	sources, latest := allocate[int32](f, f.len()), f.noRows(f.groups.Count)
	f.inOrder(func(r *relation.Reader, groups []uint32) {
		for i, g := range groups {
			if !a.Nils.Has(r.First + i) {
				latest[g] = int32(r.First + i)
			}
			sources[r.First+i] = latest[g]
		}
	})
	return f.from(sources).Fetch(call.Inputs[0])
}

func rowNumber(f frame, call tabulate.Call) *relation.Column {
	var numbers []int32 // with one group in row order, those of the rows
	if f.groups.Count > 1 || f.order != nil {
		numbers = allocate[int32](f, f.len())
	}
	if f.order != nil {
		layout := f.layout()
		f.inOrder(func(r *relation.Reader, groups []uint32) {
			for i, g := range groups {
				numbers[r.First+i] = layout.Places[r.First+i] - layout.Starts[g]
			}
		})
	} else if numbers != nil {
		counts := allocate[int32](f, f.groups.Count)
		f.inOrder(func(r *relation.Reader, groups []uint32) {
			for i, g := range groups {
				numbers[r.First+i] = counts[g]
				counts[g]++
			}
		})
	}
	return f.call("+", f.rows.SpreadNumbers(f.t, numbers, f.len()), f.rows.Run.Constant(call.Params[0]))
}

// rearranged returns the column that gives each place, in a group from start to end, the
// value of x in the place that source names, or nil if that is outside the group. Source
// also gets what it named for the place before, or start-1.
func (f frame) rearranged(x *relation.Column, source func(place, start, end, before int) int) *relation.Column {
	values, sources := f.layOut(x), allocate[int32](f, f.len())
	f.layout().EachGroup(f.t, f.pool(), func(t *lisp.Thread) func(_, start, end int) {
		return func(_, start, end int) {
			other := start - 1
			for from, to := range parallel.Spans(t, end-start) {
				for place := start + from; place < start+to; place++ {
					if other = source(place, start, end, other); start <= other && other < end {
						sources[place] = int32(other)
					} else {
						sources[place] = -1
					}
				}
			}
		}
	})
	places := f.rows.Run.Rows(len(sources))
	return f.byPlace(places.Collect(f.t, f.rows.Run.Lookup(values, places.SpreadNumbers(f.t, sources, len(sources)))))
}

func reverse(f frame, call tabulate.Call) *relation.Column {
	return f.rearranged(call.Inputs[0], func(place, start, end, _ int) int { return start + end - 1 - place })
}

// pack moves the values of the rows that are kept to the first rows of their group.
func pack(f frame, call tabulate.Call) *relation.Column {
	keep := f.layOut(call.Inputs[1])
	return f.rearranged(call.Inputs[0], func(_, _, end, before int) int {
		kept := min(before+1, end)
		for kept < end && !keep.At(kept).Truthy() {
			kept++
		}
		return kept
	})
}

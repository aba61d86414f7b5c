package window

import (
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// The functions in this file find the row that each value comes from, so they serve every type.

// from returns the route by which each row leads to the one with the given number, or to none for -1.
func (f frame) from(sources []int32) *relation.Route {
	return f.rows.Through(f.rows.SpreadNumbers(f.t, sources, len(sources)))
}

// previousOf is the key under which the rows keep the numbers of those before them.
type previousOf struct{ groups *tabulate.Groups }

func (f frame) previous() []int32 {
	return relation.Keep(f.rows, previousOf{f.groups}, func() []int32 {
		sources, latest := allocate[int32](f, f.len(), 4), f.noRows(f.groups.Count)
		f.inOrder(func(r *relation.Reader, groups []uint32) {
			first, out := int32(r.First), sources[r.First:][:len(groups)]
			for i, g := range groups {
				out[i], latest[g] = latest[g], first+int32(i)
			}
		})
		return sources
	})
}

func previous(f frame, call tabulate.Call) *relation.Column {
	return f.from(f.previous()).Fetch(call.Inputs[0])
}

func withPrevious(operator string) func(frame, tabulate.Call) *relation.Column {
	return func(f frame, call tabulate.Call) *relation.Column {
		x := f.rows.Spread(f.rows.Values(f.t, call.Inputs[0]))
		return f.call(operator, x, f.from(f.previous()).Fetch(x))
	}
}

func next(f frame, call tabulate.Call) *relation.Column {
	sources, before := f.noRows(f.len()), f.previous()
	for from, to := range parallel.Spans(f.t, len(before)) {
		for i, row := range before[from:to] {
			if row >= 0 {
				sources[row] = int32(from + i)
			}
		}
	}
	return f.from(sources).Fetch(call.Inputs[0])
}

func fills(f frame, call tabulate.Call) *relation.Column {
	a := f.rows.Values(f.t, call.Inputs[0])
	if a.Nils == nil {
		return f.rows.Spread(a)
	}
	sources, latest := allocate[int32](f, f.len(), 4), f.noRows(f.groups.Count)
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
	var numbers []int32
	if f.groups.Count > 1 {
		numbers = allocate[int32](f, f.len(), 4)
		counts := allocate[int32](f, f.groups.Count, 4)
		f.inOrder(func(r *relation.Reader, groups []uint32) {
			out := numbers[r.First:][:len(groups)]
			for i, g := range groups {
				out[i] = counts[g]
				counts[g]++
			}
		})
	}
	return f.call("+", f.rows.SpreadNumbers(f.t, numbers, f.len()), f.rows.Run.Constant(call.Params[0]))
}

// rearranged returns the column that gives the row in each place of a group the value of
// x in the place that source names, or nil outside the group. Source is called in the
// order of the places, and may use rowIn to learn the row in one.
func (f frame) rearranged(x *relation.Column, source func(place, start, end int, rowIn func(int) int) int) *relation.Column {
	layout, sources := f.layout(), allocate[int32](f, f.len(), 4)
	rowIn := func(place int) int { return place }
	if layout.Places != nil {
		f.rows.Run.Hold(f.t, 4*f.len())
		defer f.rows.Run.Release(f.t, 4*f.len())
		rows := layout.Rows(f.t, f.pool())
		rowIn = func(place int) int { return int(rows[place]) }
	}
	g := 0
	for from, to := range parallel.Spans(f.t, len(sources)) {
		for place := from; place < to; place++ {
			for int(layout.Starts[g+1]) <= place {
				g++
			}
			start, end, row := int(layout.Starts[g]), int(layout.Starts[g+1]), -1
			if other := source(place, start, end, rowIn); start <= other && other < end {
				row = rowIn(other)
			}
			sources[rowIn(place)] = int32(row)
		}
	}
	return f.from(sources).Fetch(x)
}

func shift(f frame, call tabulate.Call) *relation.Column {
	switch n := count(call.Params[0]); n {
	case -1:
		return previous(f, call)
	case 1:
		return next(f, call)
	default:
		return f.rearranged(call.Inputs[0], func(place, _, _ int, _ func(int) int) int { return place + n })
	}
}

func reverse(f frame, call tabulate.Call) *relation.Column {
	return f.rearranged(call.Inputs[0], func(place, start, end int, _ func(int) int) int { return start + end - 1 - place })
}

// pack moves the values of the rows that are kept to the first rows of their group.
func pack(f frame, call tabulate.Call) *relation.Column {
	keep, kept := f.rows.Values(f.t, call.Inputs[1]), 0
	return f.rearranged(call.Inputs[0], func(place, start, end int, rowIn func(int) int) int {
		if kept++; place == start {
			kept = start
		}
		for kept < end && !keep.At(rowIn(kept)).Truthy() {
			kept++
		}
		return kept
	})
}

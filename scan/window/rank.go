package window

import (
	"cmp"
	"sort"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

func ranking(descending bool) func(frame, tabulate.Call) *relation.Column {
	return func(f frame, call tabulate.Call) *relation.Column {
		return f.ranked(call.Inputs[0], descending, f.len(), func(below, _ int) int { return below + 1 })
	}
}

func tile(f frame, call tabulate.Call) *relation.Column {
	n := count(call.Params[0])
	if n < 1 || n == relation.MaxRows {
		panic(lisp.Expected("a number of tiles from 1 to 2147483646", call.Params[0]))
	}
	return f.ranked(call.Inputs[0], false, n, func(below, of int) int { return below*n/of + 1 })
}

// ranked returns the column of what grade, which gives no more than most, makes of how
// many of its group's values come before each and how many there are. Nil stays nil.
func (f frame) ranked(x *relation.Column, descending bool, most int, grade func(below, of int) int) *relation.Column {
	f = f.inRowOrder()
	if _, stored := x.Stored(); !stored {
		x = f.rows.Spread(f.rows.Values(f.t, x))
	}
	if c := f.rankedByCounting(x, descending, most, grade); c != nil {
		return c
	}
	a, grades := f.layOut(x), allocate[int64](f, f.len())
	f.sortGroups(f.layout(), []*relation.Array{a}, []bool{descending}, func(t *lisp.Thread, _ int, sorted []int32) {
		if a.Nils != nil {
			sorted = sorted[:sort.Search(len(sorted), func(i int) bool { return a.Nils.Has(int(sorted[i])) })]
		}
		if len(sorted) <= parallel.SpanSize {
			gradeSpan(a, sorted, 0, len(sorted), grades, grade)
			return
		}
		f.pool().EachSpan(t, len(sorted), func(_ *lisp.Thread, from, to int) { gradeSpan(a, sorted, from, to, grades, grade) })
	})
	return f.byPlace(&relation.Array{Type: shard.Int, Ints: grades, Nils: a.Nils, Max: int64(most)})
}

// rankedByCounting is ranked without a sort, or nil unless the values are few beside the rows.
func (f frame) rankedByCounting(x *relation.Column, descending bool, most int, grade func(below, of int) int) *relation.Column {
	const rowsPerValue = 4
	code := f.rows.Code(f.t, x)
	if code == nil {
		return nil
	}
	if descending {
		code = code.Reversed()
	}
	values := f.groups.Split(f.rows.Run, code, f.len()/rowsPerValue)
	if values == nil {
		return nil
	}
	// Each count gives way to the grade of its value.
	grades := tabulate.Aggregate(f.t, f.rows, values, []tabulate.Call{{Name: "count"}})[0]
	for first := 0; first < values.Count; first += code.Size {
		f.t.Poll()
		counts := grades.Ints[first:][:code.Size]
		if code.NilLast {
			counts = counts[:code.Size-1]
			grades.Nils.Set(first + len(counts))
		}
		below, present := 0, int(kernel.Sum(counts))
		for i, n := range counts {
			if n > 0 {
				counts[i], below = int64(grade(below, present)), below+int(n)
			}
		}
	}
	grades.Max = int64(most)
	return f.rows.Run.Lookup(grades, values.Column)
}

// gradeSpan grades some of a group's sorted places, none of which is nil.
func gradeSpan(a *relation.Array, sorted []int32, from, to int, grades []int64, grade func(below, of int) int) {
	below := sort.Search(from, func(i int) bool { return tie(a, sorted[i], sorted[from]) })
	for ; from < to; from += order.LookAhead {
		end := min(from+order.LookAhead, to)
		if len(sorted) > parallel.SpanSize {
			order.Warm(&a.Vector, sorted[from:end], 0)
		}
		for i := from; i < end; i++ {
			if i > below && !tie(a, sorted[i-1], sorted[i]) {
				below = i
			}
			grades[sorted[i]] = int64(grade(below, len(sorted)))
		}
	}
}

func tie(a *relation.Array, i, j int32) bool {
	switch a.Type {
	case shard.Any:
		return lisp.SortCompare(a.Boxed[i], a.Boxed[j]) == 0
	case shard.String:
		return a.Strings[i] == a.Strings[j]
	case shard.Float:
		return cmp.Compare(a.Floats[i], a.Floats[j]) == 0
	default:
		return a.Ints[i] == a.Ints[j]
	}
}

package window

import (
	"cmp"
	"sort"

	"github.com/memlisp/memlisp/lisp"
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
	a, grades := f.layOut(x), allocate[int64](f, f.len())
	f.sortGroups(f.layout(), []*relation.Array{a}, []bool{descending}, func(t *lisp.Thread, _ int, sorted []int32) {
		present, below := len(sorted), 0
		if a.Nils != nil {
			present = sort.Search(present, func(i int) bool { return a.Nils.Has(int(sorted[i])) })
		}
		for from, to := range parallel.Spans(t, present) {
			for i := from; i < to; i++ {
				if i > 0 && !tie(a, sorted[i-1], sorted[i]) {
					below = i
				}
				grades[sorted[i]] = int64(grade(below, present))
			}
		}
	})
	return f.byPlace(&relation.Array{Vector: shard.Vector{Type: shard.Int, Ints: grades, Nils: a.Nils}, Max: int64(most)})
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

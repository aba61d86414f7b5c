package window

import (
	"cmp"
	"sort"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/reshape"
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
	keys, directions := []*relation.Column{f.groups.Column, x}, []bool{false, descending}
	if f.groups.Count == 1 {
		keys, directions = keys[1:], directions[1:]
	}
	sorted := reshape.Sort(f.t, f.rows, keys, directions)
	rowIn := func(place int) int {
		if sorted == nil {
			return place
		}
		return int(sorted[place])
	}
	a, grades, starts := f.rows.Values(f.t, x), f.noRows(f.len()), f.layout().Starts
	f.pool().EachSpan(f.t, len(grades), func(_ *lisp.Thread, from, to int) {
		for from < to {
			g := sort.Search(len(starts), func(g int) bool { return int(starts[g]) > from }) - 1
			start, end := int(starts[g]), int(starts[g+1])
			values := end - start
			if a.Nils != nil {
				values = sort.Search(values, func(i int) bool { return a.Nils.Has(rowIn(start + i)) })
			}
			first := start + sort.Search(from-start, func(i int) bool { return tie(a, rowIn(start+i), rowIn(from)) })
			for place := from; place < min(start+values, to); place++ {
				if !tie(a, rowIn(first), rowIn(place)) {
					first = place
				}
				grades[rowIn(place)] = int32(grade(first-start, values))
			}
			from = end
		}
	})
	return f.rows.SpreadNumbers(f.t, grades, most+1)
}

func tie(a *relation.Array, i, j int) bool {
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

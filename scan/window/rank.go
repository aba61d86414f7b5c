package window

import (
	"cmp"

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
	run, a, grades := f.rows.Run, f.layOut(x), allocate[int64](f, f.len(), 8)
	f.layout().EachGroup(f.t, f.pool(), func(t *lisp.Thread, _, from, to int) {
		values, present := section(a, from, to)
		values.Descending = descending
		run.Hold(t, 20*(to-from))
		defer run.Release(t, 20*(to-from))
		sorted, out := order.Sort(t, f.pool(), []order.Column{values}), grades[from:to]
		below, before := 0, 0
		for first, end := range parallel.Spans(t, present) {
			for place := first; place < end; place++ {
				i := place
				if sorted != nil {
					i = int(sorted[place])
				}
				if place > 0 && !tie(&values, before, i) {
					below = place
				}
				out[i], before = int64(grade(below, present)), i
			}
		}
	})
	return f.byPlace(&relation.Array{Vector: shard.Vector{Type: shard.Int, Ints: grades, Nils: a.Nils}, Max: int64(most)})
}

// section returns some places of a, and how many of them are not nil.
func section(a *relation.Array, from, to int) (values order.Column, present int) {
	switch values.Type = a.Type; a.Type {
	case shard.Any:
		values.Boxed = a.Boxed[from:to]
	case shard.String:
		values.Strings = a.Strings[from:to]
	case shard.Float:
		values.Floats = a.Floats[from:to]
	default:
		values.Ints = a.Ints[from:to]
	}
	for i := from; a.Nils != nil && i < to; i++ {
		if a.Nils.Has(i) {
			values.Nils.Set(i - from)
		}
	}
	return values, to - from - values.Nils.Count()
}

func tie(a *order.Column, i, j int) bool {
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

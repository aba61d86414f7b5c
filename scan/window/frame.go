package window

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/reshape"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// A frame is the rows that a function sees, at least one, in the order in which it sees them.
type frame struct {
	t      *lisp.Thread
	rows   *relation.Relation
	groups *tabulate.Groups
}

func (f frame) len() int { return f.rows.Len(f.t) }

func (f frame) pool() parallel.Pool { return f.rows.Run.Engine.Pool }

// allocate returns n zero values of so many bytes each, and holds their memory for the run.
func allocate[T any](f frame, n, size int) []T {
	f.rows.Run.Hold(f.t, n*size)
	return make([]T, n)
}

// noRows returns n times -1, the number of no row.
func (f frame) noRows(n int) []int32 {
	rows := allocate[int32](f, n, 4)
	f.pool().EachSpan(f.t, n, func(_ *lisp.Thread, from, to int) {
		for i := from; i < to; i++ {
			rows[i] = -1
		}
	})
	return rows
}

// inOrder calls do for each batch in row order, with the group of each place. It may read the columns.
func (f frame) inOrder(do func(r *relation.Reader, groups []uint32), columns ...*relation.Column) {
	number := f.groups.Numberer()
	f.rows.Walk(f.t, append(columns, f.groups.Column)...).InOrder(f.t, func(r *relation.Reader) { do(r, number(r)) })
}

// An arrangement is the frame that a condition and an order make of another.
type arrangement struct {
	over  Over
	inner frame
	there *relation.Route // from the inner rows to the outer, unless they are some of those
	back  *relation.Route // the other way, unless they are the same
}

type arrangementsOf struct{ groups *tabulate.Groups }

// arranged applies a function to the rows in which o's condition holds, in o's order.
func (f frame) arranged(o Over, call tabulate.Call, apply func(frame, tabulate.Call) *relation.Column) *relation.Column {
	if o.Where == nil && len(o.Order) == 0 {
		return apply(f, call)
	}
	known := relation.Keep(f.rows, arrangementsOf{f.groups}, func() *[]arrangement { return new([]arrangement) })
	i := slices.IndexFunc(*known, func(a arrangement) bool {
		return a.over.Where == o.Where && slices.Equal(a.over.Order, o.Order) && slices.Equal(a.over.Descending, o.Descending)
	})
	if i < 0 {
		made := f.arrange(o) // which may arrange these rows in other ways first
		i, *known = len(*known), append(*known, made)
	}
	a := (*known)[i]
	switch a.inner.t = f.t; {
	case a.inner.len() == 0:
		return f.rows.Run.Constant(lisp.Nil)
	case a.back == nil:
		return apply(f, call)
	case a.there != nil:
		call.Inputs = slices.Clone(call.Inputs)
		for i, in := range call.Inputs {
			call.Inputs[i] = a.there.Fetch(in)
		}
	}
	return a.back.Fetch(apply(a.inner, call))
}

func (f frame) arrange(o Over) arrangement {
	t, some := f.t, f.rows
	if o.Where != nil {
		some = some.Where(o.Where)
	}
	a, sorted := arrangement{over: o, inner: frame{t, some, f.groups}}, reshape.Sort(t, some, o.Order, o.Descending)
	if n := some.Len(t); n == 0 || sorted == nil && n == f.len() {
		return a
	}
	if sorted != nil {
		a.inner.rows, a.there = some.Take(t, sorted)
		var keys []*relation.Column
		if f.groups.Count > 1 {
			// A numberer reads the keys, so no walk may replace the groups' own column by kept values.
			numbers := a.there.Fetch(some.Spread(some.Collect(t, f.groups.Column)))
			keys = append(keys, a.inner.rows.Spread(a.inner.rows.Collect(t, numbers)))
		}
		a.inner.groups = tabulate.By(t, a.inner.rows, keys)
	}
	outer, inner := some.Collect(t, f.rows.Numbers(t)).Ints, f.noRows(f.len())
	f.pool().EachSpan(t, len(outer), func(_ *lisp.Thread, from, to int) {
		for i := from; i < to; i++ {
			if sorted != nil {
				inner[outer[sorted[i]]] = int32(i)
			} else {
				inner[outer[i]] = int32(i)
			}
		}
	})
	a.back = a.inner.rows.Through(f.rows.SpreadNumbers(t, inner, len(outer)))
	return a
}

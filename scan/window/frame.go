package window

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// A frame is the rows that a function sees, of which there is at least one.
type frame struct {
	t      *lisp.Thread
	rows   *relation.Relation
	groups *tabulate.Groups
	order  *ordering // within each group, or nil for row order
}

func newFrame(t *lisp.Thread, rows *relation.Relation, groups *tabulate.Groups) frame {
	return frame{t: t, rows: rows, groups: groups}
}

func (f frame) len() int { return f.rows.Len(f.t) }

func (f frame) pool() parallel.Pool { return f.rows.Run.Engine.Pool }

func allocate[T any](f frame, n int) []T { return relation.Allocate[T](f.t, f.rows.Run, n) }

func (f frame) newMarks() *relation.Marks { return f.rows.Run.NewMarks(f.t, f.len()) }

// noRows returns n times -1, the number of no row.
func (f frame) noRows(n int) []int32 {
	rows := allocate[int32](f, n)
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

// A selection is the rows in which a condition holds, and the route to them from all.
type selection struct {
	rows  *relation.Relation
	route *relation.Route // nil if they are all or none
}

type selectionBy struct{ condition *relation.Column }

// where returns what apply makes of the rows in which a condition holds, and nil in the others.
func (f frame) where(condition *relation.Column, apply func(frame) *relation.Column) *relation.Column {
	if condition == nil {
		return apply(f)
	}
	s := relation.Keep(f.rows, selectionBy{condition}, func() selection { return f.selection(condition) })
	switch {
	case s.rows.Len(f.t) == 0:
		return f.rows.Run.Constant(lisp.Nil)
	case s.route == nil:
		return apply(f)
	}
	f.rows = s.rows
	return s.route.Fetch(apply(f))
}

func (f frame) selection(condition *relation.Column) selection {
	some := f.rows.Where(condition)
	if n := some.Len(f.t); n == 0 || n == f.len() {
		return selection{rows: some}
	}
	inner, outer := f.noRows(f.len()), f.rows.Numbers(f.t)
	some.Walk(f.t, outer).Each(f.t, func(r *relation.Reader) {
		for i, row := range r.Read(outer).Ints() {
			inner[row] = int32(r.First + i)
		}
	})
	return selection{some, some.Through(f.rows.SpreadNumbers(f.t, inner, some.Len(f.t)))}
}

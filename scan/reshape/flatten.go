package reshape

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// Flatten returns a row for each element of the lists in each of r's rows, and the columns for those rows.
func Flatten(t *lisp.Thread, r *relation.Relation, columns []*relation.Column) (*relation.Relation, []*relation.Column) {
	run, lists := r.Run, make([][]lisp.Value, len(columns)) // the cells of the columns that may have lists
	var untyped []*relation.Column
	for _, c := range columns {
		if c.Type == 0 || c.Type == shard.Any {
			untyped = append(untyped, c)
		}
	}
	r.ValuesOf(t, untyped)
	for i, c := range columns {
		if c.Type == 0 || c.Type == shard.Any {
			lists[i] = r.Values(t, c).Boxed
		}
	}
	starts := relation.Allocate[int](t, run, r.Len(t)+1)
	run.Engine.Pool.EachSpan(t, r.Len(t), func(t *lisp.Thread, from, to int) {
		for row := from; row < to; row++ {
			starts[row+1] = lengthOf(t, lists, row)
		}
	})
	for row := range r.Len(t) {
		starts[row+1] += starts[row]
	}
	total := starts[r.Len(t)]
	relation.CheckRows(total)
	numbers := relation.Allocate[int32](t, run, total)
	run.Engine.Pool.EachSpan(t, r.Len(t), func(_ *lisp.Thread, from, to int) {
		for row := from; row < to; row++ {
			for i := starts[row]; i < starts[row+1]; i++ {
				numbers[i] = int32(row)
			}
		}
	})
	rows, route := r.Take(t, numbers)
	out := make([]*relation.Column, len(columns))
	for i, cells := range lists {
		if out[i] = route.Fetch(columns[i]); cells != nil && total > 0 {
			out[i] = rows.Spread(rows.Collect(t, elements(run, cells, numbers, starts)))
		}
	}
	return rows, out
}

// lengthOf returns the length of the lists in a row, or 1 if it has none.
func lengthOf(t *lisp.Thread, lists [][]lisp.Value, row int) int {
	length, found := 1, false
	for _, cells := range lists {
		if cells == nil {
			continue
		}
		n, isList := cells[row].ListLength()
		if t.Step(1); isList && found && n != length {
			lisp.Fail("the lists in row %d differ in length: %d and %d", row+1, length, n)
		}
		if isList {
			length, found = n, true
		}
	}
	return length
}

// elements returns the column of the elements of the cells that are lists, and the others repeated, given
// the cell of each new row and the first new row of each cell. It must be read for all rows, in their order.
func elements(run *relation.Run, cells []lisp.Value, numbers []int32, starts []int) *relation.Column {
	return run.Derive(nil, func(*relation.Reader) relation.Kernel {
		var rest lisp.Value // of the current cell, from the row next on
		current, next, isList := int32(-1), 0, false
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			values := out.NewValues(r.Batch.Len())
			for i, number := range numbers[r.First:][:len(values)] {
				if number != current {
					current, next, rest = number, starts[number], cells[number]
					_, isList = rest.ListLength()
				}
				for values[i] = rest; isList && next <= r.First+i; next++ {
					values[i], rest = rest.Car(), rest.Cdr()
				}
			}
			return out.SetValues(values, r.Live)
		}
	})
}

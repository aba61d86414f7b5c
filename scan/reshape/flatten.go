package reshape

import (
	"github.com/memlisp/memlisp/lisp"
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
	run.Hold(t, 8*r.Len(t))
	lengths, total := make([]int, r.Len(t)), 0
	for row := range lengths {
		lengths[row] = lengthOf(t, lists, row)
		total += lengths[row]
	}
	relation.CheckRows(total)
	run.Hold(t, 4*total)
	numbers := make([]int32, 0, total)
	for row, n := range lengths {
		for range n {
			numbers = append(numbers, int32(row))
		}
	}
	rows, route := r.Take(t, numbers)
	out := make([]*relation.Column, len(columns))
	for i, cells := range lists {
		if out[i] = route.Fetch(columns[i]); cells != nil && total > 0 {
			out[i] = rows.Spread(elements(t, run, cells, numbers))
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

// elements returns the elements of the cells that are lists, and the others repeated, for the given rows.
func elements(t *lisp.Thread, run *relation.Run, cells []lisp.Value, rows []int32) *relation.Array {
	var rest lisp.Value
	var isList bool
	return run.Boxed(t, len(rows), func(i int) lisp.Value {
		if i == 0 || rows[i] != rows[i-1] {
			rest = cells[rows[i]]
			_, isList = rest.ListLength()
		}
		x := rest
		if isList {
			x, rest = rest.Car(), rest.Cdr()
		}
		return x
	})
}

package query

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/reshape"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// A grouping is what the parser knows of a group step.
type grouping struct {
	columns []int
	cut     bool // a top step follows, so few groups need to be sorted
}

// (group ((column key) …) (column aggregate (input …) (slot …)) …) gives a row for each group.
func (p *parser) group(args []lisp.Value) step {
	breaks := args[0].AsList()
	numbers, keys := slices.Concat(field(breaks, 0, p.column), field(args[1:], 0, p.column)), field(breaks, 1, p.column)
	var calls []call
	for _, form := range args[1:] {
		calls = append(calls, p.call(form.Cdr().AsList()))
	}
	g := &grouping{columns: numbers}
	p.grouped = g
	return func(t *lisp.Thread, x *execution) {
		bound := make([]tabulate.Call, len(calls))
		for i, c := range calls {
			bound[i] = x.bind(c)
		}
		if g.cut {
			rows, columns, unsorted := tabulate.UnsortedTable(t, x.rows, x.get(keys), bound)
			x.replace(rows, numbers, columns)
			x.unsorted = unsorted
			return
		}
		rows, columns := tabulate.Table(t, x.rows, x.get(keys), bound)
		x.replace(rows, numbers, columns)
	}
}

// (merge steps (column ours theirs) …) appends rows. A side that lacks the column is #f.
func (p *parser) merge(args []lisp.Value) step {
	steps, numbers := p.steps(args[0]), field(args[1:], 0, p.column)
	sides := [2][]int{field(args[1:], 1, p.column), field(args[1:], 2, p.column)}
	return func(t *lisp.Thread, x *execution) {
		other, pairs := x.nested(t, steps), make([][2]*relation.Column, len(numbers))
		for side, from := range [2]*execution{x, other} {
			for i, n := range sides[side] {
				if n != none {
					pairs[i][side] = from.columns[n]
				}
			}
		}
		rows, columns := reshape.Merge(t, x.rows, other.rows, pairs)
		x.replace(rows, numbers, columns)
	}
}

// (unpivot name-column value-column ((column input) …) ("name" input) …) turns columns into rows.
func (p *parser) unpivot(args []lisp.Value) step {
	repeated, turned := args[2].AsList(), p.heading(args[3:])
	numbers, inputs := append(field(repeated, 0, p.column), p.column(args[0]), p.column(args[1])), field(repeated, 1, p.column)
	return func(t *lisp.Thread, x *execution) {
		rows, route, name, value := reshape.Unpivot(t, x.rows, turned.names, x.get(turned.columns))
		columns := x.get(inputs)
		for i, c := range columns {
			columns[i] = route.Fetch(c)
		}
		x.replace(rows, numbers, append(columns, name, value))
	}
}

// (flatten (column input) …) turns lists into rows.
func (p *parser) flatten(args []lisp.Value) step {
	numbers, inputs := field(args, 0, p.column), field(args, 1, p.column)
	return func(t *lisp.Thread, x *execution) {
		rows, columns := reshape.Flatten(t, x.rows, x.get(inputs))
		x.replace(rows, numbers, columns)
	}
}

// (crosstab (("name" column) …) across value) gives a result with a column for each value of across.
func (p *parser) crosstab(args []lisp.Value) step {
	breaks, across, value := p.heading(args[0].AsList()), p.column(args[1]), p.column(args[2])
	return func(t *lisp.Thread, x *execution) {
		x.result = reshape.Crosstab(t, x.named(breaks), x.columns[across], x.columns[value])
	}
}

// (transpose ("name" column) …) gives a result with rows and columns swapped.
func (p *parser) transpose(args []lisp.Value) step {
	h := p.heading(args)
	return func(t *lisp.Thread, x *execution) { x.result = reshape.Transpose(t, x.named(h)) }
}

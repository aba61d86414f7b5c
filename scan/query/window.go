package query

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/window"
)

// (window column function (input …) (slot …) (key …) ordering where) defines a column by
// a column function or an aggregate over each group of the current rows.
func (p *parser) window(args []lisp.Value) step {
	column, c, keys, o, where := p.column(args[0]), p.call(args[1:]), p.columns(args[4]), p.ordering(args[5]), p.column(args[6])
	return func(_ *lisp.Thread, x *execution) {
		over := window.Over{Rows: x.rows, Keys: x.get(keys), Order: x.get(o.keys), Descending: o.descending}
		if where != none {
			over.Where = x.columns[where]
		}
		x.columns[column] = over.Apply(x.bind(c))
	}
}

// (edge (key …) first|last slot) keeps some rows from one end of each group.
func (p *parser) edge(args []lisp.Value) step {
	keys, last, slot := p.columns(args[0]), args[1].AsName() == "last", args[2].AsCount()
	return func(t *lisp.Thread, x *execution) { x.rows = window.Edge(t, x.rows, x.get(keys), last, x.slots[slot]) }
}

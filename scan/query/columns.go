package query

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
)

// (from slot (column "name") …) starts with the rows of a table.
func (p *parser) from(args []lisp.Value) step {
	slot, numbers, names := args[0].AsCount(), field(args[1:], 0, p.column), field(args[1:], 1, lisp.Value.AsName)
	p.program.tables = append(p.program.tables, slot)
	return func(_ *lisp.Thread, x *execution) {
		table := x.tables[slot]
		x.rows = x.run.Table(table)
		for i, name := range names {
			index, ok := table.Lookup(name)
			if !ok {
				lisp.Fail("the table has no column %q", name)
			}
			x.columns[numbers[i]] = x.run.Stored(table, index)
		}
	}
}

// (note "text") starts the errors of the steps that follow.
func (*parser) note(args []lisp.Value) step {
	text := args[0].AsName()
	return func(_ *lisp.Thread, x *execution) { x.run.Note = text }
}

// (compute column slot (input …)) defines a column by a pure procedure.
func (p *parser) compute(args []lisp.Value) step {
	column, slot, inputs := p.column(args[0]), args[1].AsCount(), p.columns(args[2])
	return func(t *lisp.Thread, x *execution) { x.columns[column] = x.run.Compute(t, x.slots[slot], x.get(inputs)) }
}

// (effect column slot (input …)) calls a procedure for each row, now and in order.
func (p *parser) effect(args []lisp.Value) step {
	column, slot, inputs := p.column(args[0]), args[1].AsCount(), p.columns(args[2])
	p.program.Effects = true
	return func(t *lisp.Thread, x *execution) {
		for i, c := range x.columns {
			if c != nil {
				x.columns[i] = x.rows.Fixed(t, c)
			}
		}
		x.columns[column] = x.rows.Call(t, x.slots[slot], x.get(inputs))
	}
}

// (each column list item steps result) defines a column by steps that reduce the
// elements of each cell of list, in the column item, to one row.
func (p *parser) each(args []lisp.Value) step {
	column, list, item, steps, result := p.column(args[0]), p.column(args[1]), p.column(args[2]), p.steps(args[3]), p.column(args[4])
	reduce := func(t *lisp.Thread, x *execution, cell lisp.Value) lisp.Value {
		if cell.IsNil() {
			return cell
		}
		items := cell.AsList()
		inner := &execution{run: relation.NewRun(x.run.Engine), slots: x.slots, columns: make([]*relation.Column, len(x.columns))}
		defer inner.run.Close(t)
		inner.rows = inner.run.Rows(len(items))
		inner.columns[item] = inner.rows.Spread(inner.run.Boxed(t, len(items), func(i int) lisp.Value { return items[i] }))
		inner.do(t, steps)
		return inner.rows.Collect(t, inner.columns[result]).At(0)
	}
	return func(_ *lisp.Thread, x *execution) {
		lists := x.columns[list]
		x.columns[column] = x.run.Lazy(func(t *lisp.Thread, asked *relation.Relation) *relation.Column {
			cells := asked.Collect(t, lists)
			return asked.Spread(x.run.Boxed(t, cells.Len(), func(i int) lisp.Value { return reduce(t, x, cells.At(i)) }))
		})
	}
}

// (output ("name" column) …) gives the result.
func (p *parser) output(args []lisp.Value) step {
	h := p.heading(args)
	p.program.Names = h.names
	return func(_ *lisp.Thread, x *execution) { x.result = x.named(h) }
}

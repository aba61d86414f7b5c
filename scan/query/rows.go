package query

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/reshape"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// (filter (slot (input …)) …) keeps the rows in which each procedure gives true.
func (p *parser) filter(args []lisp.Value) step {
	slots, inputs := field(args, 0, lisp.Value.AsCount), field(args, 1, p.columns)
	return func(t *lisp.Thread, x *execution) {
		conditions := make([]*relation.Column, len(slots))
		for i, slot := range slots {
			conditions[i] = x.run.Compute(t, x.slots[slot], x.get(inputs[i]))
		}
		x.rows = x.rows.Where(conditions...)
	}
}

// (distinct (key …)) keeps the first row of each group.
func (p *parser) distinct(args []lisp.Value) step {
	keys := p.columns(args[0])
	return func(t *lisp.Thread, x *execution) { x.rows = tabulate.Distinct(t, x.rows, x.get(keys)) }
}

// (sort ordering) sorts stably.
func (p *parser) sort(args []lisp.Value) step {
	o := p.ordering(args[0])
	return func(t *lisp.Thread, x *execution) {
		if numbers := reshape.Sort(t, x.rows, x.get(o.keys), o.descending); numbers != nil {
			x.move(x.rows.Take(t, numbers))
		}
	}
}

// (top ordering count-slot offset-slot) sorts and cuts.
func (p *parser) top(args []lisp.Value) step {
	o, cut := p.ordering(args[0]), parseCut(args[1:])
	// A computed key could raise an error, and then which row comes first would show.
	if g := p.grouped; g != nil {
		g.cut = !slices.ContainsFunc(o.keys, func(key int) bool { return !slices.Contains(g.columns, key) })
	}
	p.grouped = nil
	return func(t *lisp.Thread, x *execution) {
		from, to := cut(x)
		keys, descending := append(x.get(o.keys), x.unsorted...), slices.Concat(o.descending, make([]bool, len(x.unsorted)))
		x.unsorted = nil
		numbers := reshape.Top(t, x.rows, keys, descending, to)
		x.move(x.rows.Take(t, numbers[min(from, len(numbers)):]))
	}
}

// (limit count-slot offset-slot) cuts.
func (*parser) limit(args []lisp.Value) step {
	cut := parseCut(args)
	return func(t *lisp.Thread, x *execution) {
		from, to := cut(x)
		x.rows = x.rows.Head(t, to).Slice(t, from, to)
	}
}

// parseCut returns what gives the numbers of the first row to keep and of the first after those.
func parseCut(args []lisp.Value) func(x *execution) (from, to int) {
	count, offset := args[0].AsCount(), args[1].AsCount()
	clamped := func(n lisp.Value) int { return int(min(n.AsInt(), math.MaxInt/8)) }
	return func(x *execution) (from, to int) {
		from = clamped(x.slots[offset])
		return from, from + clamped(x.slots[count])
	}
}

// (at slot) takes the rows at a list of positions.
func (*parser) at(args []lisp.Value) step {
	slot := args[0].AsCount()
	return func(t *lisp.Thread, x *execution) {
		positions := x.slots[slot].AsList()
		x.takeAt(t, len(positions), func(i int) lisp.Value { return positions[i] }, false)
	}
}

// (pick column) takes the rows at the positions that are the column's values.
func (p *parser) pick(args []lisp.Value) step {
	column := p.column(args[0])
	return func(t *lisp.Thread, x *execution) {
		positions := x.rows.Collect(t, x.columns[column])
		x.takeAt(t, positions.Len(), positions.At, true)
	}
}

func (x *execution) takeAt(t *lisp.Thread, n int, position func(i int) lisp.Value, skipNils bool) {
	rows := x.rows.Len(t)
	relation.CheckRows(rows)
	x.run.Hold(t, 4*n)
	numbers := make([]int32, 0, n)
	for i := range n {
		t.Step(1)
		switch v := position(i); {
		case v.IsNil() && skipNils:
		case v.AsInt() < 0 || v.AsInt() >= int64(rows):
			lisp.Fail("position %v is out of range: there are %d rows, counted from 0", v, rows)
		default:
			numbers = append(numbers, int32(v.AsInt()))
		}
	}
	x.move(x.rows.Take(t, numbers))
}

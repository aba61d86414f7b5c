// Package window computes the columns whose value in a row depends on other rows of its group.
//
// A column is worked out when it is first read, for the groups of the rows that are asked
// for, and kept for the run. Functions that only look back also stop at the last such row.
// Each kind of function takes the cheapest of these ways:
//
//   - An aggregate is an array by group, in which each row looks up its value.
//   - A running result is one pass in row order, with a state for each group.
//   - For prev and its like, the same pass finds the row that each value comes from.
//   - A moving window slides over the values laid out one group after the other.
//   - A rank sorts each group of that layout, or counts the values if they are few.
//
// An order other than that of the rows is just another layout, which all functions then use.
package window

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// Over says which rows a function sees: within each group of Keys, those in which Where
// holds, if it is set, in the stable order of Order. The other rows get nil.
type Over struct {
	Rows       *relation.Relation
	Keys       []*relation.Column
	Where      *relation.Column
	Order      []*relation.Column
	Descending []bool
}

// A function gives a value to each row of a frame.
type function struct {
	apply     func(f frame, call tabulate.Call) *relation.Column
	looksBack bool // and never ahead
}

var functions = map[string]function{
	"sums": {folding(fold{op: group.Sum}), true}, "avgs": {folding(fold{op: group.Sum, average: true}), true},
	"prds": {folding(fold{op: group.Product}), true},
	"mins": {folding(fold{op: group.Min}), true}, "maxs": {folding(fold{op: group.Max}), true},
	"i_": {rowNumber, true}, "prev": {previous, true}, "fills": {fills, true},
	"deltas": {withPrevious("-"), true}, "ratios": {withPrevious("/"), true},
	"next": {next, false}, "shift": {shift, false}, "reverse": {reverse, false}, "pack": {pack, false},
	"rank": {ranking(false), false}, "rank-down": {ranking(true), false}, "tile": {tile, false},
	"any": {witnessing(true), false}, "all": {witnessing(false), false},
}

// Apply returns the lazy column of a column function, or of an aggregate that gives its value to each row.
func (o Over) Apply(call tabulate.Call) *relation.Column {
	fn, known := functions[call.Name]
	if !known && !tabulate.IsAggregate(call.Name) {
		lisp.Fail("there is no column function %s", call.Name)
	} else if !known {
		fn.apply = aggregate
	}
	var done *scope
	var column *relation.Column
	return o.Rows.Run.Lazy(func(t *lisp.Thread, asked *relation.Relation) *relation.Column {
		if asked.Len(t) == 0 {
			return o.Rows.Run.Constant(lisp.Nil)
		}
		if done == nil || !done.covers(t, asked) {
			s := o.scopeFor(t, asked, fn.looksBack && len(o.Order) == 0, done)
			column = newFrame(t, s.rows, s.groups).where(o.Where, func(f frame) *relation.Column {
				f.rows.Settle(t, call.Inputs) // the same op may well name them again
				return fn.apply(f.sortedBy(o.Order, o.Descending), call)
			})
			done = s
		}
		return column
	})
}

// count returns a parameter that has to be an integer, cut down to what no number of rows exceeds.
func count(v lisp.Value) int {
	if v.IsBig() {
		return v.Big().Sign() * relation.MaxRows
	}
	return int(max(min(v.AsInt(), relation.MaxRows), -relation.MaxRows))
}

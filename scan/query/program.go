// Package query runs the steps that the query planner has made of a query's ops.
//
// Steps are plain lists, and hold no value of a run: they name tables, procedures and
// constants by their places in a vector of slots, and columns by small numbers. So a
// Program is parsed once, and serves every query of its shape. Each step changes the
// current rows or defines columns; the operators themselves are in the packages
// tabulate, reshape, join and window, on the model that package relation describes.
package query

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A Program is parsed steps. It is immutable, and goroutines may share it.
type Program struct {
	// Names holds those of the result's columns, or nil if they depend on the rows.
	Names []string
	// Effects reports whether it has an expression with effects.
	Effects bool

	steps   steps
	columns int   // bounds their numbers
	tables  []int // the slots that hold one
}

// TypeName implements lisp.Object.
func (*Program) TypeName() string { return "query-program" }

// A step does its part of an execution.
type step func(t *lisp.Thread, x *execution)

type steps []step

// stepParser returns the function that parses the arguments of a kind of step.
func stepParser(kind string) func(p *parser, args []lisp.Value) step {
	switch kind {
	case "from":
		return (*parser).from
	case "note":
		return (*parser).note
	case "compute":
		return (*parser).compute
	case "effect":
		return (*parser).effect
	case "filter":
		return (*parser).filter
	case "group":
		return (*parser).group
	case "distinct":
		return (*parser).distinct
	case "sort":
		return (*parser).sort
	case "top":
		return (*parser).top
	case "limit":
		return (*parser).limit
	case "at":
		return (*parser).at
	case "pick":
		return (*parser).pick
	case "edge":
		return (*parser).edge
	case "window":
		return (*parser).window
	case "link":
		return (*parser).link
	case "join":
		return (*parser).join
	case "merge":
		return (*parser).merge
	case "unpivot":
		return (*parser).unpivot
	case "flatten":
		return (*parser).flatten
	case "each":
		return (*parser).each
	case "output":
		return (*parser).output
	case "crosstab":
		return (*parser).crosstab
	case "transpose":
		return (*parser).transpose
	}
	lisp.Fail("there is no step %q", kind)
	return nil
}

// Parse returns the program for a list of steps.
func Parse(list lisp.Value) *Program {
	p := &parser{program: new(Program)}
	p.program.steps = p.steps(list)
	return p.program
}

// Run executes the steps. It first gets each table from the value in its slot.
func (p *Program) Run(t *lisp.Thread, run *relation.Run, slots []lisp.Value, table func(lisp.Value) *shard.Table) relation.Result {
	room := make([]*relation.Column, 3*p.columns)
	x := &execution{run: run, slots: slots, tables: make([]*shard.Table, len(slots)), columns: room[:p.columns:p.columns], room: room[p.columns:]}
	for _, slot := range p.tables {
		x.tables[slot] = table(slots[slot])
	}
	x.do(t, p.steps)
	return x.result
}

// An execution is the state of a list of steps in one run.
type execution struct {
	run    *relation.Run
	slots  []lisp.Value
	tables []*shard.Table // by slot

	rows    *relation.Relation
	columns []*relation.Column // by number; nil for those that do not exist in these rows
	room    []*relation.Column // for get
	result  relation.Result

	unsorted []*relation.Column // the keys of groups that the next top step has yet to sort by
}

func (x *execution) do(t *lisp.Thread, steps steps) {
	x.run.Noting(t, x.run.Note, func() {
		for _, step := range steps {
			step(t, x)
		}
	})
}

// nested executes the steps of an operand, which start from a table of their own.
func (x *execution) nested(t *lisp.Thread, steps steps) *execution {
	inner := &execution{run: x.run, slots: x.slots, tables: x.tables, columns: make([]*relation.Column, len(x.columns))}
	inner.do(t, steps)
	return inner
}

// get returns the columns that have the given numbers.
func (x *execution) get(numbers []int) []*relation.Column {
	if len(x.room) < len(numbers) {
		x.room = make([]*relation.Column, len(numbers))
	}
	columns := x.room[:len(numbers):len(numbers)]
	x.room = x.room[len(numbers):]
	for i, n := range numbers {
		columns[i] = x.columns[n]
	}
	return columns
}

// move goes on with new rows, and takes all columns along by the route to the old ones.
func (x *execution) move(rows *relation.Relation, route *relation.Route) {
	x.rows = rows
	for i, c := range x.columns {
		if c != nil {
			x.columns[i] = route.Fetch(c)
		}
	}
}

// replace goes on with new rows, which have only the given columns.
func (x *execution) replace(rows *relation.Relation, numbers []int, columns []*relation.Column) {
	x.rows = rows
	clear(x.columns)
	for i, n := range numbers {
		x.columns[n] = columns[i]
	}
}

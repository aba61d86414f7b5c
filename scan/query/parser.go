package query

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// A parser has a method for each kind of step, which takes its arguments.
type parser struct {
	program *Program
	grouped *grouping // the last group step, while no step since has looked at its rows
}

func (p *parser) steps(list lisp.Value) steps {
	defer func() { p.grouped = nil }()
	return each(list, func(form lisp.Value) step {
		kind := form.Car().AsName()
		if kind != "note" && kind != "compute" && kind != "top" {
			p.grouped = nil
		}
		return stepParser(kind)(p, form.Cdr().AsList())
	})
}

// each returns what parse makes of the elements of a list.
func each[T any](list lisp.Value, parse func(lisp.Value) T) []T {
	var parsed []T
	for _, item := range list.AsList() {
		parsed = append(parsed, parse(item))
	}
	return parsed
}

// field returns what parse makes of element i of each of some lists.
func field[T any](lists []lisp.Value, i int, parse func(lisp.Value) T) []T {
	parsed := make([]T, len(lists))
	for j, list := range lists {
		parsed[j] = parse(list.AsList()[i])
	}
	return parsed
}

// none is the number of the column that #f stands for.
const none = -1

func (p *parser) column(v lisp.Value) int {
	if !v.Truthy() {
		return none
	}
	p.program.columns = max(p.program.columns, v.AsCount()+1)
	return v.AsCount()
}

func (p *parser) columns(list lisp.Value) []int { return each(list, p.column) }

// An ordering is sort keys with their directions.
type ordering struct {
	keys       []int
	descending []bool
}

// ordering parses ((column descending?) …).
func (p *parser) ordering(list lisp.Value) ordering {
	return ordering{field(list.AsList(), 0, p.column), field(list.AsList(), 1, lisp.Value.Truthy)}
}

// A call is a named function of columns, with parameters in slots.
type call struct {
	name   string
	inputs []int
	params []int
}

// call parses the arguments name (input …) (slot …).
func (p *parser) call(args []lisp.Value) call {
	return call{args[0].AsName(), p.columns(args[1]), each(args[2], lisp.Value.AsCount)}
}

func (x *execution) bind(c call) tabulate.Call {
	params := make([]lisp.Value, len(c.params))
	for i, slot := range c.params {
		params[i] = x.slots[slot]
	}
	return tabulate.Call{Name: c.name, Inputs: x.get(c.inputs), Params: params}
}

// A heading is columns with their names.
type heading struct {
	names   []string
	columns []int
}

// heading parses ("name" column) ….
func (p *parser) heading(args []lisp.Value) heading {
	return heading{field(args, 0, lisp.Value.AsName), field(args, 1, p.column)}
}

func (x *execution) named(h heading) relation.Result {
	return relation.Result{Rows: x.rows, Names: h.names, Columns: x.get(h.columns)}
}

package delta

import (
	"maps"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/reshape"
)

// The multiplicities of a row.
const (
	added   = 1
	removed = -1
)

// A receiver takes the row that is in the registers. It must not keep the place.
type receiver func(t *lisp.Thread, place []byte, sign int)

// An operator has rows, and no two of them in one place.
type operator interface {
	// load starts afresh, and returns all rows in the order of their places.
	load(t *lisp.Thread, run *relation.Run) whole
	// changes passes on how they have changed. It removes only rows that it has given, with the same values.
	changes(t *lisp.Thread, pass receiver)
}

// A chain is an operator, followed by stages that look at one row at a time.
type chain struct {
	head   operator
	source *source // the head, if it is one: then the chain's rows can be read again
	stages []stage
}

// A stage computes a column or, if it has no output, filters.
type stage struct {
	procedure lisp.Value
	inputs    []register
	args      []lisp.Value
	output    register
}

func (c *chain) load(t *lisp.Thread, run *relation.Run) whole {
	return c.applyAll(t, c.head.load(t, run))
}

func (c *chain) changes(t *lisp.Thread, pass receiver) { c.head.changes(t, c.staged(pass)) }

// staged returns a receiver that applies the stages first.
func (c *chain) staged(pass receiver) receiver {
	if len(c.stages) == 0 {
		return pass
	}
	return func(t *lisp.Thread, place []byte, sign int) {
		if c.apply(t) {
			pass(t, place, sign)
		}
	}
}

// apply runs the stages, and reports whether the row passes them.
func (c *chain) apply(t *lisp.Thread) bool {
	for i := range c.stages {
		s := &c.stages[i]
		for j, in := range s.inputs {
			s.args[j] = *in
		}
		switch v := t.Call(s.procedure, s.args...); {
		case s.output != nil:
			*s.output = v
		case !v.IsBool() && !v.IsNil():
			panic(lisp.Expected("a boolean or nil", v))
		case !v.Truthy():
			return false
		}
	}
	return true
}

// applyAll is apply for rows of the head.
func (c *chain) applyAll(t *lisp.Thread, w whole) whole {
	w.columns = maps.Clone(w.columns)
	for _, s := range c.stages {
		if column := w.rows.Run.Compute(t, s.procedure, w.get(s.inputs...)); s.output != nil {
			w.columns[s.output] = column
		} else {
			w.rows = w.rows.Where(column)
		}
	}
	return w
}

// read puts a row into the registers again: as it was before the latest change for
// removed, and as it is after that for added.
func (c *chain) read(t *lisp.Thread, ordinal int64, sign int) {
	c.source.read(t, c.source.version(sign), ordinal)
	c.apply(t)
}

// appended gives the rows of one side and then those of the other.
type appended struct {
	sides   [2]*chain
	outputs []register
	place   []byte
}

func (a *appended) load(t *lisp.Thread, run *relation.Run) whole {
	ours, theirs := a.sides[0].load(t, run), a.sides[1].load(t, run)
	var pairs [][2]*relation.Column
	for _, out := range a.outputs {
		pairs = append(pairs, [2]*relation.Column{ours.get(out)[0], theirs.get(out)[0]})
	}
	pairs = append(pairs, [2]*relation.Column{run.Constant(lisp.False), run.Constant(lisp.True)})
	for _, c := range ours.places.columns {
		pairs = append(pairs, [2]*relation.Column{c, nil})
	}
	for _, c := range theirs.places.columns {
		pairs = append(pairs, [2]*relation.Column{nil, c})
	}
	rows, columns := reshape.Merge(t, ours.rows, theirs.rows, pairs)
	split, spellOurs, spellTheirs := 1+len(ours.places.columns), ours.places.spell, theirs.places.spell
	return newWhole(rows, a.outputs, columns, placing{columns: columns[len(a.outputs):], spell: func(place []byte, values []lisp.Value) []byte {
		if values[0].Truthy() {
			return spellTheirs(append(place, 1), values[split:])
		}
		return spellOurs(append(place, 0), values[1:split])
	}})
}

func (a *appended) changes(t *lisp.Thread, pass receiver) {
	for i, side := range a.sides {
		side.changes(t, func(t *lisp.Thread, place []byte, sign int) {
			a.place = append(append(a.place[:0], byte(i)), place...)
			pass(t, a.place, sign)
		})
	}
}

// ordered sorts stably, by putting the keys before each place.
type ordered struct {
	input *chain
	ordering
	place []byte
}

func (o *ordered) load(t *lisp.Thread, run *relation.Run) whole {
	w := o.input.load(t, run)
	return w.sorted(t, w.get(o.keys...), o.descending)
}

func (o *ordered) changes(t *lisp.Thread, pass receiver) {
	o.input.changes(t, func(t *lisp.Thread, place []byte, sign int) {
		o.place = append(o.append(o.place[:0]), place...)
		pass(t, o.place, sign)
	})
}

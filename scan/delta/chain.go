package delta

import "github.com/memlisp/memlisp/lisp"

// The multiplicities of a row.
const (
	added   = 1
	removed = -1
)

// A receiver takes the row that is in the registers. It must not keep the place.
type receiver func(t *lisp.Thread, place []byte, sign int)

// An operator passes on how its rows have changed. It removes only rows that it has
// added, with the same values, and never has two rows in one place.
type operator interface {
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

// read puts a row into the registers again: as it was before the latest change for
// removed, and as it is after that for added.
func (c *chain) read(t *lisp.Thread, ordinal int64, sign int) {
	c.source.read(t, c.source.version(sign), ordinal)
	c.apply(t)
}

// appended gives the rows of one side and then those of the other.
type appended struct {
	sides [2]*chain
	place []byte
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
	keys  ordering
	place []byte
}

func (o *ordered) changes(t *lisp.Thread, pass receiver) {
	o.input.changes(t, func(t *lisp.Thread, place []byte, sign int) {
		o.place = append(o.keys.append(o.place[:0]), place...)
		pass(t, o.place, sign)
	})
}

package query

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/join"
	"github.com/memlisp/memlisp/scan/relation"
)

// An operand is the other side of a link or join.
type operand struct {
	steps        steps
	ours, theirs []int // keys
	gained       []int
	effects      bool // the steps have some
}

// operand parses the arguments steps ((ours theirs) …) (column …).
func (p *parser) operand(args []lisp.Value) operand {
	keys, before := args[1].AsList(), p.program.Effects
	p.program.Effects = false
	o := operand{steps: p.steps(args[0]), ours: field(keys, 0, p.column), theirs: field(keys, 1, p.column), gained: p.columns(args[2])}
	o.effects, p.program.Effects = p.program.Effects, p.program.Effects || before
	return o
}

func (x *execution) side(keys []int) join.Side { return join.Side{Rows: x.rows, Keys: x.get(keys)} }

// (link kind steps ((ours theirs) …) (column …)) looks up one row for each of ours.
func (p *parser) link(args []lisp.Value) step {
	kind, o := args[0].AsName(), p.operand(args[1:])
	switch kind {
	case "plain":
		return o.lazyLink(join.First)
	case "asof":
		return o.lazyLink(join.AsOf)
	}
	return func(t *lisp.Thread, x *execution) {
		other := x.nested(t, o.steps)
		link := join.First(x.get(o.ours), other.side(o.theirs))
		x.rows = link.Filter(x.rows, kind != "exclude")
		for _, n := range o.gained {
			x.columns[n] = link.Fetch(other.columns[n])
		}
	}
}

// lazyLink returns a step that leaves an operand without effects alone until one of its columns is read.
func (o operand) lazyLink(newLink func([]*relation.Column, join.Side) *join.Link) step {
	return func(t *lisp.Thread, x *execution) {
		keys := x.get(o.ours)
		var fetched []*relation.Column
		evaluate := func(t *lisp.Thread) {
			other := x.nested(t, o.steps)
			link := newLink(keys, other.side(o.theirs))
			for _, c := range other.get(o.gained) {
				fetched = append(fetched, link.Fetch(c))
			}
		}
		if o.effects {
			evaluate(t)
		}
		for i, n := range o.gained {
			x.columns[n] = x.run.Lazy(func(t *lisp.Thread, _ *relation.Relation) *relation.Column {
				if fetched == nil {
					evaluate(t)
				}
				return fetched[i]
			})
		}
	}
}

// (join kind steps ((ours theirs) …) (column …)) pairs our rows with all that match.
func (p *parser) join(args []lisp.Value) step {
	kind, o := map[string]join.Kind{"inner": join.Inner, "left": join.Left, "full": join.Full}[args[0].AsName()], p.operand(args[1:])
	return func(t *lisp.Thread, x *execution) {
		other := x.nested(t, o.steps)
		joined := join.Join(t, x.side(o.ours), other.side(o.theirs), kind)
		x.rows = joined.Rows
		for i, c := range x.columns {
			if c != nil {
				x.columns[i] = joined.Ours(c)
			}
		}
		for _, n := range o.gained {
			x.columns[n] = joined.Theirs(other.columns[n])
		}
	}
}

package expr

import (
	"github.com/memlisp/memlisp/lisp"
)

// opaque returns a call of which nothing is known but that it is pure and, unless
// def is nil, that proc is that builtin.
func (b *Builder) opaque(proc *Node, args []*Node, def *lisp.Builtin) *Node {
	return b.add(Node{kind: call, args: append([]*Node{proc}, args...), def: def, fresh: true, cost: Interpreted, endless: def == nil || callsBack(def, len(args))})
}

func callsBack(def *lisp.Builtin, args int) bool {
	for i := range args {
		if def.Effects.Calls(i) {
			return true
		}
	}
	return false
}

// builtin returns a call of a standard builtin, in the form that kernels expect.
func (b *Builder) builtin(def *lisp.Builtin, proc *Node, args []*Node) *Node {
	last := len(args) - 1
	op := operations[def.Name]
	switch {
	case def.Name == "values" && len(args) == 1:
		return args[0]
	case def.Name == "not":
		args = []*Node{b.Truth(args[0])}
	case len(args) > 2 && op.folds:
		return b.builtin(def, proc, []*Node{b.builtin(def, proc, args[:last]), args[last]})
	case len(args) > 2 && op.chains:
		return b.Let(args, func(args []*Node) *Node {
			return b.add(Node{kind: both, args: []*Node{b.builtin(def, proc, args[:last]), b.builtin(def, proc, args[last-1:])}})
		})
	}
	n := Node{kind: call, args: append([]*Node{proc}, args...), def: def, name: def.Name, endless: callsBack(def, len(args))}
	n.fresh = n.endless || def.Effects&^(lisp.Clock|anyCalls) != 0
	if n.kernel, n.test = op.kernel(len(args)), b.testFor(def.Name, args); n.kernel == nil && n.test == nil {
		n.cost = Interpreted
	} else if op.costly {
		n.cost = costly
	}
	return b.add(n)
}

// anyCalls holds the effects of calling an argument, which count only if that is given.
const anyCalls = ^(lisp.Calls0 - 1)

func (b *Builder) write(proc *Node, args []*Node) *Node {
	if len(args) > 0 {
		name, elements := args[0].Call()
		if len(args) > 1 || name != "list" || len(elements) == 0 {
			return b.opaque(proc, args, nil)
		}
		args = elements
	}
	return b.written(args)
}

// written returns the node that hands args to Machine.Write.
func (b *Builder) written(args []*Node) *Node {
	b.writes++
	n := b.add(Node{kind: write, args: args, writes: true})
	n.column = manyColumns // it happens for each row, whatever it reads
	return n
}

// Like returns a call of the standard builtin that n calls, on other arguments.
func (b *Builder) Like(n *Node, args ...*Node) *Node { return b.builtin(n.def, n.args[0], args) }

package expr

import (
	"slices"
	"strings"

	"github.com/memlisp/memlisp/lisp"
)

// opaque returns a call of which nothing is known but that it is pure and, unless
// def is nil, that proc is that builtin.
func (b *Builder) opaque(proc *Node, args []*Node, def *lisp.Builtin) *Node {
	return b.add(Node{kind: call, args: append([]*Node{proc}, args...), fresh: true, cost: Interpreted, endless: def == nil || callsBack(def, len(args))})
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
	if part := takeApart(b, def.Name, args); part != nil {
		return part
	}
	last := len(args) - 1
	op := operations[def.Name]
	switch {
	case def.Name == "not":
		args = []*Node{b.Truth(args[0])}
	case len(args) > 2 && op.folds:
		return b.builtin(def, proc, []*Node{b.builtin(def, proc, args[:last]), args[last]})
	case len(args) > 2 && op.chains:
		return b.Let(args, func(args []*Node) *Node {
			return b.add(Node{kind: both, args: []*Node{b.builtin(def, proc, args[:last]), b.builtin(def, proc, args[last-1:])}})
		})
	}
	n := Node{kind: call, args: append([]*Node{proc}, args...), name: def.Name, endless: callsBack(def, len(args))}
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
	b.writes++
	n := b.add(Node{kind: write, args: args})
	n.column = manyColumns // it happens for each row, whatever it reads
	return n
}

// takeApart returns the part of a tuple that a builtin selects, or nil.
func takeApart(b *Builder, name string, args []*Node) *Node {
	if len(args) == 0 || args[0].kind != tuple {
		return nil
	}
	n := args[0]
	if len(args) == 2 && args[1].kind == literal && args[1].value.IsInt() && name == n.name+"-ref" {
		if i := args[1].value.Int(); 0 <= i && i < int64(len(n.args)) {
			return n.args[i]
		}
	}
	path := name
	if i := slices.Index([]string{"first", "second", "third", "fourth"}, name); i >= 0 {
		path = "ca" + strings.Repeat("d", i) + "r"
	}
	if len(args) != 1 || len(path) < 3 || path[0] != 'c' || strings.TrimLeft(path[1:], "ad") != "r" {
		return nil
	}
	for i := len(path) - 2; i > 0; i-- {
		switch {
		case n.kind != tuple || n.name == "vector" || len(n.args) == 0:
			return nil
		case path[i] == 'a':
			n = n.args[0]
		case n.name == "cons":
			n = n.args[1]
		default:
			n = b.Tuple("list", n.args[1:])
		}
	}
	return n
}

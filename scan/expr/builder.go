package expr

import (
	"slices"
	"sync"

	"github.com/memlisp/memlisp/lisp"
)

// A Builder makes the nodes of one Program. The zero Builder is ready.
type Builder struct {
	nodes   int
	inputs  int
	columns map[int]*Node
	steps   []*Node
	writes  int
	jumps   int

	inserts  bool // calls of insert become writes
	mayWrite bool // some call may write tables by itself
}

// A Program is what a Builder made. It is immutable, and goroutines may share it.
type Program struct {
	nodes    int
	steps    []*Node // computed for each batch before anything else
	machines sync.Pool
}

// Program returns the program, or nil if it cannot run: a step is not runnable, or
// the Writer is called in more than one place.
func (b *Builder) Program() *Program {
	if b.writes > 1 || slices.ContainsFunc(b.steps, func(n *Node) bool { return n.symbolic }) {
		return nil
	}
	return &Program{nodes: b.nodes, steps: b.steps}
}

// add completes a node with what follows from its arguments.
func (b *Builder) add(n Node) *Node {
	n.id = b.nodes
	b.nodes++
	b.mayWrite = b.mayWrite || n.endless || n.def != nil && n.def.Effects&lisp.WritesTables != 0
	n.column, n.outer, n.blind, n.cost = noColumn, closed, closed, max(n.cost, simple)
	for _, arg := range n.args {
		switch {
		case n.column == noColumn:
			n.column = arg.column
		case arg.column != noColumn && arg.column != n.column:
			n.column = manyColumns
		}
		n.outer, n.blind, n.fresh = min(n.outer, arg.outer), min(n.blind, arg.blind), n.fresh || arg.fresh
		if !arg.IsConstant() || arg.def != nil && arg.def.Effects&lisp.Fresh != 0 {
			n.cost = max(n.cost, arg.cost)
		}
		n.endless, n.symbolic = n.endless || arg.endless, n.symbolic || arg.symbolic
		n.writes = n.writes || arg.writes
	}
	if n.writes {
		n.test = nil // one that fails has its operand evaluated again
	}
	return &n
}

// Literal returns the node for a constant.
func (b *Builder) Literal(v lisp.Value) *Node { return b.add(Node{kind: literal, value: v}) }

// Column returns the node for the i-th of the columns given to Program.Machine.
func (b *Builder) Column(i int) *Node {
	if b.columns[i] == nil {
		if b.columns == nil {
			b.columns = map[int]*Node{}
		}
		b.columns[i] = b.add(Node{kind: column, index: i})
		b.columns[i].column = i
	}
	return b.columns[i]
}

// Columns returns the nodes for the first n columns.
func (b *Builder) Columns(n int) []*Node {
	nodes := make([]*Node, n)
	for i := range nodes {
		nodes[i] = b.Column(i)
	}
	return nodes
}

// Unknown returns a placeholder. Inlining a procedure on placeholders shows what
// it does with its arguments.
func (b *Builder) Unknown() *Node { return b.add(Node{kind: unknown, symbolic: true}) }

const writerName = "writer"

// Writer returns a procedure whose calls go to Machine.Write. It takes no argument,
// or one that is spelt as a call of list, whose elements it passes on.
func (b *Builder) Writer() *Node { return b.add(Node{kind: unknown, name: writerName, symbolic: true}) }

// Truth returns the node that gives #t where n is true, and #f elsewhere.
func (b *Builder) Truth(n *Node) *Node {
	t := Node{kind: truth, args: []*Node{n}}
	switch name, args := n.Call(); {
	case n.kind == truth:
		return n
	case n.kind == either || n.kind == provided:
		t.args[0] = b.add(Node{kind: n.kind, args: []*Node{b.Truth(n.args[0]), b.Truth(n.args[1])}})
	case name == "string-contains" && len(args) == 2:
		t.args[0] = b.add(Node{kind: call, def: n.def, name: name, args: n.args, kernel: searching(0, contains), cost: costly})
	case slices.Contains([]string{"member", "memv", "memq"}, name) && len(args) == 2 && args[1].IsConstant() && !args[0].IsConstant():
		t.test = &test{relation: among, strict: name != "member", operand: args[0], constant: args[1]}
	}
	added := b.add(t)
	added.fresh = false
	if added.test != nil {
		added.cost = added.test.operand.cost
	}
	return added
}

// If returns the node for a conditional.
func (b *Builder) If(test, then, otherwise *Node) *Node {
	return b.add(Node{kind: choice, args: []*Node{b.Truth(test), then, otherwise}})
}

// Share makes n a step that is computed once for each batch, and returns a node
// that may be used any number of times.
func (b *Builder) Share(n *Node) *Node {
	if n.isCheap() {
		return n
	}
	b.steps = append(b.steps, n)
	return b.refer(n)
}

// Unwrap turns the variables that n binds at its top into steps, and returns the
// expression inside them.
func (b *Builder) Unwrap(n *Node) *Node {
	for n.kind == let {
		last := len(n.args) - 1
		b.steps, n = append(b.steps, n.args[:last]...), n.args[last]
	}
	return n
}

// refer returns a stand-in for n, which the let being built computes.
func (b *Builder) refer(n *Node) *Node {
	if n.IsConstant() && !n.fresh {
		return n
	}
	r := b.add(Node{kind: ref, target: n, fresh: n.fresh, symbolic: n.symbolic})
	if r.outer = r.id; n.ofOneColumn() && !n.fresh {
		r.column = n.column
	} else {
		r.blind = r.id
	}
	return r
}

// Let computes values in order, and then what body makes of stand-ins for them.
func (b *Builder) Let(values []*Node, body func(values []*Node) *Node) *Node {
	first := b.nodes
	var args []*Node
	values = slices.Clone(values)
	for i, v := range values {
		if !v.isCheap() {
			args, values[i] = append(args, v), b.refer(v)
		}
	}
	result := body(values)
	if args == nil {
		return result
	}
	n := b.add(Node{kind: let, args: append(args, result)})
	if n.outer >= first {
		n.outer = closed
	}
	if n.blind >= first {
		n.blind = closed
	}
	return n
}

// Conjuncts splits a condition into truths that all hold where it does. Each may be
// evaluated where those before it hold.
func (b *Builder) Conjuncts(n *Node) []*Node {
	last := len(n.args) - 1
	switch {
	case n.kind == literal && n.value.Truthy():
		return nil
	case n.kind == truth && n.test == nil:
		return b.Conjuncts(n.args[0])
	case n.kind == both, n.kind == provided, n.kind == choice && n.args[2].kind == literal && !n.args[2].value.Truthy():
		return append(b.Conjuncts(n.args[0]), b.Conjuncts(n.args[1])...)
	case n.kind == let && n.args[last].outer == closed:
		// The body needs none of the values, which remain only for their errors.
		values := b.add(Node{kind: let, args: append(slices.Clone(n.args[:last]), b.Literal(lisp.True))})
		return append([]*Node{b.Truth(values)}, b.Conjuncts(n.args[last])...)
	}
	return []*Node{b.Truth(n)}
}

// Where returns the condition that outer holds, if it is not nil, and then test is as wanted.
func (b *Builder) Where(outer, test *Node, wanted bool) *Node {
	if !wanted {
		test = b.If(test, b.Literal(lisp.False), b.Literal(lisp.True))
	}
	if outer == nil {
		return test
	}
	return b.add(Node{kind: provided, args: []*Node{outer, test}})
}

// Cost estimates the work for a row of the steps and of some more nodes, in units of a simple kernel.
func (b *Builder) Cost(more []*Node) int {
	cost := simple
	for _, n := range slices.Concat(b.steps, more) {
		cost = max(cost, n.cost)
	}
	return cost
}

// HasSteps reports whether the program computes anything before it is asked to.
func (p *Program) HasSteps() bool { return len(p.steps) > 0 }

package expr

import (
	"maps"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
)

// A Tracer finds out what a procedure does to arguments that are tuples and unknowns,
// by following its nodes in the order of evaluation. What it meets that is runnable
// becomes a step of the program, for the rows that get there.
type Tracer struct {
	*inliner
	shared []sharedValue
}

type sharedValue struct {
	ref   *Node
	guard *guard
}

// A guard is the condition under which some code runs. Nil is none.
type guard struct {
	holds *Node
	outer *guard
}

// within reports whether other holds wherever g does.
func (g *guard) within(other *guard) bool {
	for ; g != nil && other != nil; g = g.outer {
		if Same(g.holds, other.holds) {
			return true
		}
	}
	return other == nil
}

// A Trace is one call that a Tracer has followed.
type Trace struct {
	// Result is made of runnable nodes, tuples, unknowns, and calls and choices of those.
	Result *Node
	// Key picks the entry of the HashTable or Bins, in the rows where When is nil or true.
	Key, When *Node
	// Loose holds what was computed and is no step. It may raise errors or change data, so
	// the trace is understood only if each of these nodes is.
	Loose []*Node
	// Tests holds the tests that may go either way.
	Tests []*Node
	// Trusts says that an unknown was tested, and was taken to be true.
	Trusts bool

	*Tracer
	dry      bool
	failed   bool
	walks    int
	guard    *guard
	keyGuard *guard
	bound    map[*Node]*Node   // the values of lets
	changed  map[*Node][]*Node // the present parts of tuples; none for one that has been handed to a call
}

// Tracer returns a tracer for a procedure, whose inputs follow those before as with Inline.
func (b *Builder) Tracer(t *lisp.Thread, summary *effects.Summary) *Tracer {
	return &Tracer{inliner: b.inliner(t, summary)}
}

// Follow traces a call, or returns nil if it cannot.
func (tr *Tracer) Follow(args ...*Node) *Trace { return tr.trace(args, false) }

// Imagine is Follow without adding steps. What is no step yet counts as loose.
func (tr *Tracer) Imagine(args ...*Node) *Trace { return tr.trace(args, true) }

func (tr *Tracer) trace(args []*Node, dry bool) *Trace {
	c := &Trace{Tracer: tr, dry: dry, bound: map[*Node]*Node{}, changed: map[*Node][]*Node{}}
	tr.visited = 0
	if c.Result = c.keep(c.call(tr.input(0), args...)); c.failed {
		return nil
	}
	if c.keyGuard != nil {
		c.When = c.keyGuard.holds
	}
	return c
}

// Parts returns what a tuple holds after the call, and whether it has been changed.
func (c *Trace) Parts(n *Node) (_ []*Node, changed bool) {
	if parts, changed := c.changed[n]; changed {
		return parts, true
	}
	return n.args, false
}

func (c *Trace) fail() *Node {
	c.failed = true
	return c.Unknown()
}

func (c *Trace) call(proc *Node, args ...*Node) *Node { return c.eval(c.apply(proc, args)) }

// keep returns a node for the value of n that may be used any number of times, or never.
func (c *Trace) keep(n *Node) *Node {
	if n.isCheap() || n.symbolic || n.code != nil {
		return n
	}
	for _, s := range c.shared {
		if c.guard.within(s.guard) && Same(s.ref, n) {
			return s.ref
		}
	}
	return c.step(n)
}

// step computes n for the rows that get here.
func (c *Trace) step(n *Node) *Node {
	switch {
	case c.dry || c.guard != nil && c.guard.holds.symbolic:
		c.Loose = append(c.Loose, n)
		return n
	case c.guard == nil:
		c.steps = append(c.steps, n)
	default:
		bind := c.add(Node{kind: let, args: []*Node{n, c.Literal(lisp.True)}})
		bind.column = manyColumns // a cache of its results would leave n unbound
		c.steps = append(c.steps, c.add(Node{kind: provided, args: []*Node{c.guard.holds, bind}}))
	}
	c.shared = append(c.shared, sharedValue{c.refer(n), c.guard})
	return c.shared[len(c.shared)-1].ref
}

// eval returns the value of n. The caller must keep it, or make it part of what it keeps.
func (c *Trace) eval(n *Node) *Node {
	if maker, _ := n.Parts(); n.kind == call && maker != (Maker{}) {
		made := *n
		made.args = slices.Concat(n.args[:1], c.keepAll(c.evalAll(n.args[1:])))
		t := c.Tuple(made.Parts())
		t.target = n
		return t
	}
	switch last := len(n.args) - 1; {
	case n.isCheap() && (n.kind != ref || !n.symbolic), n.code != nil, c.failed:
		return n
	case !n.symbolic:
		return c.inOrder(n)
	case n.kind == ref:
		return c.bound[n.target]
	case n.kind == let:
		for _, value := range n.args[:last] {
			if value.symbolic || c.dry {
				c.bound[value] = c.keep(c.eval(value))
			} else {
				c.step(value) // runnable nodes refer to this very one
			}
		}
		return c.eval(n.args[last])
	case n.kind == call:
		return c.evalCall(n)
	case n.kind == truth:
		return c.truth(c.eval(n.args[0]))
	case n.kind == choice:
		return c.choose(c.eval(n.args[0]), n.args[1], n.args[2])
	case n.kind == either:
		first := c.keep(c.eval(n.args[0]))
		return c.choose(c.truth(first), c.bind(first), n.args[1])
	case n.kind == provided:
		first := c.keep(c.eval(n.args[0]))
		return c.choose(c.truth(first), n.args[1], c.bind(first))
	}
	return c.combine(c.evalAll(n.args), func(args []*Node) *Node { return c.add(Node{kind: n.kind, args: args}) })
}

// bind returns a node that evaluates to a value at hand.
func (c *Trace) bind(value *Node) *Node {
	if !value.symbolic {
		return value
	}
	c.bound[value] = value
	return c.refer(value)
}

// inOrder keeps n at once if it may read a new object, which later code could change.
func (c *Trace) inOrder(n *Node) *Node {
	if n.fresh {
		return c.keep(n)
	}
	return n
}

func (c *Trace) evalAll(nodes []*Node) []*Node {
	values := make([]*Node, len(nodes))
	for i, n := range nodes {
		values[i] = c.eval(n)
	}
	return values
}

func (c *Trace) keepAll(values []*Node) []*Node {
	for i, value := range values {
		values[i] = c.keep(value)
	}
	return values
}

// combine returns what build makes of some values.
func (c *Trace) combine(values []*Node, build func([]*Node) *Node) *Node {
	for i, value := range values {
		values[i] = c.handOver(value)
	}
	if !slices.ContainsFunc(values, func(n *Node) bool { return n.symbolic }) {
		return c.inOrder(build(values))
	}
	n := build(c.keepAll(values))
	c.Loose = append(c.Loose, n)
	return n
}

// handOver makes a tuple into the real thing, if the procedure has made it of runnable parts.
func (c *Trace) handOver(n *Node) *Node {
	parts, changed := c.Parts(n)
	if n.kind != tuple || n.target == nil || n.maker.Record != nil || changed || slices.ContainsFunc(parts, func(n *Node) bool { return n.symbolic }) {
		return n
	}
	c.changed[n] = nil
	return c.keep(c.Like(n.target, parts...))
}

func (c *Trace) truth(n *Node) *Node {
	switch n.kind {
	case literal:
		return c.Literal(lisp.Bool(n.value.Truthy()))
	case tuple, unknown:
		c.Trusts = c.Trusts || n.kind == unknown
		return c.Literal(lisp.True)
	}
	return c.Truth(n)
}

// choose follows both ways, and makes choices of what they leave different.
func (c *Trace) choose(test, then, otherwise *Node) *Node {
	for test.kind == truth && test.args[0].kind == literal {
		test = test.args[0]
	}
	if test.kind == literal && test.value.Truthy() {
		return c.eval(then)
	} else if test.kind == literal {
		return c.eval(otherwise)
	}
	c.Tests = append(c.Tests, test)
	test = c.keep(test)
	outer, before, keyed := c.guard, c.changed, c.Key != nil
	follow := func(n *Node, taken bool) (*Node, map[*Node][]*Node) {
		holds := c.Where(nil, test, taken)
		if outer != nil {
			holds = c.Where(outer.holds, test, taken)
		}
		c.guard, c.changed = &guard{holds, outer}, maps.Clone(before)
		return c.keep(c.eval(n)), c.changed
	}
	a, afterA := follow(then, true)
	b, afterB := follow(otherwise, false)
	c.guard, c.changed = outer, maps.Clone(afterA)
	maps.Copy(c.changed, afterB)
	for n := range c.changed {
		if c.changed[n] == nil || !keyed && (n.maker == HashTable || n.maker == Bins) {
			continue // One way has picked the entry, and When leaves out the other.
		}
		partsA, partsB := partsIn(afterA, n), partsIn(afterB, n)
		if len(partsA) != len(partsB) {
			return c.fail()
		}
		c.changed[n] = make([]*Node, len(partsA))
		for i := range partsA {
			c.changed[n][i] = c.either(test, partsA[i], partsB[i])
		}
	}
	return c.either(test, a, b)
}

func partsIn(changed map[*Node][]*Node, n *Node) []*Node {
	if parts, ok := changed[n]; ok {
		return parts
	}
	return n.args
}

func (c *Trace) either(test, a, b *Node) *Node {
	if a == b || a.kind == literal && Same(a, b) {
		return a
	}
	return c.add(Node{kind: choice, args: []*Node{test, a, b}})
}

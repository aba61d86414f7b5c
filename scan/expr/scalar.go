package expr

import "github.com/memlisp/memlisp/lisp"

// constant returns the value of a node that reads no column.
func (m *Machine) constant(n *Node) lisp.Value {
	r := m.register(n)
	if !r.computed {
		r.scalar, r.computed = m.evaluate(n, lisp.Nil), true
	}
	return r.scalar
}

// Constant returns the value of n, if it is the same for all rows and raises no error.
// No row may ever need that value, so it declines what might not come to an end.
func (m *Machine) Constant(n *Node) (x lisp.Value, ok bool) {
	switch {
	case !n.IsConstant() || n.endless:
		return x, false
	case n.isCheap() || m.register(n).computed:
		return m.constant(n), true
	}
	return x, m.thread.Try(func() { x = m.constant(n) }) == nil
}

// compute returns the value of a node that reads one column, where that holds x.
func (m *Machine) compute(n *Node, x lisp.Value) lisp.Value {
	m.computations++
	return m.evaluate(n, x)
}

func (m *Machine) scalar(n *Node, x lisp.Value) lisp.Value {
	if n.IsConstant() && !n.fresh {
		return m.constant(n)
	}
	return m.evaluate(n, x)
}

func (m *Machine) bindScalar(n *Node, x lisp.Value) {
	r := m.register(n)
	r.scalar, r.computation = m.scalar(n, x), m.computations
}

func (m *Machine) evaluate(n *Node, x lisp.Value) lisp.Value {
	switch n.kind {
	case literal:
		return n.value
	case input:
		return m.inputs[n.index]
	case column:
		return x
	case ref:
		if m.register(n.target).computation != m.computations { // its let lies outside what is computed
			m.bindScalar(n.target, x)
		}
		return m.register(n.target).scalar
	case let:
		last := len(n.args) - 1
		for _, value := range n.args[:last] {
			m.bindScalar(value, x)
		}
		return m.scalar(n.args[last], x)
	case call:
		base := len(m.stack)
		for _, arg := range n.args {
			value := m.scalar(arg, x)
			m.stack = append(m.stack, value)
		}
		result := m.thread.Call(m.stack[base], m.stack[base+1:]...)
		m.stack = m.stack[:base]
		return result
	}
	first := m.scalar(n.args[0], x)
	switch {
	case n.kind == truth:
		return lisp.Bool(first.Truthy())
	case n.kind == both:
		if second := m.scalar(n.args[1], x); first.Truthy() || second.IsNil() {
			return second
		}
		return first
	case n.kind == provided:
		if first.Truthy() {
			return m.scalar(n.args[1], x)
		}
	case !first.Truthy():
		return m.scalar(n.args[len(n.args)-1], x)
	case n.kind == choice:
		return m.scalar(n.args[1], x)
	}
	return first
}

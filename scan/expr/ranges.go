package expr

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// AppendRange appends to terms the range that a column lies in just where n is true. It
// reports false if n is anything but such a test.
func (m *Machine) AppendRange(terms []shard.Condition, n *Node, defs []shard.ColumnDef) ([]shard.Condition, bool) {
	if n.kind == truth && n.test == nil {
		n = n.args[0]
	}
	if n.test == nil || n.test.operand.kind != column || n.test.relation == among {
		return terms, false
	}
	constant, ok := m.Constant(n.test.constant)
	if !ok {
		return terms, false
	}
	column := m.columns[n.test.operand.index]
	c, nilPasses, ok := n.test.condition(m.thread, defs[column].Type, constant)
	if c.Column = column; !ok || nilPasses || c.Op != shard.InRange {
		return terms, false
	}
	return append(terms, c), true
}

// EqualsInput returns the input that a conjunct, for which AppendRange succeeds, asks its column to equal.
func (n *Node) EqualsInput() (index int, ok bool) {
	if n.kind == truth && n.test == nil {
		n = n.args[0]
	}
	t := n.test
	return t.constant.index, t.constant.kind == input && (t.relation == equal || t.relation == ordered && t.order == lisp.Same)
}

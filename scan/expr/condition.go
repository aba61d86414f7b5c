package expr

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// AppendConditions appends to terms conditions on the table's columns that hold
// wherever n is true. It also reports whether n is safe: it is quick and raises no
// error, so that it may be evaluated ahead of its place.
func (m *Machine) AppendConditions(terms []shard.Condition, n *Node, defs []shard.ColumnDef) (_ []shard.Condition, safe bool) {
	x := extractor{m, defs}
	c, safe := x.extract(n, true)
	return appendTerm(terms, shard.And, c), safe
}

type extractor struct {
	*Machine
	defs []shard.ColumnDef
}

// extract returns a condition that holds wherever the truth of n is as wanted.
func (x extractor) extract(n *Node, wanted bool) (c shard.Condition, safe bool) {
	if value, ok := x.Constant(n); ok {
		if value.Truthy() != wanted {
			return never, true
		}
		return c, true
	}
	switch last := len(n.args) - 1; {
	case n.test != nil:
		return x.fromTest(n.test, wanted)
	case n.kind == column:
		return x.fromColumn(n, wanted), true
	case n.kind == truth:
		return x.extract(n.args[0], wanted)
	case n.name == "not":
		return x.extract(n.args[1], !wanted)
	case n.name == "nil?" && n.args[1].kind == column:
		return nilCondition(x.columns[n.args[1].index], wanted), true
	case n.kind == let:
		c, _ = x.extract(n.args[last], wanted)
		return c, false
	case n.kind == both, n.kind == provided, n.kind == either:
		a, safeA := x.extract(n.args[0], wanted)
		b, safeB := x.extract(n.args[1], wanted)
		if (n.kind != either) == wanted {
			return combine(shard.And, a, b), safeA && safeB
		}
		return combine(shard.Or, a, b), safeA && safeB
	case n.kind == choice:
		a, safeA := x.branch(n.args[0], true, n.args[1], wanted)
		b, safeB := x.branch(n.args[0], false, n.args[2], wanted)
		return combine(shard.Or, a, b), safeA && safeB
	}
	return c, false
}

// branch returns the condition for taking one branch of a conditional and getting the wanted truth there.
func (x extractor) branch(test *Node, taken bool, result *Node, wanted bool) (shard.Condition, bool) {
	c, safe := x.extract(result, wanted)
	// Looking at a conditional within a test twice at each level would take exponential time.
	if isNever(c) || !taken && test.args[0].kind == choice {
		return c, safe
	}
	guard, safeGuard := x.extract(test, taken)
	return combine(shard.And, guard, c), safe && safeGuard
}

func nilCondition(column int, isNil bool) shard.Condition {
	if isNil {
		return shard.Condition{Op: shard.IsNil, Column: column}
	}
	return shard.Condition{Op: shard.NotNil, Column: column}
}

func (x extractor) fromColumn(n *Node, wanted bool) shard.Condition {
	column := x.columns[n.index]
	switch typ := x.defs[column].Type; {
	case typ == shard.Bool && wanted:
		return shard.Equal(column, shard.Cell{Type: typ, Int: 1})
	case typ == shard.Bool:
		return combine(shard.Or, shard.Equal(column, shard.Cell{Type: typ}), nilCondition(column, true))
	case typ == shard.Any && !wanted:
		return shard.Condition{}
	}
	return nilCondition(column, !wanted)
}

func (x extractor) fromTest(t *test, wanted bool) (shard.Condition, bool) {
	var constant lisp.Value
	ok := t.operand.kind == column
	if ok {
		constant, ok = x.Constant(t.constant)
	}
	if !ok {
		return shard.Condition{}, false
	}
	column := x.columns[t.operand.index]
	typ := x.defs[column].Type
	c, nilPasses, ok := t.condition(x.thread, typ, constant)
	c.Column = column
	// A NaN fails every range and its opposite too, and no condition asks for it.
	if !ok || !wanted && (c.Op != shard.InRange || typ == shard.Float) {
		return shard.Condition{}, ok
	}
	if !wanted {
		c = outside(c)
	}
	if nilPasses == wanted {
		c = combine(shard.Or, c, nilCondition(column, true))
	}
	return c, true
}

// outside returns the values below and above a range.
func outside(c shard.Condition) shard.Condition {
	result := never
	if !c.Low.IsNil() {
		result = shard.Condition{Op: shard.InRange, Column: c.Column, High: c.Low, HighOpen: !c.LowOpen}
	}
	if !c.High.IsNil() {
		result = combine(shard.Or, result, shard.Condition{Op: shard.InRange, Column: c.Column, Low: c.High, LowOpen: !c.HighOpen})
	}
	return result
}

func isNever(c shard.Condition) bool { return c.Op == shard.Or && len(c.Terms) == 0 }

// combine joins two conditions with And or Or, as flatly as it can.
func combine(op shard.Op, a, b shard.Condition) shard.Condition {
	for range 2 {
		if a.Op == shard.Always || isNever(a) {
			if (a.Op == shard.Always) == (op == shard.And) {
				return b
			}
			return a
		}
		a, b = b, a
	}
	return shard.Condition{Op: op, Terms: appendTerm(appendTerm(nil, op, a), op, b)}
}

func appendTerm(terms []shard.Condition, op shard.Op, c shard.Condition) []shard.Condition {
	switch c.Op {
	case op:
		return append(terms, c.Terms...)
	case shard.Always:
		return terms
	}
	return append(terms, c)
}

package expr

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

func (m *Machine) evalCall(n *Node, r *register, live *Mask) *Vec {
	operands := m.operands(n.args, r, live)
	varying := slices.IndexFunc(n.args, varies)
	switch {
	case n.kernel != nil && n.kernel(r, live, operands[1:]):
	case n.cost == simple && m.evalDistinct(n, r, live):
	case varying > 0 && operands[varying].column == nil && r.callForEachValue(varying, operands[varying], live):
	default:
		m.interpret(n, r, live, operands[0], operands[1:])
	}
	return &r.Vec
}

// varies reports whether rows may get different values, or objects, from n.
func varies(n *Node) bool { return !n.IsConstant() || n.fresh }

// callAt makes r's call for one place, through the interpreter.
func (r *register) callAt(i int) lisp.Value { return r.callWith(i, -1, lisp.Nil) }

// callWith is callAt with x in the place of one of the operands.
func (r *register) callWith(i, replaced int, x lisp.Value) lisp.Value {
	row := sized(&r.machine.row, len(r.operands))
	for j, operand := range r.operands {
		if row[j] = x; j != replaced {
			row[j] = operand.At(i)
		}
	}
	return r.machine.thread.Call(row[0], row[1:]...)
}

// interpret calls proc for each place in live.
func (m *Machine) interpret(n *Node, r *register, live *Mask, proc *Vec, args []*Vec) {
	t, out, count := m.thread, sized(&r.valueRoom, proc.n), live.Count()
	m.Interpreted += count
	if m.Uncovered = n.name; n.name == "" {
		m.Uncovered = "a procedure that cannot be inlined"
	}
	m.inBatch.Start(t)
	switch dense := proc.constant && count > proc.n/4; {
	case dense && m.callDirectly(proc.value.Builtin(), live, args, out):
	case dense && len(args) == 1:
		a := args[0].Values()
		m.fill(out, live, func(i int) lisp.Value { return t.Call1(proc.value, a[i]) })
	case dense && len(args) == 2:
		a, b := args[0].Values(), args[1].Values()
		m.fill(out, live, func(i int) lisp.Value { return t.Call2(proc.value, a[i], b[i]) })
	default:
		m.fill(out, live, r.callAt)
	}
	r.SetValues(out, live)
}

func (m *Machine) fill(out []lisp.Value, live *Mask, result func(i int) lisp.Value) {
	for i := range live.All() {
		out[i] = result(i)
		m.inBatch.Add(m.thread, out[i])
	}
}

// callDirectly is the short way into a pure builtin. If that fails it reports false, so
// that a proper call can raise the error with its name and place.
func (m *Machine) callDirectly(b *lisp.Builtin, live *Mask, args []*Vec, out []lisp.Value) bool {
	if b == nil || b.Effects&^anyCalls != 0 || callsBack(b, len(args)) || len(args) == 0 || !b.Accepts(len(args)) {
		return false
	}
	t, columns, row := m.thread, make([][]lisp.Value, len(args)), make([]lisp.Value, len(args))
	for j, arg := range args {
		columns[j] = arg.Values()
	}
	first, last, ofHost := columns[0], columns[len(args)-1], !b.IsStandard()
	return t.Try(func() {
		for i := range live.All() {
			switch {
			case len(args) == 1 && b.Fn1 != nil:
				out[i] = b.Fn1(t, first[i])
			case len(args) == 2 && b.Fn2 != nil:
				out[i] = b.Fn2(t, first[i], last[i])
			case len(args) == 3 && b.Fn3 != nil:
				out[i] = b.Fn3(t, first[i], columns[1][i], last[i])
			default:
				for j := range row {
					row[j] = columns[j][i]
				}
				out[i] = b.Fn(t, row)
			}
			if m.inBatch.Add(t, out[i]); ofHost {
				t.Poll() // It may take any time.
			}
		}
	}) == nil
}

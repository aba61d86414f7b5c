package expr

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/shard"
)

// A Machine evaluates the nodes of a Program. It belongs to one goroutine, and
// raises errors as builtins do.
type Machine struct {
	// Write carries out the calls of Builder.Writer, for the places in live. It
	// returns those for which the result is true.
	Write func(batch *Batch, live *Mask, args []*Vec) *Mask
	// Supply, if it is set, gives the values of the program's columns in place of the batch's shard.
	Supply func(column int) *Vec
	// Interpreted counts the calls that went through the interpreter row by row,
	// and Uncovered names the last procedure called that way.
	Interpreted int
	Uncovered   string

	program   *Program
	thread    *lisp.Thread
	inputs    []lisp.Value
	columns   []int
	registers []*register // by node, made on first use

	batch        Batch
	lap          *lap // if it runs a loop
	serial       int  // of the batch
	run          int  // counts the uses of this machine, which outlives them in a pool
	stack, row   []lisp.Value
	computations int // counts the calls of compute

	inBatch, inCaches lisp.Hoard // the results of interpreted calls
}

// A register is the state of one node.
type register struct {
	Vec
	machine     *Machine
	node        *Node
	bound       *Vec       // what a let computed
	scalar      lisp.Value // the same in scalar evaluation, or the value of a constant
	computation int        // the one that has bound scalar
	operands    []*Vec
	masks       [2]Mask
	serial      int // the batch that a column has loaded

	matcherRoom *matcher
	spare       *Vec
	wordRoom    []uint64
	automaton   *automaton
	lap         *lap

	run                 int // the run for which the fields below hold
	computed            bool
	declined            bool // the values of a loop did not suit its kernels
	byColumn, byOperand *distinctCache
	matcher             *matcher
}

// Machine returns a machine for t, the values of the inputs and the table's
// column for each of the program's. Close it after use.
func (p *Program) Machine(t *lisp.Thread, inputs []lisp.Value, columns []int) *Machine {
	m, _ := p.machines.Get().(*Machine)
	if m == nil {
		m = &Machine{program: p, registers: make([]*register, p.nodes)}
	}
	m.thread, m.inputs, m.columns = t, inputs, columns
	m.run++
	return m
}

// Close lets a later run use the machine's memory.
func (m *Machine) Close() {
	m.inBatch.Release(m.thread)
	m.inCaches.Release(m.thread)
	m.Write, m.Supply, m.Interpreted, m.Uncovered = nil, nil, 0, ""
	m.thread, m.inputs, m.batch, m.stack = nil, nil, Batch{}, m.stack[:0]
	m.program.machines.Put(m)
}

func (m *Machine) register(n *Node) *register {
	r := m.registers[n.id]
	if r == nil {
		r = &register{machine: m, node: n}
		m.registers[n.id] = r
	}
	if r.run != m.run {
		r.run, r.computed, r.declined, r.matcher = m.run, false, false, nil
		r.byColumn.forget()
		r.byOperand.forget()
	}
	return r
}

func (r *register) spareVec() *Vec {
	if r.spare == nil {
		r.spare = new(Vec)
	}
	return r.spare
}

// Load moves on to a batch, and computes the program's steps for the places in live.
func (m *Machine) Load(batch Batch, live *Mask) {
	m.batch = batch
	m.serial++
	m.inBatch.Release(m.thread)
	m.bind(m.program.steps, live)
}

func (m *Machine) bind(nodes []*Node, live *Mask) {
	for _, n := range nodes {
		m.register(n).bound = m.Eval(n, live)
	}
}

// Eval returns the values of n in the places of live, of which there must be some.
func (m *Machine) Eval(n *Node, live *Mask) *Vec {
	r := m.register(n)
	switch {
	case n.kind == column:
		return m.loadColumn(n, r)
	case n.IsConstant():
		if x := m.constant(n); !n.fresh || effects.IsAtom(x) {
			return r.SetConstant(x, m.batch.Len())
		}
	case n.cost > simple && m.evalDistinct(n, r, live):
		return &r.Vec
	}
	if n.test != nil && m.evalTest(n, r, live) {
		return &r.Vec
	}
	switch n.kind {
	case ref:
		return m.register(n.target).bound
	case let:
		last := len(n.args) - 1
		m.bind(n.args[:last], live)
		return m.Eval(n.args[last], live)
	case truth:
		v := m.Eval(n.args[0], live)
		if v.Type == shard.Bool && v.Nils == nil {
			return v
		}
		return r.SetBools(v.n, v.Truth(), nil)
	case both:
		a, b := m.Eval(n.args[0], live), m.Eval(n.args[1], live)
		return r.SetBools(a.n, r.masks[0].And(a.Truth(), b.Truth()), r.nilRoom.union(a.Nils, b.Nils))
	case choice, either, provided:
		return m.evalChoice(n, r, live)
	case jump:
		m.lap.jump(live, m.operands(n.args, r, live))
		return r.SetConstant(lisp.Nil, m.batch.Len())
	case write:
		return r.SetBools(m.batch.Len(), m.Write(&m.batch, live, m.operands(n.args, r, live)), nil)
	}
	return m.evalCall(n, r, live)
}

func (m *Machine) evalChoice(n *Node, r *register, live *Mask) *Vec {
	a := m.Eval(n.args[0], live)
	yes, no := r.masks[0].And(live, a.Truth()), r.masks[1].Without(live, a.Truth())
	if n.kind == provided { // It is an either with the sides changed.
		yes, no = no, yes
	}
	otherwise := n.args[len(n.args)-1]
	if !yes.Any() {
		return m.Eval(otherwise, live)
	}
	if n.kind == choice {
		a = m.Eval(n.args[1], yes)
	}
	if !no.Any() {
		return a
	}
	return r.blend(live, yes, a, m.Eval(otherwise, no))
}

func (m *Machine) operands(nodes []*Node, r *register, live *Mask) []*Vec {
	r.operands = r.operands[:0]
	for _, n := range nodes {
		r.operands = append(r.operands, m.Eval(n, live))
	}
	return r.operands
}

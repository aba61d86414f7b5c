package lisp

import (
	"slices"
	"sync"
	"unsafe"
)

// A compiler turns one Lambda into instructions. Variables and temporaries get
// registers in stack order.
type compiler struct {
	assembler
	t     *Thread
	proto *proto
	vars  map[*Var]int32 // the registers of variables; the rest are in the closure
	loops map[*Var]*loop
	self  *loop // the procedure itself, for tail calls to it

	// The latest link, since the cell of one name is asked for several times in a row.
	linked *Global
	cell   *cell
}

// A target says what becomes of an expression's value.
type target struct {
	kind    targetKind
	reg     int32
	yes, no jumpLabel
}

type targetKind uint8

const (
	toNowhere  targetKind = iota // it is dropped
	toTemp                       // it goes to reg, which holds nothing until then
	toVariable                   // it goes to reg, which the expression may read
	toBranch                     // control goes to yes or no
	toCaller                     // it is returned
)

var returned = target{kind: toCaller}

// compilers saves short procedures the growing of a compiler's buffers.
var compilers = sync.Pool{New: func() any { return &compiler{vars: map[*Var]int32{}} }}

const maxReusedCode = 256

// compile returns the header of fresh code for p.
func (t *Thread) compile(p *proto) *instr {
	lambda := p.lambda
	c := compilers.Get().(*compiler)
	*c = compiler{t: t, proto: p, vars: c.vars, code: append(c.code, instr{}), labels: c.labels}
	c.free, c.size, c.pos = firstArg, firstArg, &lambda.Pos
	params, key := lambda.Params, uint64(len(lambda.Params))
	if lambda.Rest != nil {
		params, key = append(slices.Clip(params), lambda.Rest), anyArgs
	}
	if p.owner != nil {
		key += t.key
	}
	c.self = c.newLoop(params)
	c.startLoop(c.self)
	if lambda.topLevel && !lambda.leaves { // Its frame must stay, to give errors a position.
		c.deliver(c.operand(lambda.Body), returned)
	} else {
		c.expr(lambda.Body, returned)
	}
	c.code[0] = instr{a: int32(len(params)), live: c.size, k: Value{unsafe.Pointer(p), key}}
	header := c.assemble()
	if len(c.code) <= maxReusedCode {
		clear(c.vars)
		*c = compiler{vars: c.vars, code: c.code[:0], labels: c.labels[:0]}
		compilers.Put(c)
	}
	return header
}

// expr compiles n. It leaves the same registers in use as it found.
func (c *compiler) expr(n Node, to target) {
	free, pos := c.free, c.pos
	if at := n.at(); at.IsValid() {
		c.pos = at
	}
	if v, ok := c.constant(n); ok {
		c.deliverConst(v, to)
	} else {
		c.compound(n, to)
	}
	c.free, c.pos = free, pos
}

func (c *compiler) compound(n Node, to target) {
	switch n := n.(type) {
	case *LocalRef:
		c.localRef(n.Var, to)
	case *GlobalRef:
		in := c.globalOp(n.Global, opGlobal, opLibraryVar)
		if c.isLate(n.Global) {
			in.op, in.k.ptr = opLateGlobal, unsafe.Pointer(&lateGlobal{Global: n.Global})
		}
		c.produce(in, to)
	case *SetLocal:
		c.setLocal(n.Var, n.Value)
		c.deliverConst(Unspecified, to)
	case *SetGlobal:
		op := opSetGlobal
		if n.Define {
			op = opDefine
		}
		in := c.globalOp(n.Global, op, opSetLibraryVar)
		in.b = c.operand(n.Value)
		c.emit(in)
		c.deliverConst(Unspecified, to)
	case *If:
		yes, no, end := c.newLabel(), c.newLabel(), c.newLabel()
		c.expr(n.Test, target{kind: toBranch, yes: yes, no: no})
		c.place(yes)
		c.expr(n.Then, to)
		c.jump(end)
		c.place(no)
		c.expr(n.Else, to)
		c.place(end)
	case *And:
		c.and(n, to)
	case *Or:
		c.or(n, to)
	case *Lambda:
		c.closure(n, to)
	case *Seq:
		last := len(n.Body) - 1
		for _, effect := range n.Body[:last] {
			c.expr(effect, target{})
		}
		c.expr(n.Body[last], to)
	case *Let:
		for i, x := range n.Vars {
			c.bind(x, c.temp(n.Inits[i]))
			c.boxIfShared(x)
		}
		c.expr(n.Body, to)
	case *Letrec:
		c.letrec(n, to)
	case *Call:
		c.call(n, to)
	}
}

// constant returns the value of n if it is known now.
func (c *compiler) constant(n Node) (Value, bool) {
	switch n := n.(type) {
	case *Const:
		return n.Value, true
	case *LocalRef:
		if k, ok := n.Var.init.(*Const); ok && !n.Var.Assigned && !n.Var.early {
			return k.Value, true
		}
	case *GlobalRef:
		if cell := c.link(n.Global); cell.constant && !c.isLate(n.Global) {
			return cell.value, true
		}
	}
	return Nil, false
}

func (c *compiler) link(g *Global) *cell {
	if g != c.linked {
		c.linked, c.cell = g, c.t.link(g)
	}
	return c.cell
}

// isLate reports whether g may come to mean another cell while the code runs.
func (c *compiler) isLate(g *Global) bool {
	return c.proto.lambda.evaluates && g.top.ns == nil && c.link(g).owner != &c.t.in.top
}

func (c *compiler) globalOp(g *Global, op, libraryOp opcode) instr {
	cell := c.link(g)
	if cell.library != nil {
		op = libraryOp
	}
	return instr{op: op, k: Value{ptr: unsafe.Pointer(cell)}}
}

// temp computes n into a new register.
func (c *compiler) temp(n Node) int32 {
	reg := c.newReg()
	c.expr(n, target{kind: toTemp, reg: reg})
	return reg
}

// operand returns a register that holds n: a variable's own, or a new one.
func (c *compiler) operand(n Node) int32 {
	if ref, ok := n.(*LocalRef); ok && !ref.Var.boxed() {
		if reg, ok := c.vars[ref.Var]; ok {
			return reg
		}
	}
	return c.temp(n)
}

// operandBefore is operand for a value that must outlast evaluating later.
func (c *compiler) operandBefore(n Node, later []Node) int32 {
	if ref, ok := n.(*LocalRef); ok && ref.Var.Assigned && mayAssign(later, ref.Var) {
		return c.temp(n)
	}
	return c.operand(n)
}

// produce emits in, an instruction with its result in a, for the target.
func (c *compiler) produce(in instr, to target) {
	if in.a = to.reg; to.kind != toTemp && to.kind != toVariable {
		in.a = c.newReg()
		c.free = in.a // It is not in use until the instruction is over.
	}
	c.emit(in)
	c.deliver(in.a, to)
}

// deliver sends the value in reg to the target.
func (c *compiler) deliver(reg int32, to target) {
	switch to.kind {
	case toTemp, toVariable:
		c.move(to.reg, reg)
	case toBranch:
		c.branch(instr{op: opIfTrue, a: reg}, to.yes, to.no)
	case toCaller:
		c.emitLast(instr{op: opReturn, a: reg})
	}
}

func (c *compiler) deliverConst(v Value, to target) {
	switch {
	case to.kind == toNowhere:
	case to.kind == toCaller:
		c.emitLast(instr{op: opReturnConst, k: v})
	case to.kind != toBranch:
		c.emit(instr{op: opConst, a: to.reg, k: v})
	case v.Truthy():
		c.jump(to.yes)
	default:
		c.jump(to.no)
	}
}

func (c *compiler) and(n *And, to target) {
	if to.kind == toBranch || to.kind == toNowhere || c.isNeverNil(n.First) {
		c.compound(&If{n.At, n.First, n.Then, &Const{n.At, False}}, to)
		return
	}
	free, failed, passed, end := c.free, c.newLabel(), c.newLabel(), c.newLabel()
	reg := c.operand(n.First)
	c.branch(instr{op: opIfTrue, a: reg}, passed, failed)
	c.place(failed)
	c.deliver(reg, to)
	c.jump(end)
	c.free = free
	c.place(passed)
	c.expr(n.Then, to)
	c.place(end)
}

// isNeverNil reports whether n is a test that is known to give #t or #f, so that
// branching on it says all about its value.
func (c *compiler) isNeverNil(n Node) bool {
	call, ok := n.(*Call)
	if !ok {
		return false
	}
	switch name := c.standardName(call.Proc); name {
	case "not", "null?", "pair?", "eq?", "eqv?", "equal?":
		return true
	default:
		return kindsOf(name) != 0
	}
}

func (c *compiler) or(n *Or, to target) {
	otherwise, end := c.newLabel(), c.newLabel()
	switch to.kind {
	case toBranch:
		c.expr(n.First, target{kind: toBranch, yes: to.yes, no: otherwise})
	case toNowhere:
		c.expr(n.First, target{kind: toBranch, yes: end, no: otherwise})
	default:
		free, found := c.free, c.newLabel()
		reg := c.operand(n.First)
		c.branch(instr{op: opIfTrue, a: reg}, found, otherwise)
		c.place(found)
		c.deliver(reg, to)
		c.jump(end)
		c.free = free
	}
	c.place(otherwise)
	c.expr(n.Else, to)
	c.place(end)
}

package lisp

import (
	"slices"
	"unsafe"
)

func (c *compiler) bind(x *Var, reg int32) { c.vars[x] = reg }

func (c *compiler) boxIfShared(x *Var) {
	if x.boxed() {
		c.emit(instr{op: opBox, a: c.vars[x]})
	}
}

// slot returns the offset of x in the running closure.
func (c *compiler) slot(x *Var) int32 {
	i := slices.Index(c.proto.lambda.Free, x)
	if i < 0 {
		Fail("the variable %s is not available here", x.Name)
	}
	return int32(1+i) * ValueSize
}

// isSelf reports whether x always holds the running closure.
func (c *compiler) isSelf(x *Var) bool { return x.init == Node(c.proto.lambda) && !x.Assigned }

func (c *compiler) localRef(x *Var, to target) {
	name := Value{ptr: unsafe.Pointer(x)}
	switch reg, inFrame := c.vars[x]; {
	case inFrame && x.boxed():
		c.produce(instr{op: opUnbox, b: reg, k: name}, to)
	case inFrame:
		c.deliver(reg, to)
	case x.boxed():
		c.produce(instr{op: opFreeUnbox, b: c.slot(x), k: name}, to)
	default:
		c.produce(instr{op: opFree, b: c.slot(x)}, to)
	}
}

// storage returns a register that holds x, or its box if it has one.
func (c *compiler) storage(x *Var) int32 {
	reg, inFrame := c.vars[x]
	if !inFrame {
		reg = c.newReg()
		c.emit(instr{op: opFree, a: reg, b: c.slot(x)})
	}
	return reg
}

func (c *compiler) setLocal(x *Var, value Node) {
	free := c.free
	if x.boxed() {
		reg := c.operand(value)
		c.emit(instr{op: opSetBox, a: c.storage(x), b: reg})
	} else {
		c.expr(value, target{kind: toVariable, reg: c.storage(x)})
	}
	c.free = free
}

func (c *compiler) closure(n *Lambda, to target) {
	p := newProto(n, c.proto.owner)
	if len(n.Free) == 0 {
		c.deliverConst(p.newClosure(0), to)
		return
	}
	regs := make([]int32, len(n.Free))
	for i, x := range n.Free {
		regs[i] = c.storage(x)
	}
	reg := to.reg
	if to.kind != toTemp && to.kind != toVariable {
		reg = c.newReg()
	}
	c.emit(instr{op: opClosure, a: reg, b: int32(len(regs)), k: Value{ptr: unsafe.Pointer(p)}})
	for _, captured := range regs {
		c.emit(instr{op: opCapture, a: captured})
	}
	c.deliver(reg, to)
}

// letrec gives boxes only to the variables that are used before they have a
// value. Neighbouring procedures may capture each other without: they are made
// first and patched afterwards.
func (c *compiler) letrec(n *Letrec, to target) {
	count := len(n.Vars)
	if n.loops {
		count--
	}
	for _, x := range n.Vars[:count] {
		if c.bind(x, c.newReg()); x.boxed() {
			c.emit(instr{op: opConst, a: c.vars[x], k: unassigned()})
			c.boxIfShared(x)
		}
	}
	for start := 0; start < count; {
		end := min(n.groupEnd(start), count)
		for i := start; i < end; i++ {
			c.setLocal(n.Vars[i], n.Inits[i])
		}
		c.patch(n.Vars[start:end], n.Inits[start:end])
		start = end
	}
	if n.loops {
		c.loop(n.Vars[count], n.Inits[count].(*Lambda), n.Body, to)
	} else {
		c.expr(n.Body, to)
	}
}

func (c *compiler) patch(group []*Var, inits []Node) {
	for i, init := range inits {
		lambda, ok := init.(*Lambda)
		if !ok {
			continue
		}
		for slot, x := range lambda.Free {
			if free := c.free; !x.boxed() && slices.Contains(group[i:], x) {
				closure := c.operand(&LocalRef{Var: group[i]})
				c.emit(instr{op: opPatch, a: closure, b: c.vars[x], c: int32(1 + slot)})
				c.free = free
			}
		}
	}
}

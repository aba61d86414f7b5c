package lisp

import "unsafe"

func (c *compiler) call(n *Call, to target) {
	if ref, ok := n.Proc.(*LocalRef); ok {
		if l := c.loops[ref.Var]; l != nil {
			c.repeat(l, n.Args)
			return
		}
		if c.isSelf(ref.Var) && c.canRepeatSelf(n, to) {
			c.repeat(c.self, n.Args)
			return
		}
	}
	proc, known := c.constant(n.Proc)
	if b := proc.Builtin(); b != nil && b.Accepts(len(n.Args)) && !b.tailCalls && b.Effects&Unknown == 0 {
		if _, ofRecord := b.Data.(*recordOp); ofRecord {
			c.inlineRecordOp(&cell{value: proc}, n.Args, to)
		} else if !c.inline(b, n.Args, to) && !c.inlineWalk(b, n, to) {
			c.callBuiltin(b, n.Args, to)
		}
		return
	}
	in := instr{op: opCall, b: int32(len(n.Args))}
	if callee := c.calleeCell(n.Proc, proc, known); callee != nil {
		if c.inlineRecordOp(callee, n.Args, to) {
			return
		}
		in.op, in.k.ptr = opCallGlobal, unsafe.Pointer(callee)
		c.repeatIfSelf(callee, n, to)
	}
	c.callProcedure(in, n, to)
}

// calleeCell returns the cell from which a call can fetch the procedure itself.
func (c *compiler) calleeCell(n Node, value Value, known bool) *cell {
	if known {
		return &cell{value: value}
	}
	if ref, ok := n.(*GlobalRef); ok {
		if cell := c.link(ref.Global); cell.library == nil && !c.isLate(ref.Global) {
			return cell
		}
	}
	return nil
}

func (c *compiler) canRepeatSelf(n *Call, to target) bool {
	lambda := c.proto.lambda
	return to.kind == toCaller && lambda.Rest == nil && len(n.Args) == len(lambda.Params)
}

// repeatIfSelf makes a tail call into a jump for as long as the global that it
// names holds the running procedure.
func (c *compiler) repeatIfSelf(callee *cell, n *Call, to target) {
	if !c.canRepeatSelf(n, to) || callee.value.Lambda() != c.proto.lambda {
		return
	}
	free, self, other := c.free, c.newLabel(), c.newLabel()
	c.branch(instr{op: opIfSelf, k: Value{ptr: unsafe.Pointer(callee)}}, self, other)
	c.place(self)
	c.repeat(c.self, n.Args)
	c.place(other)
	c.free = free
}

func (c *compiler) callProcedure(in instr, n *Call, to target) {
	// A temporary on top of the frame can be the start of the callee's.
	if to.kind == toTemp && to.reg == c.free-ValueSize {
		in.a = to.reg
	} else {
		in.a = c.newReg()
	}
	if in.op == opCall {
		in.c = c.callee(n, in.a)
	}
	c.newReg() // the link
	for _, arg := range n.Args {
		c.temp(arg)
	}
	if to.kind == toCaller {
		in.op += opTailCall - opCall
	}
	c.emit(in)
	c.deliver(in.a, to)
}

// callee returns a register that holds the procedure of n, using spare if it
// needs one.
func (c *compiler) callee(n *Call, spare int32) int32 {
	if ref, ok := n.Proc.(*LocalRef); ok {
		if c.isSelf(ref.Var) {
			return 0
		}
		if reg, inFrame := c.vars[ref.Var]; inFrame && !ref.Var.Assigned && !ref.Var.boxed() {
			return reg
		}
	}
	c.expr(n.Proc, target{kind: toTemp, reg: spare})
	return spare
}

func (c *compiler) callBuiltin(b *Builtin, args []Node, to target) {
	switch n := len(args); {
	case n == 1 && b.Fn1 != nil, n == 2 && b.Fn2 != nil, n == 3 && b.Fn3 != nil:
		c.produce(c.withOperands(opBuiltin1+opcode(n-1), b, args), to)
	default:
		in := instr{op: opBuiltinN, b: c.free, c: int32(n), builtin: b}
		for _, arg := range args {
			c.temp(arg)
		}
		c.produce(in, to)
	}
}

// withOperands returns an instruction for a call of b, with up to three
// arguments in its b, c and d.
func (c *compiler) withOperands(op opcode, b *Builtin, args []Node) instr {
	var regs [3]int32
	for i, arg := range args {
		regs[i] = c.operandBefore(arg, args[i+1:])
	}
	return instr{op: op, argc: uint8(len(args)), b: regs[0], c: regs[1], d: regs[2], builtin: b}
}

// inlineRecordOp compiles a call of the record procedure that callee holds now.
// The instruction checks that it still does.
func (c *compiler) inlineRecordOp(callee *cell, args []Node, to target) bool {
	b := callee.value.Builtin()
	if b == nil || !b.Accepts(len(args)) {
		return false
	}
	op, ok := b.Data.(*recordOp)
	if ok {
		in := c.withOperands(op.opcode, nil, args)
		in.k.ptr, in.builtin = unsafe.Pointer(callee), &op.Builtin
		c.produce(in, to)
	}
	return ok
}

// standardName returns the name of the standard builtin that n is, or "".
func (c *compiler) standardName(n Node) string {
	v, _ := c.constant(n)
	if b := v.Builtin(); b != nil && b.standard {
		return b.Name
	}
	return ""
}

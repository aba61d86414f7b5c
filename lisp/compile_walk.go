package lisp

// Calls of for-each, map, filter, remove and fold on one list compile to a loop. That
// saves entering the machine from Go for each element, and lets a continuation escape
// without a panic. A lambda that is written in the call becomes the body of the loop.

// The registers of a walk, from its first. Those of opCollect follow them.
const (
	walkRest    = 0 * ValueSize
	walkElement = 1 * ValueSize
	walkCount   = 2 * ValueSize
	walkMark    = 3 * ValueSize // an earlier pair, at which a circular list arrives again
	walkFirst   = 4 * ValueSize
	walkLast    = 5 * ValueSize
	walkMade    = 6 * ValueSize // the pairs in the blocks so far
)

// inlineWalk compiles a call of b as a loop, and reports whether b is one of those.
func (c *compiler) inlineWalk(b *Builtin, n *Call, to target) bool {
	name, argc := b.Name, len(n.Args)
	collects := name == "map" || name == "filter" || name == "remove"
	walks := argc == 2 && (collects || name == "for-each") || argc == 3 && name == "fold"
	if !b.standard || !walks {
		return false
	}
	proc, operands := c.walkProcedure(n.Args[0], argc-1), make([]int32, 0, 2)
	for _, arg := range n.Args[1:] {
		operands = append(operands, c.temp(arg))
	}
	if ref, ok := proc.(*LocalRef); ok {
		c.expect(instr{op: opIfKind, a: c.vars[ref.Var], k: Value{bits: kindsOf("procedure?")}}, b, "a procedure", c.vars[ref.Var])
	}
	list, w := operands[argc-2], c.newReg()
	c.move(w+walkRest, list)
	c.newReg()
	c.emit(instr{op: opConst, a: c.newReg(), k: Int(0)})
	c.move(c.newReg(), list)
	if collects {
		c.emit(instr{op: opConst, a: c.newReg(), k: Empty})
		c.move(c.newReg(), w+walkFirst)
		c.move(c.newReg(), w+walkCount)
	}
	start, body, next, end := c.newLabel(), c.newLabel(), c.newLabel(), c.newLabel()
	c.branch(instr{op: opIfPair, a: list}, start, end)
	c.place(start)
	c.emit(instr{op: opCar, a: w + walkElement, b: list})
	c.place(body)
	switch free := c.free; name {
	case "for-each":
		c.apply(n, proc, target{}, w+walkElement)
	case "fold":
		c.apply(n, proc, target{kind: toVariable, reg: operands[0]}, w+walkElement, operands[0])
	case "map":
		result := c.newReg()
		c.apply(n, proc, target{kind: toTemp, reg: result}, w+walkElement)
		c.emit(instr{op: opCollect, a: w, b: result})
		c.free = free
	default:
		keep := c.newLabel()
		test := target{kind: toBranch, yes: keep, no: next}
		if name == "remove" {
			test.yes, test.no = next, keep
		}
		c.apply(n, proc, test, w+walkElement)
		c.place(keep)
		c.emit(instr{op: opCollect, a: w, b: w + walkElement})
	}
	c.place(next)
	c.branch(instr{op: opWalk, a: w, b: list, builtin: b}, body, end)
	c.place(end)
	c.expect(instr{op: opIfNull, a: w + walkRest}, b, "a list", list)
	switch {
	case collects:
		c.deliver(w+walkFirst, to)
	case name == "fold":
		c.deliver(operands[0], to)
	default:
		c.deliverConst(Unspecified, to)
	}
	return true
}

// walkProcedure returns n if it is a known procedure or a lambda of argc parameters.
// Otherwise it evaluates n, and returns a node for its register.
func (c *compiler) walkProcedure(n Node, argc int) Node {
	if v, _ := c.constant(n); v.IsProcedure() {
		return &Const{At{n.Position()}, v}
	}
	if l, ok := n.(*Lambda); ok && l.Rest == nil && len(l.Params) == argc {
		return l
	}
	return c.inRegister(c.temp(n))
}

// apply compiles a call of proc, from walkProcedure, with the values in regs.
func (c *compiler) apply(at *Call, proc Node, to target, regs ...int32) {
	free := c.free
	if lambda, ok := proc.(*Lambda); ok {
		for i, x := range lambda.Params {
			if c.bind(x, regs[i]); x.Assigned {
				c.bind(x, c.newReg())
				c.move(c.vars[x], regs[i])
				c.boxIfShared(x)
			}
		}
		c.expr(lambda.Body, to)
	} else {
		args := make([]Node, len(regs))
		for i, reg := range regs {
			args[i] = c.inRegister(reg)
		}
		c.expr(&Call{at.At, proc, args}, to)
	}
	c.free = free
}

// expect makes b fail for the value in reg unless the test holds.
func (c *compiler) expect(test instr, b *Builtin, wanted string, reg int32) {
	holds, fails := c.newLabel(), c.newLabel()
	c.branch(test, holds, fails)
	c.place(fails)
	c.emitLast(instr{op: opExpected, b: reg, k: String(wanted), builtin: b})
	c.place(holds)
}

// prepareWalk lets an opWalk that is out of fuel, or has come to its mark, try again.
func (t *Thread) prepareWalk(pc *instr, w frame, list Value) {
	t.Step(1)
	t.fuel++
	if mark := w.at(walkMark); w.at(walkRest).Cdr().ptr == mark.ptr {
		if pc.builtin.Name != "for-each" { // Its procedure may escape.
			panic(Expected("a list that is not circular", list))
		}
		*mark = unassigned()
	}
}

// collectInNewBlock is opCollect where the last pair has no room after it.
func (t *Thread) collectInNewBlock(w frame, v Value) {
	last := w.at(walkLast)
	pair := t.growList(int(w.at(walkMade).Int()))
	w.at(walkMade).bits += uint64(pair.blockLast() + 1)
	if *pair.Pair() = (Pair{v, Empty}); last.IsEmpty() {
		*w.at(walkFirst) = pair
	} else {
		last.Pair().Cdr = pair
	}
	*last = pair
}

package lisp

import "slices"

// A loop is a procedure whose calls are jumps: its parameters are registers of
// the running frame.
type loop struct {
	params []*Var
	regs   []int32
	head   jumpLabel
	start  int // where the code of the body starts; 0 until it does
}

func (c *compiler) newLoop(params []*Var) *loop {
	l := &loop{params: params, regs: make([]int32, len(params)), head: c.newLabel()}
	for i, x := range params {
		l.regs[i] = c.newReg()
		c.bind(x, l.regs[i])
	}
	return l
}

func (c *compiler) startLoop(l *loop) {
	c.place(l.head)
	l.start = len(c.code)
	for _, x := range l.params {
		c.boxIfShared(x)
	}
}

// loop compiles entry, in which name is bound to lambda. All calls to name are
// in tail position, in entry or in lambda itself.
func (c *compiler) loop(name *Var, lambda *Lambda, entry Node, to target) {
	// What the loop needs from the closure is fetched once.
	for _, x := range lambda.Free {
		if _, inFrame := c.vars[x]; !inFrame && slices.Contains(c.proto.lambda.Free, x) {
			c.bind(x, c.storage(x))
			defer delete(c.vars, x)
		}
	}
	l, end := c.newLoop(lambda.Params), c.newLabel()
	if c.loops == nil {
		c.loops = map[*Var]*loop{}
	}
	c.loops[name] = l
	c.expr(entry, to)
	c.jump(end)
	c.startLoop(l)
	c.expr(lambda.Body, to)
	c.place(end)
}

// repeat compiles a call to l. Each argument goes straight to its parameter's
// register unless a later argument still needs the old value. Steps such as
// (+ i 1) and (cdr rest) wait until the end, so that they never need a copy.
func (c *compiler) repeat(l *loop, args []Node) {
	var moves [][2]int32
	var steps []int
	for i, arg := range args {
		x := l.params[i]
		switch {
		case isRefTo(arg, x) && !x.Assigned:
		case c.isStep(arg, x):
			steps = append(steps, i)
		case mayUse(args[i+1:], x):
			moves = append(moves, [2]int32{l.regs[i], c.temp(arg)})
		default:
			c.expr(arg, target{kind: toVariable, reg: l.regs[i]})
		}
	}
	for _, m := range moves {
		c.move(m[0], m[1])
	}
	for _, i := range slices.Backward(steps) { // The counter is usually first.
		c.expr(args[i], target{kind: toVariable, reg: l.regs[i]})
	}
	if l.start == 0 {
		c.jump(l.head)
		return
	}
	c.fuseCount(l)
	c.emitLast(instr{op: opLoop, c: int32(l.head)})
}

func isRefTo(n Node, x *Var) bool {
	ref, ok := n.(*LocalRef)
	return ok && ref.Var == x
}

// isStep reports whether n is a cheap function of x alone.
func (c *compiler) isStep(n Node, x *Var) bool {
	call, ok := n.(*Call)
	if !ok || x.Assigned || len(call.Args) == 0 || !isRefTo(call.Args[0], x) {
		return false
	}
	switch name := c.standardName(call.Proc); len(call.Args) {
	case 1:
		return name == "cdr"
	case 2:
		_, ok := c.constant(call.Args[1])
		return ok && (name == "+" || name == "-")
	}
	return false
}

// fuseCount puts an opCount before the latest instruction if that adds an
// integer to the register which l starts by comparing.
func (c *compiler) fuseCount(l *loop) {
	step := *c.last()
	if step.op != opAddK && step.op != opSubK || step.a != step.b || !step.k.IsInt() {
		return
	}
	test := c.code[l.start]
	count := instr{op: opCount, a: step.a, c: test.c, d: test.d, float: step.float}
	if step.op == opSubK {
		count.float = -step.float
	}
	switch test.op {
	case opIfLess, opIfLessK:
		count.argc = less
	case opIfGreaterK:
		count.argc = greater
	case opIfEqual, opIfEqualK:
		count.argc = equal
	default:
		return
	}
	switch {
	case test.flags&constant != 0:
		if test.a != step.a {
			return
		}
		count.flags, count.k = constant, test.k
	case test.a == test.b:
		return
	case test.a == step.a:
		count.b = test.b
	case test.b == step.a:
		count.b, count.argc = test.a, mirror(count.argc)
	default:
		return
	}
	c.code = append(c.code[:len(c.code)-1], count, step)
}

// mirror returns the orderings of (y, x), given those of (x, y).
func mirror(orderings uint8) uint8 {
	return orderings&equal | orderings&less<<2 | orderings&greater>>2
}

package lisp

import "slices"

// A loop is a procedure whose calls are jumps: its parameters are registers of
// the running frame.
type loop struct {
	params []*Var
	regs   []int32
	head   jumpLabel
	start  int    // where the code of the body starts; 0 until it does
	counts []bool // which parameters surely hold a number; nil if none is known to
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
	c.loops[name], l.counts = l, c.counters(name, lambda, entry)
	c.expr(entry, to)
	c.jump(end)
	body := lambda.Body
	if call, ok := entry.(*Call); ok && isRefTo(call.Proc, name) {
		body = c.hoistLimit(l, body)
	}
	c.startLoop(l)
	c.expr(body, to)
	c.place(end)
}

// counters finds the parameters that start as a number and only ever take a step.
func (c *compiler) counters(name *Var, lambda *Lambda, entry Node) []bool {
	counts := slices.Repeat([]bool{true}, len(lambda.Params))
	for _, code := range []Node{entry, lambda.Body} {
		tailCalls(code, name, func(call *Call) {
			for i, arg := range call.Args {
				_, isNumber := c.number(arg)
				counts[i] = counts[i] && (isNumber || isRefTo(arg, lambda.Params[i]) || c.isCount(arg, lambda.Params[i]))
			}
		})
	}
	return counts
}

// hoistLimit computes the limit of a test such as (< i (vector-length v)) once,
// if l starts with one, and returns the body that uses it. The code so far must
// end by entering l.
func (c *compiler) hoistLimit(l *loop, body Node) Node {
	n, ok := body.(*If)
	if !ok {
		return body
	}
	test, ok := n.Test.(*Call)
	if !ok || len(test.Args) != 2 || orderings(c.standardName(test.Proc)) == 0 {
		return body
	}
	_, isVariable := test.Args[0].(*LocalRef)
	if _, isCall := test.Args[1].(*Call); !isVariable || !isCall || !c.isInvariant(test.Args[1], l) {
		return body
	}
	c.place(l.head)
	l.head = c.newLabel()
	limit := c.inRegister(c.temp(test.Args[1]))
	return &If{n.At, &Call{test.At, test.Proc, []Node{test.Args[0], limit}}, n.Then, n.Else}
}

func (c *compiler) isInvariant(n Node, l *loop) bool {
	switch n := n.(type) {
	case *Const:
		return true
	case *LocalRef:
		return !n.Var.Assigned && !slices.Contains(l.params, n.Var)
	case *Call:
		switch c.standardName(n.Proc) {
		case "+", "-", "*", "quotient", "vector-length", "string-length", "bytevector-length":
			return !slices.ContainsFunc(n.Args, func(arg Node) bool { return !c.isInvariant(arg, l) })
		}
	}
	return false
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
		case c.canWait(arg, x, args[i+1:]):
			// An error of the step must still come before what the later arguments do.
			if sure := l.counts != nil && l.counts[i]; !sure && slices.ContainsFunc(args[i+1:], func(n Node) bool { return !isPlain(n) }) {
				c.expr(arg, target{})
			}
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
	c.fuseStep(l)
	c.emitLast(instr{op: opLoop, c: int32(l.head)})
}

func isRefTo(n Node, x *Var) bool {
	ref, ok := n.(*LocalRef)
	return ok && ref.Var == x
}

// isPlain reports whether evaluating n can neither fail nor have an effect.
func isPlain(n Node) bool {
	ref, ok := n.(*LocalRef)
	_, isConst := n.(*Const)
	return isConst || ok && !ref.Var.early
}

// canWait reports whether n is a step of x alone that has the same value after
// later has been evaluated.
func (c *compiler) canWait(n Node, x *Var, later []Node) bool {
	return c.isCount(n, x) || c.stepOf(n, x) == "cdr" && !mayHave(later, c.hasEffects)
}

// isCount reports whether n adds a number to x, or subtracts one.
func (c *compiler) isCount(n Node, x *Var) bool {
	if name := c.stepOf(n, x); name != "+" && name != "-" || len(n.(*Call).Args) != 2 {
		return false
	}
	_, ok := c.number(n.(*Call).Args[1])
	return ok
}

// stepOf returns the name of the standard builtin that n calls with x first, or "".
func (c *compiler) stepOf(n Node, x *Var) string {
	call, ok := n.(*Call)
	if !ok || x.Assigned || len(call.Args) == 0 || !isRefTo(call.Args[0], x) {
		return ""
	}
	return c.standardName(call.Proc)
}

func (c *compiler) hasEffects(n Node) bool {
	call, ok := n.(*Call)
	if !ok {
		return false
	}
	proc, _ := c.constant(call.Proc)
	return proc.Builtin() == nil || proc.Builtin().Effects&^Fresh != 0
}

// fuseStep puts an opCount or opNext before the latest instruction, if that steps
// the register which l starts by testing.
func (c *compiler) fuseStep(l *loop) {
	step := *c.last()
	if step.op == opHeader || step.a != step.b {
		return
	}
	test := c.code[l.start]
	fused, ok := instr{op: opNext, a: step.a, c: test.c, d: test.d}, test.a == step.a
	switch {
	case step.op == opCdr && test.op == opIfNull:
		fused.c, fused.d = test.d, test.c
	case step.op == opCdr && test.op == opIfPair:
	case (step.op == opAddK || step.op == opSubK) && step.k.IsInt():
		fused, ok = count(step, test)
	default:
		return
	}
	if ok {
		c.code = append(c.code[:len(c.code)-1], fused, step)
	}
}

func count(step, test instr) (in instr, ok bool) {
	in = instr{op: opCount, a: step.a, b: test.b, c: test.c, d: test.d, flags: test.flags & constant, k: test.k, float: step.float}
	if step.op == opSubK {
		in.float = -step.float
	}
	switch test.op {
	case opIfLess, opIfLessK:
		in.argc = less
	case opIfGreaterK:
		in.argc = greater
	case opIfEqual, opIfEqualK:
		in.argc = equal
	default:
		return in, false
	}
	if test.a == step.a {
		return in, test.b != step.a // b is 0 beside a constant.
	}
	in.b, in.argc = test.a, mirror(in.argc)
	return in, test.b == step.a
}

// mirror returns the orderings of (y, x), given those of (x, y).
func mirror(orderings uint8) uint8 {
	return orderings&equal | orderings&less<<2 | orderings&greater>>2
}

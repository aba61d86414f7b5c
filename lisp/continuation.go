package lisp

import "unsafe"

// A continuation is a place that can be escaped to for as long as the call/cc or
// guard that made it is in progress.
type continuation struct {
	in      *Interp
	active  bool
	nesting int
	escaped bool
	proc    Value // what call/cc passed to its receiver
}

func (k *continuation) escapeWith(v Value) *Error {
	return &Error{escape: k, Message: "escape through a continuation with", Irritants: []Value{v}}
}

// enter runs f, which makes one call and may end by escaping to k.
func (t *Thread) enter(k *continuation, f func() Value) Value {
	outer, receiver := t.dynamic, t.receiver
	k.in, k.active, k.nesting = t.in, true, t.nesting
	v, e := t.catch(func() Value { t.receiver = k; return f() })
	k.active = false
	if e != nil {
		if e.escape != k {
			panic(e)
		}
		v, k.escaped = e.Irritants[0], true
	}
	t.dynamic, t.receiver = outer, receiver
	return v
}

// An escapeProcedure is a continuation that a script can call.
type escapeProcedure struct {
	Builtin // first, so that the procedure leads here
	continuation
}

func callWithContinuation(t *Thread, receiver Value) Value {
	receiver.AsProcedure()
	if t.isReceiversTailCall() {
		return t.tailCall(receiver, t.receiver.proc)
	}
	t.Alloc(int(unsafe.Sizeof(escapeProcedure{})))
	k := &escapeProcedure{Name: "continuation", Params: "value ...", Effects: Unknown, Fn: resume, maxArgs: variadic, tailCalls: true}
	k.proc = k.value()
	return t.enter(&k.continuation, func() Value { return t.Call1(receiver, k.proc) })
}

func resume(t *Thread, args []Value) Value {
	k := &(*escapeProcedure)(t.fp.at(0).ptr).continuation
	if k.in != t.in || !k.active {
		Fail("re-entering a continuation is not supported; it can only escape")
	}
	return t.escape(k, values(t, args))
}

// isNear reports whether no Go code stands between k and the running builtin.
func (t *Thread) isNear(k *continuation) bool {
	return t.receiver == k && k.nesting+1 == t.nesting && t.runningBuiltin().tailCalls
}

// escape is the result of a builtin that ends by giving v to k. Where k is near,
// that takes no panic.
func (t *Thread) escape(k *continuation, v Value) Value {
	if !t.isNear(k) {
		panic(k.escapeWith(v))
	}
	k.escaped = true
	t.tailCall(v)
	return leaveSignal
}

// isReceiversTailCall reports whether the running call/cc is the last act of
// another one's receiver. The two then have the same continuation, which lets
// a loop go through call/cc in constant space.
func (t *Thread) isReceiversTailCall() bool {
	link := *t.fp.at(linkReg)
	if t.receiver == nil || t.receiver.proc.IsNil() || t.receiver.nesting+1 != t.nesting || link.bits&linkFlags != 0 {
		return false
	}
	op, caller := (*instr)(link.ptr).op, t.fp.shift(-int32(link.bits))
	return (op == opTailCall || op == opTailCallGlobal) && caller.at(linkReg).bits&linkFromGo != 0
}

var (
	leaveSignal = immediate(kindSignal, 1)
	leaving     = [...]instr{{live: firstArg}, {op: opLeave, live: firstArg}} // the code that follows that signal
	returnPC    = instr{op: opReturn}
)

// leaveRun makes the innermost call from Go return v.
func (t *Thread) leaveRun(v Value) (*instr, frame) {
	fp := t.fp
	for link := fp.at(linkReg); link.bits&linkFromGo == 0; link = fp.at(linkReg) {
		if link.bits&linkNewSegment != 0 {
			_, fp = t.leaveSegment((*instr)(link.ptr), v)
		} else {
			fp = fp.shift(-int32(link.bits))
		}
	}
	*fp.at(0) = v
	return &returnPC, fp
}

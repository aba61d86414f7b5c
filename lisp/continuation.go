package lisp

// A continuation is a place that can be escaped to for as long as the call/cc or
// guard that made it is in progress.
type continuation struct {
	in      *Interp
	active  bool
	nesting int
	proc    Value // what call/cc passed to its receiver
}

func (k *continuation) escapeWith(v Value) *Error {
	return &Error{escape: k, Message: "escape through a continuation with", Irritants: []Value{v}}
}

// enter runs f, which may end by escaping to k.
func (t *Thread) enter(k *continuation, f func() Value) (v Value, escaped bool) {
	outer := t.dynamic
	k.in, k.active, k.nesting = t.in, true, t.nesting
	v, e := t.catch(f)
	k.active = false
	if e != nil {
		if e.escape != k {
			panic(e)
		}
		v, escaped = e.Irritants[0], true
	}
	t.dynamic = outer
	return v, escaped
}

func callWithContinuation(t *Thread, receiver Value) Value {
	receiver.AsProcedure()
	if t.isReceiversTailCall() {
		return t.tailCall(receiver, t.receiver.proc)
	}
	t.Alloc(builtinSize)
	k := new(continuation)
	k.proc = (&Builtin{Name: "continuation", Params: "value ...", Effects: Unknown, Fn: k.resume, maxArgs: variadic}).value()
	v, _ := t.enter(k, func() Value {
		outer := t.receiver
		t.receiver = k
		v := t.Call1(receiver, k.proc)
		t.receiver = outer
		return v
	})
	return v
}

// isReceiversTailCall reports whether the running call/cc is the last act of
// another one's receiver. The two then have the same continuation, which lets
// a loop go through call/cc in constant space.
func (t *Thread) isReceiversTailCall() bool {
	link := *t.fp.at(linkReg)
	if t.receiver == nil || t.receiver.nesting+1 != t.nesting || link.bits&linkFlags != 0 {
		return false
	}
	op, caller := (*instr)(link.ptr).op, t.fp.shift(-int32(link.bits))
	return (op == opTailCall || op == opTailCallGlobal) && caller.at(linkReg).bits&linkFromGo != 0
}

// returnPC returns what register 0 holds.
var returnPC = instr{op: opReturn}

// leaveRun makes the innermost call from Go return v. It is the escape to a
// call/cc that no builtin stands in the way of, which needs no panic.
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

func (k *continuation) resume(t *Thread, args []Value) Value {
	if k.in != t.in || !k.active {
		Fail("re-entering a continuation is not supported; it can only escape")
	}
	panic(k.escapeWith(values(t, args)))
}

package lisp

import "unsafe"

// maxArgs bounds the arguments of one call, through apply too.
const maxArgs = anyArgs - 1

// Call calls a procedure. It does not allocate or keep args.
func (t *Thread) Call(proc Value, args ...Value) Value {
	switch len(args) {
	case 1:
		return t.Call1(proc, args[0])
	case 2:
		return t.Call2(proc, args[0], args[1])
	}
	fp := t.push(proc, len(args))
	copy(fp.slice(firstArg, len(args)), args)
	return t.invoke(fp, len(args))
}

// Call1 is a faster Call with one argument.
func (t *Thread) Call1(proc, a Value) Value { return t.callShort(proc, 1, a, a) }

// Call2 is a faster Call with two arguments.
func (t *Thread) Call2(proc, a, b Value) Value { return t.callShort(proc, 2, a, b) }

// callShort makes a call with one or two arguments, the first and the last. It
// is what map, sort and scans spend their time in, so it has shortcuts for
// closures that are ready to run and for builtins that need no frame.
func (t *Thread) callShort(proc Value, argc int, first, last Value) (v Value) {
	pc, caller := t.pc, t.fp
	if proc.is(KindClosure) {
		fp, header := caller.end(pc), proc.header()
		if t.canEnter(header, uint64(argc), fp) && (t.nesting+1)%nestingPerGoroutine != 0 {
			*fp.at(0), *fp.at(linkReg) = proc, Value{unsafe.Pointer(pc), caller.distanceTo(fp) | linkFromGo}
			*fp.at(firstArg), *fp.at(int32(ValueSize + argc*ValueSize)) = first, last
			before, mark := t.allocated, t.mark
			t.fuel--
			t.nesting++
			v = t.run(header.next(), fp)
			t.returned(v, pc, caller, before, mark)
			return v
		}
	} else if b := proc.Builtin(); b != nil && b.frameless&uint8(argc) != 0 && t.fuel > 0 && t.frameless == nil {
		t.fuel--
		t.frameless = b
		if argc == 1 {
			v = b.Fn1(t, first)
		} else {
			v = b.Fn2(t, first, last)
		}
		t.frameless = nil
		return v
	}
	fp := t.push(proc, argc)
	*fp.at(firstArg), *fp.at(int32(ValueSize + argc*ValueSize)) = first, last
	return t.invoke(fp, argc)
}

// returned puts back what a call from Go changes. before and mark are from the
// meter when the call began.
func (t *Thread) returned(v Value, pc *instr, fp frame, before, mark int) {
	bytes := t.allocated - before
	if bytes >= keptResultBytes && t.collecting == t.nesting && v.isReference() {
		t.kept = append(t.kept, v)
	}
	t.nesting--
	t.pc, t.fp, t.mark = pc, fp, mark+bytes
}

// Apply is Call inside Try.
func (t *Thread) Apply(proc Value, args ...Value) (v Value, err error) {
	err = t.Try(func() { v = t.Call(proc, args...) })
	return v, err
}

// push starts a frame for a call from Go, with room for argc arguments.
func (t *Thread) push(proc Value, argc int) frame {
	fp := t.top()
	link := t.fp.distanceTo(fp) | linkFromGo
	if uintptr(fp.base)+uintptr(firstArg+argc*ValueSize) > t.limit && !t.fitsSegment(fp, frameBytes(argc)) {
		t.growStack(t.segment, frameBytes(argc))
		fp, link = t.segment.start(), linkFromGo|linkNewSegment
	}
	*fp.at(0), *fp.at(linkReg) = proc, Value{unsafe.Pointer(t.pc), link}
	return fp
}

func frameBytes(argc int) int32 {
	if argc > maxArgs {
		Fail("a call cannot have more than %d arguments", maxArgs)
	}
	return int32(firstArg + argc*ValueSize)
}

// invoke makes the call that push started, and takes its frame off again.
func (t *Thread) invoke(fp frame, argc int) (v Value) {
	pc, caller, before, mark := t.pc, t.fp, t.allocated, t.mark
	if t.nesting++; t.nesting%nestingPerGoroutine == 0 {
		v, fp = t.finishDeep(fp, argc)
	} else {
		v, fp = t.finish(fp, argc)
	}
	if fp.at(linkReg).bits&linkNewSegment != 0 {
		t.enterSegment(t.segment.prev)
	}
	t.returned(v, pc, caller, before, mark)
	return v
}

// finish makes any call from Go. It also returns where the frame ended up.
func (t *Thread) finish(fp frame, argc int) (Value, frame) {
	if proc := *fp.at(0); proc.is(KindClosure) && t.canEnter(proc.header(), uint64(argc), fp) {
		t.fuel--
		return t.run(proc.header().next(), fp), fp
	}
	header, fp := t.prepare(fp, argc)
	if header == nil {
		return *fp.at(0), fp
	}
	return t.run(header.next(), fp), fp
}

func (t *Thread) finishDeep(fp frame, argc int) (Value, frame) {
	v := t.onNewGoroutine(func() (v Value) {
		v, fp = t.finish(fp, argc)
		return v
	})
	return v, fp
}

// slowCall makes the call at pc, which could not go straight into a closure.
func (t *Thread) slowCall(pc *instr, fp frame, proc Value) (*instr, frame) {
	t.pc, t.fp = pc, fp
	callee := fp.shift(pc.a)
	*callee.at(0), *callee.at(linkReg) = proc, Value{unsafe.Pointer(pc), uint64(pc.a)}
	if proc.isUnassigned() {
		t.failUnbound(pc.cell())
	}
	header, moved := t.prepare(callee, int(pc.b))
	switch {
	case header == nil && moved != callee:
		return t.leaveSegment(pc, *moved.at(0))
	case header == nil:
		return pc.next(), fp
	case moved == callee && (pc.op == opTailCall || pc.op == opTailCallGlobal):
		*fp.at(0) = *callee.at(0)
		for reg := int32(firstArg); reg < firstArg+header.a*ValueSize; reg += ValueSize {
			*fp.at(reg) = *callee.at(reg)
		}
		return header.next(), fp
	}
	// A tail call that needed a new segment returns here, to the opReturn that
	// follows it. It happens once, since there is room from then on.
	return header.next(), moved
}

// prepare takes a frame that holds any procedure, a link and argc arguments.
// For a closure it returns the code, and the frame made ready for it. For a
// builtin it returns no code, and the frame with the result in register 0.
func (t *Thread) prepare(fp frame, argc int) (*instr, frame) {
	for {
		t.Step(1)
		proc := *fp.at(0)
		if proc.is(KindClosure) {
			return t.prepareClosure(fp, argc)
		}
		if !proc.is(KindBuiltin) {
			panic(&Error{Message: "not a procedure:", Irritants: []Value{proc}, anonymous: true})
		}
		v := t.callBuiltin((*Builtin)(proc.ptr), fp, argc)
		if v.ptr != unsafe.Pointer(&tags[kindSignal]) {
			*fp.at(0) = v
			return nil, fp
		}
		if v == leaveSignal {
			*fp.at(0), t.pending[0] = t.pending[0], Nil
			return &leaving[0], fp
		}
		argc = len(t.pending) - 1
		if bytes := frameBytes(argc); !t.fitsSegment(fp, bytes) {
			fp = t.relocate(fp, 0, bytes)
		}
		*fp.at(0), t.pending[0] = t.pending[0], Nil
		for i, args := 0, fp.slice(firstArg, argc); i < argc; i++ { // These are too few for copy and clear.
			args[i], t.pending[1+i] = t.pending[1+i], Nil
		}
	}
}

func (t *Thread) prepareClosure(fp frame, argc int) (*instr, frame) {
	header := t.currentHeader(*fp.at(0))
	lambda := header.proto().lambda
	fixed := len(lambda.Params)
	if argc < fixed || argc > fixed && lambda.Rest == nil {
		failArity(lambda, argc)
	}
	if !t.fitsSegment(fp, header.live) {
		fp = t.relocate(fp, argc, max(header.live, frameBytes(argc)))
	}
	if lambda.Rest != nil {
		t.allocInCall((argc - fixed) * PairSize)
		*fp.at(frameBytes(fixed)) = List(fp.slice(firstArg, argc)[fixed:]...)
	}
	return header, fp
}

// callBuiltin runs b in the frame fp, where the stack shows it.
func (t *Thread) callBuiltin(b *Builtin, fp frame, argc int) (v Value) {
	pc, caller, link := t.pc, t.fp, fp.at(linkReg)
	link.bits |= uint64(argc) << linkArgsShift
	t.pc, t.fp, t.mark = &builtinPC, fp, t.allocated
	switch {
	case argc == 1 && b.Fn1 != nil && b.Accepts(1):
		v = b.Fn1(t, *fp.at(firstArg))
	case argc == 2 && b.Fn2 != nil && b.Accepts(2):
		v = b.Fn2(t, *fp.at(firstArg), *fp.at(firstArg + ValueSize))
	default:
		v = b.call(t, fp.slice(firstArg, argc))
	}
	if b.Effects&Unknown != 0 { // It may have taken any time.
		if err := t.ctx.Err(); err != nil {
			Check(err)
		}
	}
	link.bits = uint64(uint32(link.bits))
	t.pc, t.fp = pc, caller
	return v
}

func (b *Builtin) call(t *Thread, args []Value) Value {
	switch {
	case !b.Accepts(len(args)):
		Fail("%s", arityMessage(int(b.minArgs), int(b.maxArgs), b.Params, len(args)))
	case len(args) == 3 && b.Fn3 != nil:
		return b.Fn3(t, args[0], args[1], args[2])
	}
	return b.Fn(t, args)
}

// tailCall is the result of a builtin that ends by calling proc. The builtin
// must have tailCalls set.
func (t *Thread) tailCall(proc Value, args ...Value) Value {
	t.pending = append(t.pending[:0], proc)
	for _, arg := range args { //nolint:staticcheck // These are too few for a bulk copy.
		t.pending = append(t.pending, arg)
	}
	return immediate(kindSignal, 0)
}

package lisp

import (
	"math"
	"unsafe"
)

// The helpers of run come first. All of them must stay small enough to inline.

// set stores the result of pc and returns the next instruction.
func (pc *instr) set(fp frame, v Value) *instr {
	*fp.at(pc.a) = v
	return pc.next()
}

func (pc *instr) branch(holds bool) *instr {
	if holds {
		return pc.jump(pc.c)
	}
	return pc.jump(pc.d)
}

// canEnter reports whether a call with argc arguments may go straight to the
// code after header, with its frame at fp.
func (t *Thread) canEnter(header *instr, argc uint64, fp frame) bool {
	return (header.k.bits == argc+t.key || header.k.bits == argc) && t.fits(fp, header.live) && t.fuel > 0
}

func addInts(x, y int64) (sum int64, ok bool) {
	sum = x + y
	return sum, (sum^x)&(sum^y) >= 0
}

func subInts(x, y int64) (difference int64, ok bool) {
	difference = x - y
	return difference, (x^y)&(x^difference) >= 0
}

// productFits may say no to a product near the limit that does fit.
func productFits(x, y int64) bool {
	return x == int64(int32(x)) && y == int64(int32(y)) || math.Abs(float64(x)*float64(y)) < 0x1p62
}

// intAndFloat converts operands of which one is an integer and the other a float.
func intAndFloat(x, y Value) (fx, fy float64, ok bool) {
	if x.IsInt() {
		return float64(x.Int()), y.Float(), y.IsFloat()
	}
	return x.Float(), float64(y.Int()), x.IsFloat() && y.IsInt()
}

func (op opcode) onFloats(x, y float64) float64 {
	switch op {
	case opAdd:
		return x + y
	case opSub:
		return x - y
	case opMul:
		return x * y
	}
	return x / y
}

func ordering(x, y int64) uint64 {
	switch {
	case x < y:
		return less
	case x > y:
		return greater
	}
	return equal
}

func (v Value) isOrderedFloat() bool { return v.IsFloat() && !math.IsNaN(v.Float()) }

func (v Value) isMutable(k Kind) bool { return v.is(k) && v.bits&flagConstant == 0 }

func (v Value) element(i uint64) *Value { return (*Value)(unsafe.Add(v.ptr, i*ValueSize)) }

func (v Value) byte(i uint64) *byte { return (*byte)(unsafe.Add(v.ptr, i)) }

// has reports whether i is an index into the sequence v.
func (v Value) has(i Value) bool { return i.IsInt() && i.bits < v.bits&lengthMask }

// slow executes the instructions that are rare or allocate, and the cases of
// the others that run leaves out.
func (t *Thread) slow(pc *instr, fp frame) (*instr, frame) {
	t.pc, t.fp, t.mark = pc, fp, t.allocated
	switch pc.op {
	case opGlobal, opSetGlobal:
		t.failUnbound(pc.cell())
	case opFreeUnbox, opUnbox:
		Fail("%s is used before it is defined", (*Var)(pc.k.ptr).Name)
	case opDefine:
		pc.cell().value = *fp.at(pc.b)
	case opLateGlobal:
		*fp.at(pc.a) = (*lateGlobal)(pc.k.ptr).value(t)
	case opLibraryVar:
		*fp.at(pc.a) = t.valueOf(pc.cell())
	case opSetLibraryVar:
		*t.libraryVar(pc.cell()) = *fp.at(pc.b)
	case opBox:
		t.Alloc(ValueSize)
		*fp.at(pc.a) = reference(kindBox, unsafe.Pointer(new(*fp.at(pc.a))), 0)
	case opClosure:
		return t.makeClosure(pc, fp), fp
	case opPatch:
		*fp.at(pc.a).element(uint64(pc.c)) = *fp.at(pc.b)
	case opLoop:
		t.Step(1)
		return pc.jump(pc.c), fp
	case opWalk:
		t.prepareWalk(pc, fp.shift(pc.a), *fp.at(pc.b))
		return pc, fp
	case opCollect:
		t.collectInNewBlock(fp.shift(pc.a), *fp.at(pc.b))
	case opExpected:
		panic(Expected(pc.k.Str(), *fp.at(pc.b)))
	case opLeave:
		return t.leaveRun(*fp.at(0))
	case opField, opSetField, opIsRecord:
		args := [2]Value{*fp.at(pc.b), *fp.at(pc.c)}
		*fp.at(pc.a) = t.Call(pc.cell().value, args[:pc.argc]...)
	default:
		return t.callInlined(pc, fp), fp
	}
	return pc.next(), fp
}

func (t *Thread) makeClosure(pc *instr, fp frame) *instr {
	t.Alloc(int(1+pc.b) * ValueSize)
	closure := pc.proto().newClosure(int(pc.b))
	capture := pc.next()
	for i := range uint64(pc.b) {
		*closure.element(1 + i) = *fp.at(capture.a)
		capture = capture.next()
	}
	*fp.at(pc.a) = closure
	return capture
}

// callInlined makes the call that pc stands for.
func (t *Thread) callInlined(pc *instr, fp frame) *instr {
	first, second := pc.b, pc.c
	if pc.flags&branches != 0 {
		first, second = pc.a, pc.b
	}
	x, y := *fp.at(first), pc.k
	if pc.flags&constant == 0 {
		y = *fp.at(second)
	}
	if pc.flags&swapped != 0 {
		x, y = y, x
	}
	var v Value
	switch b := pc.builtin; {
	case pc.argc == 1 && b.Fn1 != nil:
		v = b.Fn1(t, x)
	case pc.argc == 2 && b.Fn2 != nil:
		v = b.Fn2(t, x, y)
	default:
		args := [3]Value{x, y}
		if pc.argc == 3 {
			args[2] = *fp.at(pc.d)
		}
		v = t.Call(b.value(), args[:pc.argc]...)
	}
	if pc.flags&branches != 0 {
		return pc.branch(v.Truthy() != (pc.flags&negated != 0))
	}
	return pc.set(fp, v)
}

package lisp

import (
	"math"
	"unsafe"
)

// run executes instructions until a frame returns to Go.
//
// It is one function because it must be one loop. Each case handles the common
// operands and continues; all else falls out of the switch to Thread.slow. A
// case that calls out stores pc and fp in t and reloads them afterwards, which
// is what errors need and also keeps both in machine registers everywhere else.
func (t *Thread) run(pc *instr, fp frame) Value {
	for {
		var v Value
		switch pc.op {
		case opMove:
			*fp.at(pc.a) = *fp.at(pc.b)
			pc = pc.next()
			continue
		case opMove2:
			*fp.at(pc.a) = *fp.at(pc.b)
			*fp.at(pc.c) = *fp.at(pc.d)
			pc = pc.next()
			continue
		case opConst:
			pc = pc.set(fp, pc.k)
			continue
		case opGlobal:
			if x := pc.cell().value; !x.isUnassigned() {
				pc = pc.set(fp, x)
				continue
			}
		case opSetGlobal:
			if c := pc.cell(); !c.value.isUnassigned() {
				c.value = *fp.at(pc.b)
				pc = pc.next()
				continue
			}
		case opFree:
			pc = pc.set(fp, fp.captured(pc.b))
			continue
		case opFreeUnbox:
			if x := *fp.captured(pc.b).box(); !x.isUnassigned() {
				pc = pc.set(fp, x)
				continue
			}
		case opUnbox:
			if x := *fp.at(pc.b).box(); !x.isUnassigned() {
				pc = pc.set(fp, x)
				continue
			}
		case opSetBox:
			*fp.at(pc.a).box() = *fp.at(pc.b)
			pc = pc.next()
			continue

		case opCall:
			v = *fp.at(pc.c)
			goto call
		case opCallGlobal:
			v = pc.cell().value
			goto call
		case opTailCall:
			v = *fp.at(pc.c)
			goto tailCall
		case opTailCallGlobal:
			v = pc.cell().value
			goto tailCall
		case opReturn:
			v = *fp.at(pc.a)
			goto leave
		case opReturnConst:
			v = pc.k
			goto leave
		case opBuiltin1:
			t.pc, t.fp, t.mark = pc, fp, t.allocated
			v = pc.builtin.Fn1(t, *fp.at(pc.b))
			goto resume
		case opBuiltin2:
			t.pc, t.fp, t.mark = pc, fp, t.allocated
			v = pc.builtin.Fn2(t, *fp.at(pc.b), *fp.at(pc.c))
			goto resume
		case opBuiltin3:
			t.pc, t.fp, t.mark = pc, fp, t.allocated
			v = pc.builtin.Fn3(t, *fp.at(pc.b), *fp.at(pc.c), *fp.at(pc.d))
			goto resume
		case opBuiltinN:
			t.pc, t.fp, t.mark = pc, fp, t.allocated
			v = pc.builtin.Fn(t, fp.slice(pc.b, int(pc.c)))
			goto resume

		case opAdd:
			x, y := *fp.at(pc.b), *fp.at(pc.c)
			if x.IsInt() && y.IsInt() {
				if sum, ok := addInts(x.Int(), y.Int()); ok {
					pc = pc.set(fp, Int(sum))
					continue
				}
			} else if x.IsFloat() && y.IsFloat() {
				pc = pc.set(fp, Float(x.Float()+y.Float()))
				continue
			}
			goto mixed
		case opAddK:
			if x := *fp.at(pc.b); x.IsInt() && pc.k.IsInt() {
				if sum, ok := addInts(x.Int(), pc.k.Int()); ok {
					pc = pc.set(fp, Int(sum))
					continue
				}
			} else if x.IsFloat() {
				pc = pc.set(fp, Float(x.Float()+pc.float))
				continue
			}
		case opSub:
			x, y := *fp.at(pc.b), *fp.at(pc.c)
			if x.IsInt() && y.IsInt() {
				if difference, ok := subInts(x.Int(), y.Int()); ok {
					pc = pc.set(fp, Int(difference))
					continue
				}
			} else if x.IsFloat() && y.IsFloat() {
				pc = pc.set(fp, Float(x.Float()-y.Float()))
				continue
			}
			goto mixed
		case opSubK:
			if x := *fp.at(pc.b); x.IsInt() && pc.k.IsInt() {
				if difference, ok := subInts(x.Int(), pc.k.Int()); ok {
					pc = pc.set(fp, Int(difference))
					continue
				}
			} else if x.IsFloat() {
				pc = pc.set(fp, Float(x.Float()-pc.float))
				continue
			}
		case opMul:
			x, y := *fp.at(pc.b), *fp.at(pc.c)
			if x.IsFloat() && y.IsFloat() {
				pc = pc.set(fp, Float(x.Float()*y.Float()))
				continue
			} else if x.IsInt() && y.IsInt() && productFits(x.Int(), y.Int()) {
				pc = pc.set(fp, Int(x.Int()*y.Int()))
				continue
			}
			goto mixed
		case opMulK:
			if x := *fp.at(pc.b); x.IsFloat() {
				pc = pc.set(fp, Float(x.Float()*pc.float))
				continue
			} else if x.IsInt() && pc.k.IsInt() && productFits(x.Int(), pc.k.Int()) {
				pc = pc.set(fp, Int(x.Int()*pc.k.Int()))
				continue
			}
		case opDiv:
			if x, y := *fp.at(pc.b), *fp.at(pc.c); x.IsFloat() && y.IsFloat() {
				pc = pc.set(fp, Float(x.Float()/y.Float()))
				continue
			}
			goto mixed
		case opQuotient:
			if x, y := *fp.at(pc.b), *fp.at(pc.c); x.IsInt() && y.IsInt() && x.Int() >= 0 && y.Int() > 0 {
				pc = pc.set(fp, Int(int64(x.bits/y.bits)))
				continue
			}
		case opQuotientK:
			if x := *fp.at(pc.b); x.IsInt() && x.Int() >= 0 && pc.k.bits != 0 {
				pc = pc.set(fp, Int(int64(x.bits/pc.k.bits)))
				continue
			}
		case opRemainder:
			if x, y := *fp.at(pc.b), *fp.at(pc.c); x.IsInt() && y.IsInt() && x.Int() >= 0 && y.Int() > 0 {
				pc = pc.set(fp, Int(int64(x.bits%y.bits)))
				continue
			}
		case opRemainderK:
			if x := *fp.at(pc.b); x.IsInt() && x.Int() >= 0 && pc.k.bits != 0 {
				pc = pc.set(fp, Int(int64(x.bits%pc.k.bits)))
				continue
			}
		case opSqrt:
			if x := *fp.at(pc.b); x.IsFloat() && x.Float() >= 0 {
				pc = pc.set(fp, Float(math.Sqrt(x.Float())))
				continue
			}
		case opCompare:
			if x, y := *fp.at(pc.b), *fp.at(pc.c); x.IsInt() && y.IsInt() {
				pc = pc.set(fp, Bool(pc.k.bits&ordering(x.Int(), y.Int()) != 0))
				continue
			}

		case opCons:
			if t.allocated < t.checkAt {
				t.allocated += PairSize
				t.pc, t.fp = pc, fp
				p := new(Pair)
				pc, fp = t.pc, t.fp
				p.Car, p.Cdr = *fp.at(pc.b), *fp.at(pc.c)
				pc = pc.set(fp, reference(KindPair, unsafe.Pointer(p), 0))
				continue
			}
		case opCar:
			if x := *fp.at(pc.b); x.IsPair() {
				pc = pc.set(fp, x.Car())
				continue
			}
		case opCdr:
			if x := *fp.at(pc.b); x.IsPair() {
				pc = pc.set(fp, x.Cdr())
				continue
			}
		case opCxr:
			x, path := *fp.at(pc.b), pc.k.bits
			for ; path > 1 && x.IsPair(); path >>= 1 {
				x = (*[2]Value)(x.ptr)[path&1]
			}
			if path == 1 {
				pc = pc.set(fp, x)
				continue
			}
		case opSetCar:
			if x := *fp.at(pc.b); x.isMutable(KindPair) {
				x.Pair().Car = *fp.at(pc.c)
				pc = pc.next()
				continue
			}
		case opSetCdr:
			if x := *fp.at(pc.b); x.isMutable(KindPair) {
				x.Pair().Cdr = *fp.at(pc.c)
				pc = pc.next()
				continue
			}
		case opVectorRef:
			if x, i := *fp.at(pc.b), *fp.at(pc.c); x.IsVector() && x.has(i) {
				pc = pc.set(fp, *x.element(i.bits))
				continue
			}
		case opVectorRefK:
			if x := *fp.at(pc.b); x.IsVector() && pc.k.bits < x.bits&lengthMask {
				pc = pc.set(fp, *x.element(pc.k.bits))
				continue
			}
		case opVectorSet:
			if x, i := *fp.at(pc.b), *fp.at(pc.c); x.isMutable(KindVector) && x.has(i) {
				*x.element(i.bits) = *fp.at(pc.d)
				pc = pc.next()
				continue
			}
		case opVectorLength:
			if x := *fp.at(pc.b); x.IsVector() {
				pc = pc.set(fp, Int(int64(x.length())))
				continue
			}
		case opBytevectorRef:
			if x, i := *fp.at(pc.b), *fp.at(pc.c); x.IsBytevector() && x.has(i) {
				pc = pc.set(fp, Int(int64(*x.byte(i.bits))))
				continue
			}
		case opBytevectorSet:
			if x, i, y := *fp.at(pc.b), *fp.at(pc.c), *fp.at(pc.d); x.isMutable(KindBytevector) && x.has(i) && y.IsInt() && y.bits <= math.MaxUint8 {
				*x.byte(i.bits) = byte(y.bits)
				pc = pc.next()
				continue
			}
		case opValuesRefK:
			if x := *fp.at(pc.b); x.is(KindValues) {
				pc = pc.set(fp, *x.element(pc.k.bits))
				continue
			}
		case opField:
			if x, op := *fp.at(pc.b), pc.recordOp(); op.isCurrent(pc) && op.accepts(x) {
				pc = pc.set(fp, *x.element(op.slot))
				continue
			}
		case opSetField:
			if x, op := *fp.at(pc.b), pc.recordOp(); op.isCurrent(pc) && op.accepts(x) {
				*x.element(op.slot) = *fp.at(pc.c)
				pc = pc.set(fp, immediate(KindUnspecified, 0))
				continue
			}
		case opIsRecord:
			if op := pc.recordOp(); op.isCurrent(pc) {
				pc = pc.set(fp, Bool(op.accepts(*fp.at(pc.b))))
				continue
			}
		case opCollect:
			if last := fp.at(pc.a + walkLast); !last.endsBlock() {
				pair := last.nextInBlock()
				*pair.Pair() = Pair{*fp.at(pc.b), immediate(KindEmpty, 0)}
				last.Pair().Cdr, *last = pair, pair
				pc = pc.next()
				continue
			}

		case opJump:
			pc = pc.jump(pc.c)
			continue
		case opLoop:
			if t.fuel > 0 {
				t.fuel--
				pc = pc.jump(pc.c)
				continue
			}
		case opCount:
			i, limit := fp.at(pc.a), pc.k
			if pc.flags&constant == 0 {
				limit = *fp.at(pc.b)
			}
			next, ok := addInts(i.Int(), int64(pc.float))
			if !ok || !i.IsInt() || !limit.IsInt() || t.fuel <= 0 {
				pc = pc.next()
				continue
			}
			t.fuel--
			i.bits = uint64(next)
			pc = pc.branch(uint64(pc.argc)&ordering(next, limit.Int()) != 0)
			continue
		case opNext:
			if list := fp.at(pc.a); list.IsPair() && t.fuel > 0 && (list.Cdr().IsPair() || list.Cdr().IsEmpty()) {
				t.fuel--
				*list = list.Cdr()
				pc = pc.branch(!list.IsEmpty())
				continue
			}
			pc = pc.next()
			continue
		case opWalk:
			w := fp.shift(pc.a)
			if rest := w.at(walkRest).Cdr(); t.fuel > 0 && rest.ptr != w.at(walkMark).ptr {
				t.fuel--
				if *w.at(walkRest) = rest; !rest.IsPair() {
					pc = pc.jump(pc.d)
					continue
				}
				count := &w.at(walkCount).bits
				if *count++; *count&(*count-1) == 0 {
					*w.at(walkMark) = rest
				}
				*w.at(walkElement) = rest.Car()
				pc = pc.jump(pc.c)
				continue
			}
		case opIfTrue:
			pc = pc.branch(fp.at(pc.a).Truthy())
			continue
		case opIfLess:
			if x, y := *fp.at(pc.a), *fp.at(pc.b); x.IsInt() && y.IsInt() {
				pc = pc.branch(x.Int() < y.Int())
				continue
			} else if x.isOrderedFloat() && y.isOrderedFloat() {
				pc = pc.branch(x.Float() < y.Float())
				continue
			}
		case opIfLessK:
			if x := *fp.at(pc.a); x.IsInt() && pc.k.IsInt() {
				pc = pc.branch(x.Int() < pc.k.Int())
				continue
			} else if x.isOrderedFloat() {
				pc = pc.branch(x.Float() < pc.float)
				continue
			}
		case opIfGreaterK:
			if x := *fp.at(pc.a); x.IsInt() && pc.k.IsInt() {
				pc = pc.branch(x.Int() > pc.k.Int())
				continue
			} else if x.isOrderedFloat() {
				pc = pc.branch(x.Float() > pc.float)
				continue
			}
		case opIfEqual:
			if x, y := *fp.at(pc.a), *fp.at(pc.b); x.IsInt() && y.IsInt() {
				pc = pc.branch(x.bits == y.bits)
				continue
			}
		case opIfEqualK:
			if x := *fp.at(pc.a); x.ptr == pc.k.ptr {
				pc = pc.branch(x.bits == pc.k.bits)
				continue
			}
		case opIfSame:
			if x, y := *fp.at(pc.a), *fp.at(pc.b); (pc.k.bits>>(x.Kind()&63)|pc.k.bits>>(y.Kind()&63))&1 == 0 {
				pc = pc.branch(x.ptr == y.ptr && x.bits == y.bits)
				continue
			}
		case opIfSameK:
			x := *fp.at(pc.a)
			pc = pc.branch(x.ptr == pc.k.ptr && x.bits == pc.k.bits)
			continue
		case opIfNull:
			pc = pc.branch(fp.at(pc.a).IsEmpty())
			continue
		case opIfPair:
			pc = pc.branch(fp.at(pc.a).IsPair())
			continue
		case opIfKind:
			pc = pc.branch(pc.k.bits>>(fp.at(pc.a).Kind()&63)&1 != 0)
			continue
		case opIfEven:
			if x := *fp.at(pc.a); x.IsInt() {
				pc = pc.branch(x.bits&1 == 0)
				continue
			}
		case opIfSelf:
			pc = pc.branch(pc.cell().value.ptr == fp.at(0).ptr)
			continue
		}
		pc, fp = t.slow(pc, fp)
		continue

	mixed:
		if x, y, ok := intAndFloat(*fp.at(pc.b), *fp.at(pc.c)); ok {
			pc = pc.set(fp, Float(pc.op.onFloats(x, y)))
		} else {
			pc, fp = t.slow(pc, fp)
		}
		continue

	resume:
		pc, fp = t.pc, t.fp
		pc = pc.set(fp, v)
		continue

	call:
		if callee := fp.shift(pc.a); v.is(KindClosure) {
			if header := v.header(); t.canEnter(header, uint64(pc.b), callee) {
				t.fuel--
				*callee.at(0), *callee.at(linkReg) = v, Value{unsafe.Pointer(pc), uint64(pc.a)}
				pc, fp = header.next(), callee
				continue
			}
		} else if v.is(KindBuiltin) && !(*Builtin)(v.ptr).tailCalls && t.fuel > 0 {
			t.fuel--
			*callee.at(0), *callee.at(linkReg) = v, Value{unsafe.Pointer(pc), uint64(pc.a)}
			t.pc, t.fp = pc, fp
			v = t.callBuiltin((*Builtin)(v.ptr), callee, int(pc.b))
			goto resume
		}
		pc, fp = t.slowCall(pc, fp, v)
		continue

	tailCall:
		if v.is(KindClosure) {
			if header := v.header(); t.canEnter(header, uint64(pc.b), fp) {
				t.fuel--
				*fp.at(0) = v
				from := fp.shift(pc.a)
				for reg, end := int32(firstArg), firstArg+pc.b*ValueSize; reg < end; reg += ValueSize {
					*fp.at(reg) = *from.at(reg)
				}
				pc = header.next()
				continue
			}
		}
		pc, fp = t.slowCall(pc, fp, v)
		continue

	leave:
		link := *fp.at(linkReg)
		if link.bits&linkFlags == 0 {
			*fp.at(0) = v
			pc, fp = (*instr)(link.ptr).next(), fp.shift(-int32(link.bits))
			continue
		}
		if link.bits&linkFromGo != 0 {
			return v
		}
		pc, fp = t.leaveSegment((*instr)(link.ptr), v)
	}
}

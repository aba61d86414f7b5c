package lisp

import "slices"

// An assembler collects instructions and hands out registers.
type assembler struct {
	code     []instr
	labels   []int // where each label has been placed
	labelled int   // the last place that has a label
	dead     bool  // no instruction leads to the next one
	free     int32 // the first register that is not in use
	size     int32 // the most bytes of frame in use so far
	pos      *Pos
}

// A jumpLabel is a place to jump to. Until assemble, jumps hold labels.
type jumpLabel int32

// maxFrameBytes keeps offsets into a frame well inside an int32.
const maxFrameBytes = maxArgs * ValueSize

func (a *assembler) newReg() int32 {
	if a.free > maxFrameBytes {
		Fail("a procedure has too many variables")
	}
	a.free += ValueSize
	a.size = max(a.size, a.free)
	return a.free - ValueSize
}

func (a *assembler) emit(in instr) {
	in.live, in.pos = a.free, a.pos
	a.code = append(a.code, in)
}

// emitLast emits an instruction that does not go on to the next one.
func (a *assembler) emitLast(in instr) {
	if !a.dead {
		a.emit(in)
		a.dead = true
	}
}

// last returns the latest instruction if only it leads to the next.
func (a *assembler) last() *instr {
	if a.labelled == len(a.code) {
		return &instr{}
	}
	return &a.code[len(a.code)-1]
}

func (a *assembler) move(to, from int32) {
	if to == from {
		return
	}
	if last := a.last(); last.op == opMove {
		last.op, last.c, last.d = opMove2, to, from
		return
	}
	a.emit(instr{op: opMove, a: to, b: from})
}

func (a *assembler) newLabel() jumpLabel {
	a.labels = append(a.labels, 0)
	return jumpLabel(len(a.labels) - 1)
}

func (a *assembler) place(l jumpLabel) {
	if last := a.last(); last.op == opJump && jumpLabel(last.c) == l {
		a.code = a.code[:len(a.code)-1]
	}
	a.labels[l], a.labelled, a.dead = len(a.code), len(a.code), false
}

func (a *assembler) jump(l jumpLabel) { a.emitLast(instr{op: opJump, c: int32(l)}) }

func (a *assembler) branch(in instr, yes, no jumpLabel) {
	if in.flags&negated != 0 {
		yes, no = no, yes
	}
	in.flags |= branches
	in.c, in.d = int32(yes), int32(no)
	a.emitLast(in)
}

// assemble turns labels into offsets and returns the first instruction of a copy of the code.
func (a *assembler) assemble() *instr {
	a.emit(instr{}) // A label at the end must point at something.
	for l, at := range a.labels {
		for a.code[at].op == opJump { // Those only go forward.
			at = a.labels[a.code[at].c]
		}
		a.labels[l] = at
	}
	for i := range a.code {
		in := &a.code[i]
		if in.op >= opCount {
			in.d = int32(a.labels[in.d]-i) * instrSize
		}
		if in.op >= opJump {
			in.c = int32(a.labels[in.c]-i) * instrSize
		}
	}
	return &slices.Clone(a.code)[0]
}

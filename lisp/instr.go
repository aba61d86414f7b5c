package lisp

import "unsafe"

// An instr is one instruction of the register machine. Registers are byte
// offsets into the frame, and jumps are byte offsets from the instruction.
type instr struct {
	op    opcode
	flags uint8
	argc  uint8 // the number of operands that builtin takes
	live  int32 // the bytes of the frame that are in use
	a, b  int32
	c, d  int32
	k     Value   // a constant, or in k.ptr a *cell or *proto
	float float64 // k as a float, where k is a number

	// An instruction that stands for a call of builtin does the common cases
	// itself, and leaves the rest, errors included, to the builtin.
	builtin *Builtin
	pos     *Pos
}

const instrSize = int32(unsafe.Sizeof(instr{}))

// How an inlined instruction differs from the call that it stands for.
const (
	swapped  = 1 << iota // its two operands are in the other order
	negated              // it branches the other way
	constant             // its second operand is k
	branches             // its operands are a and b, and it goes to c or d
)

func (pc *instr) next() *instr { return pc.jump(instrSize) }

func (pc *instr) jump(offset int32) *instr { return (*instr)(unsafe.Add(unsafe.Pointer(pc), offset)) }

func (pc *instr) cell() *cell { return (*cell)(pc.k.ptr) }

func (pc *instr) proto() *proto { return (*proto)(pc.k.ptr) }

type opcode uint8

// Unless it says otherwise, an instruction computes a from b and c, and one
// whose name ends in K has k in place of its second operand.
const (
	// opHeader starts a procedure and is never run. k holds the *proto and the
	// key that calls must present, and live the size of the frame.
	opHeader opcode = iota

	opMove
	opMove2 // a ← b, then c ← d
	opConst
	opGlobal
	opSetGlobal  // k ← b
	opDefine     // k ← b
	opLateGlobal // k is a *lateGlobal
	opLibraryVar
	opSetLibraryVar // k ← b
	opFree          // a ← the closure's slot b
	opFreeUnbox     // a ← the contents of the box in the closure's slot b
	opBox           // a ← a new box that holds a
	opUnbox
	opSetBox  // the box in a ← b
	opClosure // a ← a closure of k that captures the b registers named by the opCaptures that follow
	opCapture // names register a
	opPatch   // slot c of the closure in a ← b

	// Calls have their frame at a, with b arguments in place.
	opCall // the procedure is in c
	opCallGlobal
	opTailCall
	opTailCallGlobal
	opReturn // gives a
	opReturnConst
	opBuiltin1
	opBuiltin2
	opBuiltin3
	opBuiltinN // the c arguments start at b

	opAdd
	opAddK
	opSub
	opSubK
	opMul
	opMulK
	opDiv
	opQuotient
	opQuotientK
	opRemainder // also modulo: both operands are positive on the fast path
	opRemainderK
	opSqrt
	opCompare // k.bits is the set of orderings that give #t
	opCons
	opCar
	opCdr
	opCxr // k.bits is the path: from the lowest bit, 0 for car and 1 for cdr, below a final 1
	opSetCar
	opSetCdr
	opVectorRef
	opVectorRefK
	opVectorSet // the vector b at c ← d
	opVectorLength
	opBytevectorRef
	opBytevectorSet
	opValuesRefK
	opField    // builtin is an accessor, and the cell k is expected to hold it
	opSetField // likewise a modifier
	opIsRecord // likewise a predicate
	opCollect  // adds b to the list that the walk at a is making
	opExpected // fails, since b is not what the string k describes
	opLeave    // makes the innermost call from Go return register 0

	opJump // to c
	opLoop // counts a step and jumps to c
	// opCount ends a counting loop in one go: it adds float to a, and goes to c if
	// the ordering of a and b (or k) is in the set argc, and otherwise to d. If it
	// cannot, the instructions after it do the same slowly.
	opCount
	// opNext likewise ends a loop over a list: a ← its cdr, and it goes to c if
	// that is a pair and to d if it is empty.
	opNext
	// opWalk moves the walk at a, of the list b, on by one pair. It goes to c with the
	// next element, or to d if there is none.
	opWalk

	// Branches test a and b, and go to c if the test holds and otherwise to d.
	opIfTrue
	opIfLess
	opIfLessK
	opIfGreaterK
	opIfEqual
	opIfEqualK
	opIfSame  // k.bits is the set of kinds that identity does not settle
	opIfSameK // identity settles it
	opIfNull
	opIfPair
	opIfKind // k.bits is a set of kinds
	opIfEven
	opIfSelf // the cell k holds the running closure
)

// Orderings, as members of a set.
const (
	less = 1 << iota
	equal
	greater
)

// A frame is the address of a procedure's registers:
//
//	0   the procedure; after a call it holds the result, for the caller
//	16  the link: the instruction that called, and the distance to its frame
//	32  the arguments, then local variables and temporaries
type frame struct{ base unsafe.Pointer }

const (
	linkReg  = ValueSize
	firstArg = 2 * ValueSize

	// The link's distance is a multiple of 16, which leaves room for flags.
	linkFromGo     = 1 // the result goes to Thread.Call
	linkNewSegment = 2 // the caller's frame is in the previous segment
	linkFlags      = linkFromGo | linkNewSegment
	linkArgsShift  = 32 // a builtin's link also holds the number of its arguments
)

func (f frame) at(reg int32) *Value { return (*Value)(unsafe.Add(f.base, reg)) }

func (f frame) shift(bytes int32) frame { return frame{unsafe.Add(f.base, bytes)} }

func (f frame) distanceTo(g frame) uint64 { return uint64(uintptr(g.base) - uintptr(f.base)) }

func (f frame) slice(reg int32, n int) []Value { return unsafe.Slice(f.at(reg), n) }

// captured returns a slot of the running closure.
func (f frame) captured(offset int32) Value { return *(*Value)(unsafe.Add(f.at(0).ptr, offset)) }

// unassigned is the value of a variable before its definition has run.
func unassigned() Value { return immediate(kindUnassigned, 0) }

func (v Value) isUnassigned() bool { return v.ptr == unsafe.Pointer(&tags[kindUnassigned]) }

func (v Value) box() *Value { return (*Value)(v.ptr) }

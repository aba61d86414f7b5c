package lisp

import (
	"errors"
	"iter"
	"unsafe"
)

// A segment is one piece of a thread's stack. Segments never move, so frames
// and the arguments of builtins can point into them.
type segment struct {
	slots      []Value
	prev, next *segment
	caller     frame // in prev: the frame that called the first one here
	total      int   // the bytes of this segment and those before it
	entered    bool  // since it was last cleared
}

const (
	shallowSlots      = 16 // see restStack
	firstSegmentSlots = 64
	maxSegmentSlots   = 1 << 16
	keptStackBytes    = 64 << 10 // what a thread keeps between runs

	// Recursion may take this much stack, and this many calls may be nested
	// through builtins such as map and call/cc.
	maxStackBytes = 512 << 20
	maxNesting    = 1_100_000
	// A nested call takes about this much of a goroutine's stack. After so many
	// the thread moves to a new goroutine, so that Go's limit is never met.
	nestedCallBytes     = 640
	nestingPerGoroutine = 1 << 10
	// A host function that runs the interpreter again has frames of any size.
	maxNestedRuns = 2000
)

var errTooDeep = errors.New("recursion is too deep")

// rootPC and builtinPC stand in for the code of the frames that have none.
var rootPC, builtinPC = instr{live: firstArg}, instr{live: firstArg}

func (t *Thread) initStack() {
	t.enterSegment(&segment{slots: make([]Value, firstSegmentSlots), total: firstSegmentSlots * ValueSize})
	t.pc, t.fp = &rootPC, t.segment.start()
}

func (s *segment) start() frame { return frame{unsafe.Pointer(&s.slots[0])} }

// index returns the number of slots below fp.
func (s *segment) index(fp frame) int { return int(s.start().distanceTo(fp) / ValueSize) }

func (t *Thread) enterSegment(s *segment) {
	t.segment = s
	// The last slot is spare, so that no pointer is formed past the end.
	t.limit = uintptr(unsafe.Pointer(&s.slots[len(s.slots)-1]))
}

func (t *Thread) fits(fp frame, bytes int32) bool { return uintptr(fp.base)+uintptr(bytes) <= t.limit }

// fitsSegment is fits once the whole of the segment has been opened.
func (t *Thread) fitsSegment(fp frame, bytes int32) bool {
	t.enterSegment(t.segment)
	return t.fits(fp, bytes)
}

// top returns the first free register.
func (t *Thread) top() frame { return t.fp.end(t.pc) }

func (f frame) end(pc *instr) frame {
	return f.shift(pc.live + int32(f.at(linkReg).bits>>linkArgsShift)*ValueSize)
}

// relocate moves the frame fp, which t.fp is calling with argc arguments, to a
// segment that has room for the given bytes.
func (t *Thread) relocate(fp frame, argc int, bytes int32) frame {
	used := fp.slice(0, 2+argc)
	s := t.segment
	if fp == s.start() {
		s = s.prev
	}
	t.growStack(s, bytes)
	moved := t.segment.start()
	copy(moved.slice(0, len(used)), used)
	moved.at(linkReg).bits |= linkNewSegment
	return moved
}

// growStack enters a segment after s that has room for the given bytes.
func (t *Thread) growStack(s *segment, bytes int32) {
	if need := int(bytes)/ValueSize + 1; s.next == nil || len(s.next.slots) < need {
		n := max(min(4*len(s.slots), maxSegmentSlots), 2*need)
		if s.total+n*ValueSize > maxStackBytes {
			Check(errTooDeep)
		}
		t.allocInCall(n * ValueSize)
		s.next = &segment{slots: make([]Value, n), prev: s, total: s.total + n*ValueSize}
	}
	s.next.caller, s.next.entered = t.fp, true
	t.enterSegment(s.next)
}

// leaveSegment returns v from the first frame of a segment to the call at pc.
func (t *Thread) leaveSegment(pc *instr, v Value) (*instr, frame) {
	fp := t.segment.caller
	t.enterSegment(t.segment.prev)
	return pc.set(fp, v), fp
}

// hasRoom reports whether the stack is far enough from its limits to run a
// handler after recursion was too deep.
func (t *Thread) hasRoom() bool {
	return t.nesting < maxNesting-nestingPerGoroutine && t.segment.total < maxStackBytes-4*maxSegmentSlots*ValueSize
}

// trimStack forgets the values above the running frame, so that they can be
// collected, and all but the first few spare segments.
func (t *Thread) trimStack() {
	s := t.segment
	t.trimmedAt = t.allocated
	clear(s.slots[s.index(t.top()):])
	for ; s.next != nil && s.next.total <= keptStackBytes; s = s.next {
		if s.next.entered {
			clear(s.next.slots)
			s.next.entered = false
		}
	}
	s.next = nil
}

// restStack empties the stack between runs, and opens only its first slots. A run
// that ends with that limit has written no others, so a short one has little to clear.
func (t *Thread) restStack() {
	t.trimStack()
	t.limit = uintptr(unsafe.Pointer(&t.segment.slots[shallowSlots]))
}

// clearShallowStack empties the stack and reports true, if the run stayed in its first slots.
func (t *Thread) clearShallowStack() bool {
	if t.limit != uintptr(t.fp.base)+shallowSlots*ValueSize {
		return false
	}
	*(*[shallowSlots]Value)(t.fp.base) = [shallowSlots]Value{}
	return true
}

// frames yields each call in progress, innermost first, with the instruction
// that it has reached.
func (t *Thread) frames() iter.Seq2[frame, *instr] {
	return func(yield func(frame, *instr) bool) {
		s := t.segment
		for fp, pc := t.fp, t.pc; pc != &rootPC && yield(fp, pc); {
			// An error may have come between entering a segment and its frame.
			for uint(s.index(fp)) >= uint(len(s.slots)) {
				s = s.prev
			}
			link := *fp.at(linkReg)
			if pc = (*instr)(link.ptr); link.bits&linkNewSegment != 0 {
				fp = s.caller
			} else {
				fp = fp.shift(-int32(link.bits &^ linkFlags))
			}
		}
	}
}

// onNewGoroutine runs f on a fresh Go stack while this goroutine waits.
func (t *Thread) onNewGoroutine(f func() Value) (v Value) {
	if t.nesting > maxNesting {
		Check(errTooDeep)
	}
	if t.nesting > t.chargedNesting {
		t.chargedNesting = t.nesting
		t.allocInCall(nestingPerGoroutine * nestedCallBytes)
	}
	done := make(chan any)
	go func() {
		defer func() { done <- recover() }()
		v = f()
	}()
	if failure := <-done; failure != nil {
		panic(failure)
	}
	return v
}

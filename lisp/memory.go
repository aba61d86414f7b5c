package lisp

import (
	"fmt"
	"math"
)

// A meter counts what a thread allocates. When that could have brought the
// script to its limit, the thread measures what is still reachable.
type meter struct {
	allocated int // it only grows
	checkAt   int // Alloc looks up from its work when allocated passes this
	measureAt int
	// allocated-mark is what the running builtin has allocated itself. If its
	// result is fresh, that is the result, which nothing refers to yet.
	mark int
	// kept holds the results of the calls that map and its like have made.
	kept           []Value
	reported       int // a fork's share of in.forksHold
	chargedNesting int
	trimmedAt      int  // what had been allocated when the stack was last trimmed
	inCall         bool // a frame above the top of the stack is being set up
}

const (
	bytesPerPoll = 1 << 20
	// A value left above the top of the stack may be the head of an endless
	// stream, so the stack is trimmed after this many bytes.
	bytesPerTrim = 16 << 20
	// keptResultBytes is the least that a call must allocate for its result to
	// be worth keeping track of.
	keptResultBytes = 64
	// maxAllocation applies when there is no limit. Go cannot recover from
	// asking the system for too much.
	maxAllocation = 1 << 35
	noMemoryLimit = math.MaxInt / 4
)

func (in *Interp) memoryLimit() int {
	if limit := in.config.MemoryLimit; limit > 0 && limit < noMemoryLimit {
		return int(limit)
	}
	return noMemoryLimit
}

// Alloc counts memory that is about to be allocated for a script's values, and
// raises ErrMemoryLimit if it cannot be had.
func (t *Thread) Alloc(bytes int) {
	if bytes >= bulkBytes || bytes > t.checkAt-t.allocated {
		t.checkMemory(bytes)
	}
	t.allocated += bytes
}

// AllocN is Alloc(n*size), safe from overflow.
func (t *Thread) AllocN(n, size int) {
	if n > math.MaxInt32 && size > 0 {
		n = min(n, math.MaxInt/size)
	}
	t.Alloc(n * size)
}

func (t *Thread) allocInCall(bytes int) {
	t.inCall = true
	t.Alloc(bytes)
	t.inCall = false
}

// Hold counts working memory that no Value refers to, until Release or the end
// of the run. It raises ErrMemoryLimit if the memory cannot be had.
func (t *Thread) Hold(bytes int) {
	t.Alloc(bytes)
	t.mark += bytes
	t.in.held.Add(int64(bytes))
}

// Release gives back memory counted by Hold, on any thread of the run.
func (t *Thread) Release(bytes int) { t.in.held.Add(-int64(bytes)) }

// Cons returns a new pair and counts its memory.
func (t *Thread) Cons(car, cdr Value) Value {
	t.Alloc(PairSize)
	return Cons(car, cdr)
}

// List returns a new list and counts its memory.
func (t *Thread) List(items ...Value) Value {
	t.Alloc(len(items) * PairSize)
	return List(items...)
}

func (t *Thread) checkMemory(request int) {
	t.poll()
	t.countForks()
	if t.allocated-t.trimmedAt > bytesPerTrim && !t.inCall {
		t.trimStack()
	}
	limit := t.in.memoryLimit()
	if request > limit || request > maxAllocation && limit == noMemoryLimit {
		Check(fmt.Errorf("%w: %d bytes are needed at once", ErrMemoryLimit, request))
	}
	if request > t.measureAt-t.allocated {
		live := t.measure()
		if live+request > limit {
			// The next run needs a little room, if only to let go of something.
			t.measureAt = t.allocated + max(min(limit/16, (2*limit-live)/2), 16<<10)
			t.checkAt = t.allocated
			if t.stackBytes() > live/2 {
				Check(fmt.Errorf("%w: %w for the limit of %d bytes", ErrMemoryLimit, errTooDeep, limit))
			}
			Check(fmt.Errorf("%w: the limit is %d bytes", ErrMemoryLimit, limit))
		}
		// Going over the limit by half keeps measuring rare.
		room := max(limit-live-request, limit/2)
		if t.IsFork() {
			room = limit / 4
		}
		t.measureAt = t.allocated + request + room
	}
	if request >= bulkBytes {
		t.Step(request / bytesPerStep)
	}
	t.checkAt = min(t.allocated+request+bytesPerPoll, t.measureAt)
}

// countForks brings the next measurement forward by what forks have allocated.
func (t *Thread) countForks() {
	if !t.IsFork() && t.in.forksAllocated.Load() != 0 {
		t.measureAt -= int(t.in.forksAllocated.Swap(0))
		t.checkAt = min(t.checkAt, t.measureAt)
	}
}

func (t *Thread) stackBytes() int { return t.segment.total + t.nesting*nestedCallBytes }

// measure returns the bytes that the script holds.
func (t *Thread) measure() int {
	t.runes = runeIndexes{}
	if !t.inCall {
		t.trimStack()
	}
	t.chargedNesting = t.nesting
	m := measurement{t: t, bytes: t.stackBytes()}
	if b := t.runningBuiltin(); b != nil && b.Effects&Fresh != 0 {
		m.bytes += t.allocated - t.mark
	}
	m.addThread()
	in := t.in
	if t.IsFork() {
		// A fork cannot look at its siblings, so each reports its own share. It
		// can reach shared data too, but holds no more than it has allocated.
		share := min(m.finish(), t.allocated)
		in.forksHold.Add(int64(share - t.reported))
		t.reported = share
		return int(in.forksHold.Load() + in.held.Load())
	}
	in.texts = nil
	m.addInterp()
	return m.finish() + int(in.forksHold.Load()+in.held.Load())
}

// keepResults makes what b's callbacks return count as held while b runs.
func keepResults(b *Builtin) {
	if fn := b.Fn; fn != nil {
		b.Fn = func(t *Thread, args []Value) Value {
			outer, n := t.startKeeping()
			return t.stopKeeping(outer, n, fn(t, args))
		}
	}
	if fn := b.Fn2; fn != nil {
		b.Fn2 = func(t *Thread, x, y Value) Value {
			outer, n := t.startKeeping()
			return t.stopKeeping(outer, n, fn(t, x, y))
		}
	}
	if fn := b.Fn3; fn != nil {
		b.Fn3 = func(t *Thread, x, y, z Value) Value {
			outer, n := t.startKeeping()
			return t.stopKeeping(outer, n, fn(t, x, y, z))
		}
	}
}

func (t *Thread) startKeeping() (outer, kept int) {
	outer, t.collecting = t.collecting, t.nesting+1
	return outer, len(t.kept)
}

func (t *Thread) stopKeeping(outer, kept int, result Value) Value {
	t.collecting = outer
	if len(t.kept) > kept {
		clear(t.kept[kept:])
		t.kept = t.kept[:kept]
	}
	return result
}

package lisp

import (
	"context"
	"errors"
	"math/big"
	"sync"
	"sync/atomic"
)

// A Thread is the state of a run: its stack, context and budgets. It belongs to
// one goroutine. Its methods raise errors as builtins do, except Try and Apply.
type Thread struct {
	fuel  int     // the steps left before refuel must be called
	key   uint64  // see keyShift
	limit uintptr // the end of the segment, or of the part that is open
	progress
	dynamic
	meter

	in      *Interp
	ctx     context.Context
	parent  *Thread // of a fork
	stopped atomic.Bool

	pending   []Value     // the procedure and arguments of tailCall
	libraries [][]Value   // the variables of standard libraries, as far as this thread has met them
	starting  bool        // it holds in.librariesMu
	operands  [2]big.Int  // see BigOperands
	digits    [20]byte    // of an integer that is being printed
	foundAt   uint        // see Get
	runes     runeIndexes // for string-ref
	unflushed openFiles
}

// progress is how far a thread has got. Catching an error restores it.
type progress struct {
	pc          *instr // pc and fp are up to date whenever Go code runs
	fp          frame
	segment     *segment
	nesting     int // calls from Go in progress
	syntaxDepth int
	collecting  int           // one more than the nesting whose results are kept
	frameless   *Builtin      // the builtin that callShort is running without a frame
	receiver    *continuation // of the innermost call/cc or guard
	expanding   *use          // the define-macro whose transformer is running
}

// Interp returns the interpreter that t runs for.
func (t *Thread) Interp() *Interp { return t.in }

// Config returns what the host lent.
func (t *Thread) Config() *Config { return &t.in.config }

// Context returns the context of the run.
func (t *Thread) Context() context.Context { return t.ctx }

// ErrStopped is the cause of the error that ends a fork after Stop.
var ErrStopped = errors.New("stopped")

var spareThreads = sync.Pool{New: func() any {
	t := new(Thread)
	t.initStack()
	return t
}}

// Fork returns a thread for another goroutine, with t's context, parameters and
// budgets. Forks may run procedures that write no shared state at the same time
// as each other, while t waits. Run them inside Try, and call Join when done.
// Both Fork and Join may be called on the fork's goroutine.
//
// A fork runs none of t's handlers or dynamic-wind thunks. To let them see an
// error of the fork, pass it to Check on t's goroutine.
func (t *Thread) Fork() *Thread {
	w := spareThreads.Get().(*Thread)
	w.in, w.ctx, w.parent, w.key, w.params = t.in, t.ctx, t, t.key, t.params
	w.libraries, w.starting = append(w.libraries, t.libraries...), t.starting
	w.measureAt = t.in.memoryLimit() / 4
	return w
}

// IsFork reports whether t came from Fork.
func (t *Thread) IsFork() bool { return t.parent != nil }

// Stop makes the fork t fail soon with ErrStopped. Any goroutine may call it,
// until Join.
func (t *Thread) Stop() { t.stopped.Store(true) }

// Join ends a fork, which must not be used again.
func (t *Thread) Join() {
	t.returnFuel()
	t.in.forksHold.Add(int64(-t.reported))
	t.in.forksAllocated.Add(int64(t.allocated))
	t.trimStack()
	*t = Thread{progress: t.progress, limit: t.limit}
	spareThreads.Put(t)
}

// A Local is state of type T of which each interpreter has its own, such as a
// random generator. Declare it once, as a package-level variable. If T is a
// Holder, what it holds counts against the memory limit.
type Local[T any] struct {
	New func(t *Thread) T
}

type localState struct {
	key, state any
	next       *localState
}

// Get returns the state of t's interpreter, made by New on first use.
func (l *Local[T]) Get(t *Thread) T {
	for {
		first := t.in.locals.Load()
		for s := first; s != nil; s = s.next {
			if s.key == any(l) {
				return s.state.(T)
			}
		}
		if state := l.New(t); t.in.locals.CompareAndSwap(first, &localState{l, state, first}) {
			return state
		}
	}
}

package lisp

import (
	"errors"
	"slices"
)

// dynamic is the dynamic environment. Its lists are immutable.
//
// A panic leaves it as it was when the error was raised. So the nearest catch
// can run the handlers in the environment that R7RS asks for, and only call/cc,
// guard and Try need to recover.
type dynamic struct {
	params   *parameterBinding
	winds    *wind
	handlers *handler
}

// A wind is a dynamic-wind in progress.
type wind struct {
	before, after Value
	outer         dynamic
	level         int
}

func (w *wind) depth() int {
	if w == nil {
		return 0
	}
	return w.level
}

// A handler comes from with-exception-handler or guard. One without a procedure
// is a Try, which errors reach before the handlers outside it.
type handler struct {
	proc  Value
	guard *continuation // if set, proc gives a thunk for guard to end with, or #f
	outer dynamic
}

// Try runs f and returns what it raises, as an *Error, without running any of
// the handlers that were installed outside it. An escape through a continuation
// and an exceeded limit are returned too: clean up, then pass the error to Check
// to let it go on.
func (t *Thread) Try(f func()) error {
	outer := t.dynamic
	if outer.handlers != nil {
		t.handlers = &handler{outer: outer}
	}
	_, e := t.catch(func() Value { f(); return Nil })
	t.dynamic = outer
	if e != nil {
		return e
	}
	return nil
}

// catch runs f. If that fails, it calls the handlers and leaves the winds that f
// entered, any of which may turn the error into another or into an escape.
func (t *Thread) catch(f func() Value) (Value, *Error) {
	saved, winds, kept := t.progress, t.winds, len(t.kept)
	v, e := t.protect(f)
	if e != nil {
		return Nil, t.handle(e, &saved, winds, kept)
	}
	return v, nil
}

func (t *Thread) handle(e *Error, saved *progress, winds *wind, kept int) *Error {
	for {
		t.progress, t.inCall = *saved, false
		t.enterSegment(saved.segment)
		t.stopKeeping(saved.collecting, kept, Nil)
		exit, _ := errors.AsType[*ExitError](e.Cause)
		switch {
		case t.isFatal(e), exit != nil && exit.Emergency, errors.Is(e.Cause, errTooDeep) && !t.hasRoom():
			return e
		case e.escape == nil && exit == nil && t.handlers != nil && !t.handlers.proc.IsNil():
			if _, failed := t.protect(func() Value { e = t.signal(e); return Nil }); failed != nil {
				e = failed
			}
		case t.winds.depth() > winds.depth():
			handlers := t.handlers // Those that have seen e must not see it again.
			if _, failed := t.protect(t.unwind); failed != nil {
				e = failed
			} else {
				t.handlers = handlers
			}
		default:
			return e
		}
	}
}

// protect turns a panic in f into a result.
func (t *Thread) protect(f func() Value) (v Value, e *Error) {
	finished := false
	defer func() {
		if !finished {
			e = t.recovered(recover())
		}
	}()
	v = f()
	finished = true
	return v, nil
}

// recovered returns the error for the value of a panic.
func (t *Thread) recovered(failure any) *Error {
	switch failure := failure.(type) {
	case *Error:
		if failure.escape != nil {
			return failure
		}
		return t.locate(failure)
	case error:
		return t.locate(Errorf("internal error: %w", failure))
	}
	return t.locate(Errorf("internal error: %v", failure))
}

// isFatal reports whether e ends the run, whatever the script would like.
func (t *Thread) isFatal(e *Error) bool {
	return e.Cause != nil && (errors.Is(e.Cause, ErrStepLimit) || errors.Is(e.Cause, ErrMemoryLimit) ||
		errors.Is(e.Cause, ErrStopped) || t.ctx.Err() != nil)
}

// unwind leaves the innermost dynamic-wind.
func (t *Thread) unwind() Value {
	w := t.winds
	t.dynamic = w.outer
	return t.Call(w.after)
}

// signal shows e to the innermost handler, and returns what is raised next.
func (t *Thread) signal(e *Error) *Error {
	t.Alloc(e.size())
	h, raised := t.handlers, e.payload()
	t.handlers = h.outer.handlers
	if h.guard != nil {
		if clause := t.offer(h, raised); clause.Truthy() {
			return h.guard.escapeWith(clause)
		}
		return e
	}
	t.Call1(h.proc, raised)
	secondary := *e
	secondary.Class, secondary.Cause, secondary.Irritants = PlainError, e, nil
	secondary.Message = "exception handler returned from an error that cannot continue: " + e.text()
	return &secondary
}

// offer tries the clauses of a guard, in the guard's own dynamic environment.
// It returns the one that applies as a thunk, or else goes back and returns #f.
func (t *Thread) offer(h *handler, raised Value) Value {
	here := t.dynamic
	var left []*wind
	for t.winds.depth() > h.outer.winds.depth() {
		left = append(left, t.winds)
		t.unwind()
	}
	t.dynamic = h.outer
	if clause := t.Call1(h.proc, raised); clause.Truthy() {
		return clause
	}
	for _, w := range slices.Backward(left) {
		t.dynamic = w.outer
		t.Call(w.before)
	}
	t.dynamic = here
	return False
}

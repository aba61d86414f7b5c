package lisp

import (
	"slices"
)

// An error keeps this many of the innermost and outermost frames.
const innerFrames, outerFrames = 16, 4

// Pos returns the position of the call to the builtin that is running. Inside a
// standard library, it is that of the script's call to the library.
func (t *Thread) Pos() Pos {
	var pos Pos
	for fp, pc := range t.frames() {
		if pc == &builtinPC {
			continue
		}
		if fp.at(0).header().proto().owner != nil {
			return *pc.pos
		}
		if !pos.IsValid() {
			pos = *pc.pos
		}
	}
	return pos
}

func (t *Thread) runningBuiltin() *Builtin {
	if t.frameless != nil {
		return t.frameless
	}
	if t.pc == &builtinPC {
		return t.fp.at(0).Builtin()
	}
	return t.pc.builtin
}

// locate returns e with its position, procedure and stack. The same error may
// be raised elsewhere at the same time, so it changes only a copy.
func (t *Thread) locate(e *Error) *Error {
	if e.located && (!e.forked || t.IsFork()) {
		return e
	}
	located := *e
	if !e.Pos.IsValid() {
		located.Pos = t.Pos()
	}
	if e.Proc == "" && !e.located {
		located.Proc = t.culprit(e.anonymous)
	}
	located.Stack = append(slices.Clip(e.Stack), t.backtrace()...)
	located.located, located.forked = true, t.IsFork()
	return &located
}

// culprit names the builtin that is running, or else the procedure.
func (t *Thread) culprit(notBuiltin bool) string {
	if b := t.runningBuiltin(); b != nil && !notBuiltin {
		return b.Name
	}
	for fp, pc := range t.frames() {
		if pc != &builtinPC {
			return fp.at(0).Lambda().Name
		}
	}
	return ""
}

func (t *Thread) backtrace() []Frame {
	var stack []Frame
	skipped := 0
	for fp, pc := range t.frames() {
		if pc == &builtinPC {
			continue
		}
		if len(stack) == innerFrames+outerFrames {
			if t.handlers != nil && !t.handlers.proc.IsNil() {
				break // Errors that a script handles must not cost in proportion to depth.
			}
			stack = slices.Delete(stack, innerFrames, innerFrames+1)
			skipped++
		}
		stack = append(stack, Frame{Proc: fp.at(0).Lambda().title(), Pos: *pc.pos})
	}
	if skipped > 0 {
		stack[innerFrames-1].Skipped = skipped
	}
	return stack
}

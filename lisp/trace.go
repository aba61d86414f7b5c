package lisp

import "slices"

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
	t.fillIn(&located)
	return &located
}

func (t *Thread) fillIn(e *Error) {
	if !e.Pos.IsValid() {
		e.Pos = t.Pos()
	}
	if e.Proc == "" && !e.located {
		e.Proc = t.culprit(e.anonymous)
	}
	var room [innerFrames + outerFrames]Frame
	e.Stack = slices.Concat(e.Stack, t.backtrace(room[:0]))
	e.located, e.forked = true, t.IsFork()
}

// culprit names the builtin that is running, or else the procedure. In the place of
// one that only the standard libraries can call, it names what the script has called.
func (t *Thread) culprit(notBuiltin bool) string {
	b := t.runningBuiltin()
	if b != nil && !notBuiltin && !isPrivate(b.Name) {
		return b.Name
	}
	called := ""
	for fp, pc := range t.frames() {
		var name string
		switch proc := *fp.at(0); {
		case pc == &builtinPC:
			name = proc.Builtin().Name
		case proc.IsStandardProcedure():
			name = proc.Lambda().Name
		case called != "":
			return called
		case pc.builtin != nil && pc != t.pc && !isPrivate(pc.builtin.Name):
			return pc.builtin.Name
		default:
			return proc.Lambda().Name
		}
		if isRaiser := notBuiltin && fp == t.fp && pc == &builtinPC; !isRaiser && !isPrivate(name) && t.in.env.has(name) && !t.in.env.isSyntax(name) {
			called = name
		}
	}
	return called
}

func (t *Thread) backtrace(stack []Frame) []Frame {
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

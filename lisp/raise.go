package lisp

import "slices"

// The builtins that raise exceptions and install what catch.go runs for them.

var exceptionBuiltins = []Builtin{
	{Name: "error", Params: "message irritant ...", Doc: "Raises an error object with a message and the values that it is about.",
		Fn: raiseError, tailCalls: true},
	{Name: "assert", Params: "condition [message irritant ...]", Doc: "Raises an error unless condition is true, and otherwise returns it.",
		Fn: func(t *Thread, args []Value) Value {
			if args[0].Truthy() {
				return args[0]
			}
			e := &Error{Message: "assertion failed", anonymous: true}
			if len(args) > 1 {
				e = scriptError(t, args[1:])
				e.Message = "assertion failed: " + e.Message
			}
			panic(e)
		}},
	{Name: "raise", Params: "obj", Doc: "Raises obj as an exception. Its handler must not return.",
		Fn1: raise, tailCalls: true},
	{Name: "raise-continuable", Params: "obj", Effects: Unknown, Fn1: raiseContinuable,
		Doc: "Raises obj as an exception, and returns what its handler does."},
	{Name: "with-exception-handler", Params: "handler thunk", Effects: Calls0 | Calls1, Fn2: withExceptionHandler,
		Doc: "Calls thunk, and calls handler with whatever that raises."},
	{Name: "error-object?", Params: "obj", Fn1: isErrorObject, Doc: "Returns #t if obj was raised by error or by a builtin."},
	{Name: "error?", Params: "obj", Fn1: isErrorObject, Doc: "Is short for error-object?."},
	{Name: "error-object-message", Params: "error", Doc: "Returns the message of an error object.",
		Fn1: func(_ *Thread, v Value) Value { return String(AsObject[*Error](v, "an error object").Message) }},
	{Name: "error-object-irritants", Params: "error", Effects: Fresh, Doc: "Returns the list of values that an error object is about.",
		Fn1: func(t *Thread, v Value) Value { return t.List(AsObject[*Error](v, "an error object").Irritants...) }},
	{Name: "read-error?", Params: "obj", Doc: "Returns #t if obj was raised by read.",
		Fn1: func(_ *Thread, v Value) Value { return isErrorOf(v, ReadError) }},
	{Name: "file-error?", Params: "obj", Doc: "Returns #t if obj was raised by a failure to use a file.",
		Fn1: func(_ *Thread, v Value) Value { return isErrorOf(v, FileError) }},
}

// raised returns the error that carries v.
func raised(v Value) *Error {
	if e, ok := v.Object().(*Error); ok {
		return e
	}
	return &Error{Class: Raised, Message: "uncaught exception:", Irritants: []Value{v}, anonymous: true}
}

// payload returns what a handler is given for e.
func (e *Error) payload() Value {
	if e.Class == Raised {
		return e.Irritants[0]
	}
	return NewObject(e)
}

// raise is the result of a builtin that ends by raising v. A guard that is near sees it without a panic.
func raise(t *Thread, v Value) Value {
	if h := t.handlers; h != nil && h.guard != nil && t.isNear(h.guard) {
		t.handlers = h.outer.handlers
		if clause := t.offer(h, v); clause.Truthy() {
			return t.escape(h.guard, clause)
		}
	}
	panic(raised(v))
}

func raiseError(t *Thread, args []Value) Value {
	e := scriptError(t, args)
	t.fillIn(e)
	t.Alloc(e.size())
	return raise(t, NewObject(e))
}

func raiseContinuable(t *Thread, v Value) Value {
	handlers := t.handlers
	for h := handlers; h != nil; h = h.outer.handlers {
		t.handlers = h.outer.handlers
		if h.guard != nil {
			if clause := t.offer(h, v); clause.Truthy() {
				panic(h.guard.escapeWith(clause))
			}
		} else if !h.proc.IsNil() {
			result := t.Call1(h.proc, v)
			t.handlers = handlers
			return result
		}
	}
	panic(raised(v))
}

func withExceptionHandler(t *Thread, proc, thunk Value) Value {
	outer := t.dynamic
	t.handlers = &handler{proc: proc.AsProcedure(), outer: outer}
	v := t.Call(thunk.AsProcedure())
	t.dynamic = outer
	return v
}

func guard(t *Thread, body, clauses Value) Value {
	g := new(struct {
		continuation
		handler
	})
	v := t.enter(&g.continuation, func() Value {
		g.handler = handler{proc: clauses, guard: &g.continuation, outer: t.dynamic}
		t.handlers = &g.handler
		return t.Call(body)
	})
	if g.escaped {
		return t.tailCall(v)
	}
	return v
}

func dynamicWind(t *Thread, before, thunk, after Value) Value {
	w := &wind{before: before.AsProcedure(), after: after.AsProcedure(), outer: t.dynamic, level: t.winds.depth() + 1}
	thunk.AsProcedure()
	t.Call(before)
	t.winds = w
	v := t.Call(thunk)
	outer, kept := t.collecting, len(t.kept)
	t.kept = append(t.kept, v)
	t.unwind()
	return t.stopKeeping(outer, kept, v)
}

// scriptError makes the error for a message and irritants. Other Schemes let a
// symbol that names the procedure come first, so that is understood too.
func scriptError(t *Thread, args []Value) *Error {
	e := &Error{anonymous: true}
	if len(args) > 1 && args[0].IsSymbol() && args[1].IsString() {
		e.Proc, args = args[0].SymbolName(), args[1:]
	}
	e.Message, e.Irritants, e.scripted = Text(t, args[0], Display), slices.Clone(args[1:]), true
	return e
}

func isErrorObject(_ *Thread, v Value) Value {
	_, ok := v.Object().(*Error)
	return Bool(ok)
}

func isErrorOf(v Value, class ErrorClass) Value {
	e, ok := v.Object().(*Error)
	return Bool(ok && e.Class == class)
}

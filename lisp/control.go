package lisp

import (
	"fmt"
	"time"
)

// controlBuiltins are the procedures that need the evaluator's insides.
var controlBuiltins = []Builtin{
	{Name: "procedure?", Params: "obj", Doc: "Returns #t if obj can be called.",
		Fn1: func(_ *Thread, v Value) Value { return Bool(v.IsProcedure()) }},
	{Name: "apply", Params: "procedure arg ... list", Effects: Calls0, Fn: apply, tailCalls: true,
		Doc: "Calls procedure with the args followed by the elements of list."},
	{Name: "values", Params: "obj ...", Fn: values,
		Doc: "Returns all its arguments, for call-with-values, let-values or define-values."},
	{Name: "call-with-values", Params: "producer consumer", Effects: Calls0 | Calls1, tailCalls: true,
		Doc: "Calls consumer with the values that producer returns.",
		Fn2: func(t *Thread, producer, consumer Value) Value {
			return t.tailCall(consumer.AsProcedure(), t.Call(producer.AsProcedure()).Values()...)
		}},
	{Name: "call-with-current-continuation", Params: "procedure", Effects: Calls0, Fn1: callWithContinuation, tailCalls: true,
		Doc: "Calls procedure with an escape procedure, which makes this call return its arguments. It works only until this call has returned."},
	{Name: "call/cc", Params: "procedure", Effects: Calls0, Fn1: callWithContinuation, tailCalls: true,
		Doc: "Is short for call-with-current-continuation."},
	{Name: "dynamic-wind", Params: "before thunk after", Effects: Calls0 | Calls1 | Calls2, Fn3: dynamicWind,
		Doc: "Calls before, thunk and after, and returns what thunk does. after is called even if thunk escapes or fails."},
	{Name: "make-parameter", Params: "value [converter]", Effects: Fresh | Calls1, Fn: makeParameter,
		Doc: "Returns a parameter: a procedure that gives value, or what parameterize has put in its place. Each value goes through converter."},

	{Name: "force", Params: "promise", Effects: Unknown, Fn1: force,
		Doc: "Returns the value of promise, computing it the first time. Any other value is returned as it is."},
	{Name: "promise?", Params: "obj", Doc: "Returns #t if obj is a promise.",
		Fn1: func(_ *Thread, v Value) Value { return Bool(isPromise(v)) }},
	{Name: "make-promise", Params: "obj", Doc: "Returns a promise whose value is obj, or obj itself if it is a promise.",
		Fn1: func(t *Thread, v Value) Value {
			if isPromise(v) {
				return v
			}
			return newPromise(t, v, done)
		}},
}

// syntaxHelpers are what special forms expand to. Scripts cannot name them.
var syntaxHelpers = []Builtin{
	{Name: "guard", Params: "body clauses", Effects: Calls0 | Calls1, Fn2: guard, tailCalls: true},
	{Name: "parameterize", Params: "thunk binding ...", Effects: Unknown, Fn: parameterize},
	{Name: "reify", Params: "procedure part ...", Effects: Calls0, Fn: reify},
	{Name: "time", Params: "thunk", Effects: Calls0 | Shared | Clock, Fn1: timeThunk},
	{Name: "delay", Params: "thunk", Effects: Fresh,
		Fn1: func(t *Thread, thunk Value) Value { return newPromise(t, thunk, delayed) }},
	{Name: "delay-force", Params: "thunk", Effects: Fresh,
		Fn1: func(t *Thread, thunk Value) Value { return newPromise(t, thunk, chained) }},
	{Name: "record-type", Params: "like", Effects: Fresh, Fn1: newRecordType},
	{Name: "record-procedure", Params: "type spec", Effects: Fresh, Fn2: newRecordProcedure},
	{Name: "let-values", Params: "values count rest?", Fn3: expectValues},
	{Name: "values-ref", Params: "values index",
		Fn2: func(_ *Thread, v, i Value) Value { return v.Values()[i.Int()] }},
	{Name: "values-tail", Params: "values index", Effects: Fresh,
		Fn2: func(t *Thread, v, i Value) Value { return t.List(v.Values()[i.Int():]...) }},
	{Name: "case-lambda", Params: "count",
		Fn1: func(_ *Thread, n Value) Value {
			panic(&Error{Message: fmt.Sprintf("no clause of case-lambda takes %d arguments", n.Int()), anonymous: true})
		}},
}

func apply(t *Thread, args []Value) Value {
	last := len(args) - 1
	n := args[last].AsListLength()
	frameBytes(n)
	t.Step(n / 16)
	signal := t.tailCall(args[0].AsProcedure(), args[1:last]...)
	for rest := args[last]; rest.IsPair(); rest = rest.Cdr() {
		t.pending = append(t.pending, rest.Car())
	}
	return signal
}

func values(t *Thread, args []Value) Value {
	if len(args) == 1 {
		return args[0]
	}
	t.Alloc(len(args) * ValueSize)
	if len(args) == 2 {
		return Values(args[0], args[1])
	}
	items := make([]Value, len(args))
	copy(items, args)
	return Values(items...)
}

func expectValues(_ *Thread, v, count, orMore Value) Value {
	got, want := len(v.Values()), int(count.Int())
	if got < want && orMore.Bool() {
		Fail("expected at least %d values, got %d", want, got)
	}
	if got != want && !orMore.Bool() {
		Fail("expected %d values, got %d", want, got)
	}
	return v
}

func timeThunk(t *Thread, thunk Value) Value {
	start := time.Now()
	v := t.Call(thunk)
	if w := t.Config().Stderr; w != nil {
		fmt.Fprintf(w, "; %.3f ms\n", time.Since(start).Seconds()*1000)
	}
	return v
}

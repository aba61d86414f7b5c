package library

import (
	"io"

	"github.com/memlisp/memlisp/lisp"
)

// standardPort returns a parameter whose default is one port for each interpreter.
func standardPort(input bool, open func(t *lisp.Thread) *lisp.Port) *lisp.Parameter {
	port := &lisp.Local[*lisp.Port]{New: open}
	return &lisp.Parameter{
		Default: func(t *lisp.Thread) lisp.Value { return port.Get(t).Value() },
		Convert: func(_ *lisp.Thread, v lisp.Value) lisp.Value { return asDirected(v, input).Value() },
	}
}

func hostOutput(t *lisp.Thread, w io.Writer) *lisp.Port {
	if w == nil {
		w = io.Discard
	}
	return lisp.NewOutputPort(t, w, false)
}

var (
	currentInput = standardPort(true, func(t *lisp.Thread) *lisp.Port {
		return lisp.NewInputPort(t, "stdin", t.Config().Stdin, nil, false)
	})
	currentOutput = standardPort(false, func(t *lisp.Thread) *lisp.Port { return hostOutput(t, t.Config().Stdout) })
	currentError  = standardPort(false, func(t *lisp.Thread) *lisp.Port { return hostOutput(t, t.Config().Stderr) })
)

// CurrentInput returns the value of current-input-port.
func CurrentInput(t *lisp.Thread) *lisp.Port { return currentInput.Get(t).Port() }

// CurrentOutput returns the value of current-output-port.
func CurrentOutput(t *lisp.Thread) *lisp.Port { return currentOutput.Get(t).Port() }

var ports = []lisp.Builtin{
	currentInput.Builtin("current-input-port", "Is the parameter that gives the port to read by default."),
	currentOutput.Builtin("current-output-port", "Is the parameter that gives the port to write to by default."),
	currentError.Builtin("current-error-port", "Is the parameter that gives the port for errors and notices."),

	predicate("port?", "Tells whether x is a port.", lisp.Value.IsPort),
	predicate("input-port?", "Tells whether x is a port to read.", func(x lisp.Value) bool { return x.IsPort() && x.Port().IsInput() }),
	predicate("output-port?", "Tells whether x is a port to write to.", func(x lisp.Value) bool { return x.IsPort() && !x.Port().IsInput() }),
	predicate("textual-port?", "Tells whether x is a port of characters.", func(x lisp.Value) bool { return x.IsPort() && !x.Port().IsBinary() }),
	predicate("binary-port?", "Tells whether x is a port of bytes.", func(x lisp.Value) bool { return x.IsPort() && x.Port().IsBinary() }),
	{Name: "input-port-open?", Params: "port", Doc: "Tells whether port can still be read.", Effects: lisp.Shared,
		Fn1: func(_ *lisp.Thread, p lisp.Value) lisp.Value {
			return lisp.Bool(p.AsPort().IsInput() && p.Port().IsOpen())
		}},
	{Name: "output-port-open?", Params: "port", Doc: "Tells whether port can still be written to.", Effects: lisp.Shared,
		Fn1: func(_ *lisp.Thread, p lisp.Value) lisp.Value {
			return lisp.Bool(!p.AsPort().IsInput() && p.Port().IsOpen())
		}},

	{Name: "close-port", Params: "port", Doc: "Closes port, unless it is closed.", Effects: lisp.Shared,
		Fn1: func(_ *lisp.Thread, p lisp.Value) lisp.Value { p.AsPort().Close(); return lisp.Unspecified }},
	{Name: "close-input-port", Params: "port", Doc: "Is close-port for an input port.", Effects: lisp.Shared,
		Fn1: func(_ *lisp.Thread, p lisp.Value) lisp.Value { asDirected(p, true).Close(); return lisp.Unspecified }},
	{Name: "close-output-port", Params: "port", Doc: "Is close-port for an output port.", Effects: lisp.Shared,
		Fn1: func(_ *lisp.Thread, p lisp.Value) lisp.Value { asDirected(p, false).Close(); return lisp.Unspecified }},
	{Name: "call-with-port", Params: "port f", Doc: "Returns (f port), and closes port if f returns.",
		Effects: lisp.Shared | lisp.Calls1, Fn2: callWithPort},

	{Name: "open-input-string", Params: "string", Doc: "Returns a port that reads string.", Effects: lisp.Fresh,
		Fn1: func(t *lisp.Thread, s lisp.Value) lisp.Value {
			return lisp.NewStringPort(t, s.AsString(), false).Value()
		}},
	{Name: "open-input-bytevector", Params: "bytevector", Doc: "Returns a port that reads a copy of bytevector.", Effects: lisp.Fresh,
		Fn1: func(t *lisp.Thread, b lisp.Value) lisp.Value {
			t.Alloc(len(b.AsBytevector()))
			return lisp.NewStringPort(t, string(b.Bytevector()), true).Value()
		}},
	{Name: "open-output-string", Doc: "Returns a port that collects text for get-output-string.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, _ []lisp.Value) lisp.Value { return lisp.NewOutputPort(t, nil, false).Value() }},
	{Name: "open-output-bytevector", Doc: "Returns a port that collects bytes for get-output-bytevector.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, _ []lisp.Value) lisp.Value { return lisp.NewOutputPort(t, nil, true).Value() }},
	{Name: "get-output-string", Params: "port", Doc: "Returns the text that has been written to port.", Effects: lisp.Shared,
		Fn1: func(_ *lisp.Thread, p lisp.Value) lisp.Value {
			return lisp.String(collected(p, "open-output-string", false))
		}},
	{Name: "get-output-bytevector", Params: "port", Doc: "Returns the bytes that have been written to port.", Effects: lisp.Shared | lisp.Fresh,
		Fn1: func(t *lisp.Thread, p lisp.Value) lisp.Value {
			return bytevectorOf(t, collected(p, "open-output-bytevector", true))
		}},
	{Name: "call-with-output-string", Params: "f", Doc: "Calls f with a new port, and returns the text that it wrote there.", Effects: lisp.Calls0,
		Fn1: func(t *lisp.Thread, f lisp.Value) lisp.Value {
			return outputOf(t, func(port lisp.Value) { t.Call1(f, port) })
		}},
	{Name: "with-output-to-string", Params: "thunk", Effects: lisp.Shared | lisp.Calls0,
		Doc: "Calls thunk, and returns the text that it wrote to the current output port.",
		Fn1: func(t *lisp.Thread, thunk lisp.Value) lisp.Value {
			return outputOf(t, func(port lisp.Value) { currentOutput.With(t, port, func() lisp.Value { return t.Call(thunk) }) })
		}},
}

func asDirected(v lisp.Value, input bool) *lisp.Port {
	switch {
	case v.IsPort() && v.Port().IsInput() == input:
		return v.Port()
	case input:
		panic(lisp.Expected("an input port", v))
	}
	panic(lisp.Expected("an output port", v))
}

// portAt returns the optional port at args[i], or else the value of current.
// A port that was given must be binary or textual, as asked. The standard ports
// carry both, so that a script can be a filter of bytes.
func portAt(t *lisp.Thread, args []lisp.Value, i int, current *lisp.Parameter, binary bool) *lisp.Port {
	if i >= len(args) {
		return current.Get(t).Port()
	}
	switch port := asDirected(args[i], current == currentInput); {
	case port.IsBinary() == binary, args[i] == current.Default(t):
		return port
	case binary:
		panic(lisp.Expected("a binary port", args[i]))
	}
	panic(lisp.Expected("a textual port", args[i]))
}

func callWithPort(t *lisp.Thread, port, f lisp.Value) lisp.Value {
	result := t.Call1(f, port.As(lisp.KindPort))
	port.Port().Close()
	return result
}

func collected(v lisp.Value, opener string, binary bool) string {
	content, collects := v.AsPort().Collected()
	if !collects || v.Port().IsBinary() != binary {
		panic(lisp.Expected("a port from "+opener, v))
	}
	return content
}

func outputOf(t *lisp.Thread, write func(port lisp.Value)) lisp.Value {
	port := lisp.NewOutputPort(t, nil, false)
	write(port.Value())
	text, _ := port.Collected()
	return lisp.String(text)
}

package builtins

import (
	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/codec"
	"github.com/memlisp/memlisp/lisp/library"
)

var resultRowBuiltins = []lisp.Builtin{
	{
		Name: "resultrow", Params: "row", Effects: lisp.Shared,
		Doc: "Sends a row, a list of names and values in turn, to the host. The command prints it as a line of JSON.",
		Fn1: resultRow,
	},
}

func resultRow(t *lisp.Thread, row lisp.Value) lisp.Value {
	if n, ok := row.ListLength(); !ok || n%2 != 0 {
		panic(lisp.Expected(`names and values in turn, as in ("a" 1 "b" 2)`, row))
	}
	if handle := SessionOf(t).ResultRow; handle != nil {
		handle(t, row)
		return lisp.Unspecified
	}
	line, held := append(make([]byte, 0, 128), '{'), 0
	defer func() { t.Release(held) }()
	for ; row.IsPair(); row = row.Cdr().Cdr() {
		if len(line) > 1 {
			line = append(line, ',')
		}
		name := row.Car().AsName()
		var err error
		line, err = datum.AppendJSON(append(datum.AppendJSONString(line, name), ':'), codec.Encode(t, row.Cdr().Car()))
		if err != nil {
			lisp.Fail("column %q: %w", name, err)
		}
		t.Hold(len(line) - held)
		held = len(line)
	}
	library.CurrentOutput(t).Write(t, append(line, "}\n"...))
	return lisp.Unspecified
}

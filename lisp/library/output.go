package library

import "github.com/memlisp/memlisp/lisp"

var outputs = []lisp.Builtin{
	printing("display", "Prints x for people: strings, characters and dates appear as plain text.", lisp.Display),
	printing("write", "Prints x so that read gives an equal value. Cycles get labels such as #0=.", lisp.Write),
	printing("write-shared", "Is write, with a label on everything that appears twice.", lisp.WriteShared),
	printing("write-simple", "Is write. It labels cycles too, where it might otherwise never end.", lisp.Write),
	{Name: "print", Params: "x ...", Doc: "Displays each x, and then a newline.", Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			port := CurrentOutput(t)
			for _, x := range args {
				port.Print(t, x, lisp.Display)
			}
			port.WriteString(t, "\n")
			return lisp.Unspecified
		}},
	{Name: "newline", Params: "[port]", Doc: "Ends the line.", Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			portAt(t, args, 0, currentOutput, false).WriteString(t, "\n")
			return lisp.Unspecified
		}},
	{Name: "write-char", Params: "char [port]", Doc: "Writes a character as plain text.", Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			portAt(t, args, 1, currentOutput, false).WriteString(t, stringOfChars(t, args[:1]).Str())
			return lisp.Unspecified
		}},
	{Name: "write-string", Params: "string [port start end]", Effects: lisp.Shared,
		Doc: "Writes the characters of string from start up to end, as plain text.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			portAt(t, args, 1, currentOutput, false).WriteString(t, charRange(t, args[0], args, 2))
			return lisp.Unspecified
		}},
	{Name: "write-u8", Params: "byte [port]", Doc: "Writes a byte.", Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			portAt(t, args, 1, currentOutput, true).Write(t, []byte{asByte(args[0])})
			return lisp.Unspecified
		}},
	{Name: "write-bytevector", Params: "bytevector [port start end]", Doc: "Writes the bytes from start up to end.", Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			portAt(t, args, 1, currentOutput, true).Write(t, part(args[0].AsBytevector(), args, 2))
			return lisp.Unspecified
		}},
	{Name: "flush-output-port", Params: "[port]", Doc: "Passes on what port has buffered.", Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			asDirected(lisp.Optional(args, 0, currentOutput.Get(t)), false).Flush()
			return lisp.Unspecified
		}},
}

func printing(name, doc string, style lisp.Style) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: "x [port]", Doc: doc, Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			portAt(t, args, 1, currentOutput, false).Print(t, args[0], style)
			return lisp.Unspecified
		}}
}

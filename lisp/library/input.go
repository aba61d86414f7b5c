package library

import "github.com/memlisp/memlisp/lisp"

var inputs = []lisp.Builtin{
	{Name: "eof-object", Doc: "Returns the value that reading gives at the end of the input.",
		Fn: func(*lisp.Thread, []lisp.Value) lisp.Value { return lisp.EOF }},
	predicate("eof-object?", "Tells whether x is what reading gives at the end of the input.", func(x lisp.Value) bool { return x == lisp.EOF }),

	reading("read", "Reads a datum, as write prints it.", false,
		func(t *lisp.Thread, port *lisp.Port) lisp.Value { return port.Read(t) }),
	reading("read-char", "Reads a character.", false,
		func(t *lisp.Thread, port *lisp.Port) lisp.Value {
			return charOrEOF(port.Take(t, len(port.PeekChars(t, 1))))
		}),
	reading("peek-char", "Returns the character that read-char would read.", false,
		func(t *lisp.Thread, port *lisp.Port) lisp.Value { return charOrEOF(port.PeekChars(t, 1)) }),
	reading("read-line", "Reads a line, and returns it without its LF, CRLF or CR.", false,
		func(t *lisp.Thread, port *lisp.Port) lisp.Value {
			if line, ok := port.ReadLine(t); ok {
				return copyOfText(t, line)
			}
			return lisp.EOF
		}),
	reading("char-ready?", "Tells whether read-char would surely not have to wait.", false, isReady),
	{Name: "read-string", Params: "n [port]", Doc: "Reads n characters, or fewer at the end of the input.", Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			n, port := args[0].AsCount(), portAt(t, args, 1, currentInput, false)
			if text := port.Take(t, len(port.PeekChars(t, n))); text != "" || n == 0 {
				return copyOfText(t, text)
			}
			return lisp.EOF
		}},

	reading("read-u8", "Reads a byte.", true, func(t *lisp.Thread, port *lisp.Port) lisp.Value { return byteOrEOF(port.Take(t, 1)) }),
	reading("peek-u8", "Returns the byte that read-u8 would read.", true,
		func(t *lisp.Thread, port *lisp.Port) lisp.Value { return byteOrEOF(port.Peek(t, 1)) }),
	reading("u8-ready?", "Tells whether read-u8 would surely not have to wait.", true, isReady),
	{Name: "read-bytevector", Params: "n [port]", Doc: "Reads n bytes, or fewer at the end of the input.", Effects: lisp.Shared | lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			n := args[0].AsCount()
			if content := portAt(t, args, 1, currentInput, true).Take(t, n); content != "" || n == 0 {
				return bytevectorOf(t, content)
			}
			return lisp.EOF
		}},
	{Name: "read-bytevector!", Params: "bytevector [port start end]", Effects: lisp.Shared | lisp.Mutates0,
		Doc: "Reads bytes into bytevector from start up to end, and returns how many there were.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			room := part(args[0].AsMutable().AsBytevector(), args, 2)
			if n := copy(room, portAt(t, args, 1, currentInput, true).Take(t, len(room))); n > 0 || len(room) == 0 {
				return lisp.Int(int64(n))
			}
			return lisp.EOF
		}},
}

// reading defines a procedure whose one argument is an optional input port.
func reading(name, doc string, binary bool, read func(*lisp.Thread, *lisp.Port) lisp.Value) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: "[port]", Doc: doc, Effects: lisp.Shared | lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return read(t, portAt(t, args, 0, currentInput, binary))
		}}
}

func isReady(_ *lisp.Thread, port *lisp.Port) lisp.Value { return lisp.Bool(port.Ready()) }

func charOrEOF(text string) lisp.Value {
	if text == "" {
		return lisp.EOF
	}
	c, _ := cutChar(text)
	return c
}

func byteOrEOF(content string) lisp.Value {
	if content == "" {
		return lisp.EOF
	}
	return lisp.Int(int64(content[0]))
}

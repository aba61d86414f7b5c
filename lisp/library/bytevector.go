package library

import (
	"unicode/utf8"

	"github.com/memlisp/memlisp/lisp"
)

var bytevectors = []lisp.Builtin{
	predicate("bytevector?", "Tells whether x is a bytevector.", lisp.Value.IsBytevector),
	{Name: "bytevector", Params: "byte ...", Doc: "Returns a new bytevector of its arguments.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			b := newBytes(t, len(args))
			for i, x := range args {
				b[i] = asByte(x)
			}
			return lisp.Bytevector(b)
		}},
	{Name: "make-bytevector", Params: "n [fill]", Doc: "Returns a new bytevector of n bytes, each fill or 0.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			b := newBytes(t, args[0].AsCount())
			if len(args) > 1 {
				fillWith(t, b, asByte(args[1]))
			}
			return lisp.Bytevector(b)
		}},
	{Name: "bytevector-length", Params: "bytevector", Doc: "Returns the number of bytes in bytevector.",
		Fn1: func(_ *lisp.Thread, v lisp.Value) lisp.Value { return lisp.Int(int64(len(v.AsBytevector()))) }},
	{Name: "bytevector-u8-ref", Params: "bytevector k", Doc: "Returns byte k of bytevector, counted from 0.",
		Fn2: func(_ *lisp.Thread, v, k lisp.Value) lisp.Value {
			b := v.AsBytevector()
			return lisp.Int(int64(b[k.AsIndex(len(b))]))
		}},
	{Name: "bytevector-u8-set!", Params: "bytevector k byte", Doc: "Makes byte element k of bytevector.", Effects: lisp.Mutates0,
		Fn3: func(_ *lisp.Thread, v, k, x lisp.Value) lisp.Value {
			b := v.AsMutable().AsBytevector()
			b[k.AsIndex(len(b))] = asByte(x)
			return lisp.Unspecified
		}},
	{Name: "bytevector-copy", Params: "bytevector [start end]", Effects: lisp.Fresh,
		Doc: "Returns a new bytevector of the bytes from start up to end.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return bytevectorOf(t, part(args[0].AsBytevector(), args, 1))
		}},
	{Name: "bytevector-copy!", Params: "to at from [start end]", Effects: lisp.Mutates0,
		Doc: "Copies the bytes of from, between start and end, into to at the index at. The two may overlap.",
		Fn:  func(t *lisp.Thread, args []lisp.Value) lisp.Value { return copyInto(t, args, lisp.Value.AsBytevector) }},
	{Name: "bytevector-append", Params: "bytevector ...", Doc: "Returns a new bytevector of the bytes of them all.", Effects: lisp.Fresh,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return lisp.Bytevector(joined(t, args, lisp.Value.AsBytevector, newBytes))
		}},
	{Name: "utf8->string", Params: "bytevector [start end]", Doc: "Returns the string that the bytes from start up to end encode.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			if anyNil(args) {
				return lisp.Nil
			}
			b := part(args[0].AsBytevector(), args, 1)
			if !utf8.Valid(b) {
				panic(lisp.Expected("bytes that are UTF-8", lisp.Bytevector(b)))
			}
			t.Alloc(len(b))
			return lisp.String(string(b))
		}},
}

func asByte(x lisp.Value) byte {
	if !x.IsInt() || x.Int() < 0 || x.Int() > 0xFF {
		panic(lisp.Expected("a byte from 0 to 255", x))
	}
	return byte(x.Int())
}

func newBytes(t *lisp.Thread, n int) []byte {
	t.AllocN(n, 1)
	return make([]byte, n)
}

func bytevectorOf[T string | []byte](t *lisp.Thread, content T) lisp.Value {
	b := newBytes(t, len(content))
	copy(b, content)
	return lisp.Bytevector(b)
}

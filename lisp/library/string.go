package library

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/memlisp/memlisp/lisp"
)

var stringBasics = slices.Concat(
	[]lisp.Builtin{
		predicate("string?", "Tells whether x is a string.", lisp.Value.IsString),
		predicate("symbol?", "Tells whether x is a symbol.", lisp.Value.IsSymbol),
		{Name: "symbol=?", Params: "a b c ...", Doc: "Tells whether the symbols are all the same.",
			Fn: func(_ *lisp.Thread, args []lisp.Value) lisp.Value { return allSame(args, lisp.KindSymbol) }},
		{Name: "string-length", Params: "string", Doc: "Returns the number of characters in string.", Fn1: stringLength},
		{Name: "string-ref", Params: "string k", Doc: "Returns character k of string, counted from 0.", Fn2: stringRef},
		stringMutator("string-set!", "string k char"),
		stringMutator("string-fill!", "string fill [start end]"),
		stringMutator("string-copy!", "to at from [start end]"),
	},
	orderings("string", "the strings", func(order lisp.Order) binary {
		return func(t *lisp.Thread, a, b lisp.Value) lisp.Value {
			if !a.IsString() || !b.IsString() {
				return nilOrMismatch(a, b, lisp.KindString)
			}
			t.StepOver(a)
			return inOrder(order, a.Str(), b.Str())
		}
	}),
	nilSafe([]lisp.Builtin{
		{Name: "string", Params: "char ...", Doc: "Returns a string of its arguments.", Fn: stringOfChars},
		{Name: "make-string", Params: "n [char]", Doc: "Returns a string of n characters, each char or a space.",
			Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
				n, fill := args[0].AsCount(), string(lisp.Optional(args, 1, lisp.Char(' ')).AsChar())
				t.AllocN(n, len(fill))
				return lisp.String(strings.Repeat(fill, n))
			}},
		{Name: "string-append", Params: "string ...", Doc: "Returns the strings joined into one.",
			Fn2: func(t *lisp.Thread, a, b lisp.Value) lisp.Value { return lisp.Concat(t, a, b) },
			Fn:  func(t *lisp.Thread, args []lisp.Value) lisp.Value { return lisp.Concat(t, args...) }},
		{Name: "substring", Params: "string start [end]", Doc: "Returns the characters of string from start up to end.", Fn: substring},
		{Name: "string-copy", Params: "string [start end]", Doc: "Is substring, with the start optional too.", Fn: substring},

		{Name: "string->list", Params: "string [start end]", Doc: "Returns a list of the characters from start up to end.", Effects: lisp.Fresh,
			Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
				var list listBuilder
				for _, r := range charRange(t, args[0], args, 1) {
					t.Step(1)
					list.add(t, lisp.Char(r))
				}
				return list.list()
			}},
		{Name: "list->string", Params: "chars", Doc: "Returns a string of the characters in a list.",
			Fn1: func(t *lisp.Thread, list lisp.Value) lisp.Value {
				var text strings.Builder
				text.Grow(listLength(t, list))
				for c := range list.Items() {
					text.WriteRune(c.AsChar())
				}
				return t.String(text.String())
			}},
		{Name: "string->vector", Params: "string [start end]", Doc: "Returns a vector of the characters from start up to end.", Effects: lisp.Fresh,
			Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
				text := charRange(t, args[0], args, 1)
				elements := newElements(t, utf8.RuneCountInString(text))
				for i := range elements {
					elements[i], text = cutChar(text)
				}
				return lisp.Vector(elements)
			}},
		{Name: "vector->string", Params: "vector [start end]", Doc: "Returns a string of the characters from start up to end.",
			Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
				return stringOfChars(t, part(args[0].AsVector(), args, 1))
			}},
		{Name: "string->utf8", Params: "string [start end]", Effects: lisp.Fresh,
			Doc: "Returns a bytevector that encodes the characters from start up to end.",
			Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
				return bytevectorOf(t, charRange(t, args[0], args, 1))
			}},
		{Name: "symbol->string", Params: "symbol", Doc: "Returns the name of symbol.",
			Fn1: func(_ *lisp.Thread, s lisp.Value) lisp.Value { return lisp.String(s.AsSymbol()) }},
		{Name: "string->symbol", Params: "string", Doc: "Returns the symbol with that name.",
			Fn1: func(t *lisp.Thread, s lisp.Value) lisp.Value {
				t.Alloc(lisp.SymbolSize + len(s.AsString()))
				return lisp.Symbol(s.Str())
			}},
	}),
)

func stringMutator(name, params string) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: params, Doc: "Raises an error, since strings cannot be changed.",
		Fn: func(*lisp.Thread, []lisp.Value) lisp.Value {
			panic(lisp.Errorf("changing a string in place is not supported: build a new one with string-append or list->string"))
		}}
}

func stringLength(t *lisp.Thread, s lisp.Value) lisp.Value {
	if !s.IsString() {
		return nilOrMismatch(s, s, lisp.KindString)
	}
	return lisp.Int(int64(t.RuneCount(s.Str())))
}

func stringRef(t *lisp.Thread, s, k lisp.Value) lisp.Value {
	if s.IsString() && k.IsInt() && k.Int() >= 0 {
		if at := t.RuneOffset(s.Str(), int(k.Int())); uint(at) < uint(len(s.Str())) {
			r, _ := utf8.DecodeRuneInString(s.Str()[at:])
			return lisp.Char(r)
		}
	}
	if !s.IsNil() && !k.IsNil() {
		k.AsIndex(t.RuneCount(s.AsString()))
	}
	return lisp.Nil
}

// cutChar splits text, which must not be empty, after its first character.
func cutChar(text string) (lisp.Value, string) {
	r, size := utf8.DecodeRuneInString(text)
	return lisp.Char(r), text[size:]
}

// charRange returns the text of s that the optional start and end at args[i] select.
func charRange(t *lisp.Thread, s lisp.Value, args []lisp.Value, i int) string {
	text := s.AsString()
	if len(args) <= i {
		return text
	}
	length := t.RuneCount(text)
	start, end := lisp.AsRange(args, i, length)
	if length == len(text) {
		return text[start:end]
	}
	return text[t.RuneOffset(text, start):t.RuneOffset(text, end)]
}

// maxSharedString is the length up to which a part of a string refers to the
// whole. Parts of longer ones are copied, or they would keep it alive uncounted.
const maxSharedString = 64

func substring(t *lisp.Thread, args []lisp.Value) lisp.Value {
	text := charRange(t, args[0], args, 1)
	if len(args[0].Str()) <= maxSharedString && len(text) < len(args[0].Str()) {
		return lisp.String(text)
	}
	return copyOfText(t, text)
}

func copyOfText(t *lisp.Thread, text string) lisp.Value {
	t.Alloc(len(text))
	return lisp.String(strings.Clone(text))
}

// asciiText holds each one-byte string, so that making one allocates nothing.
var asciiText = func() string {
	var all [utf8.RuneSelf]byte
	for i := range all {
		all[i] = byte(i)
	}
	return string(all[:])
}()

func stringOfChars(t *lisp.Thread, chars []lisp.Value) lisp.Value {
	if len(chars) == 1 {
		if c := chars[0].AsChar(); c < utf8.RuneSelf {
			return lisp.String(asciiText[c : c+1])
		}
	}
	var text strings.Builder
	text.Grow(len(chars))
	for _, c := range chars {
		text.WriteRune(c.AsChar())
	}
	return t.String(text.String())
}

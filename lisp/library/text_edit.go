package library

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/memlisp/memlisp/lisp"
)

var textEdits = nilSafe([]lisp.Builtin{
	{Name: "concat", Params: "x ...", Doc: "Joins its arguments, as display prints them, into one string. It gives nil if any is nil.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			for i, x := range args {
				if !x.IsString() {
					args[i] = lisp.String(lisp.Text(t, x, lisp.Display))
				}
			}
			return lisp.Concat(t, args...)
		}},
	{Name: "string-join", Params: "list [separator]", Fn: joinText,
		Doc: "Joins the elements of a list or vector, as concat does, with separator (a space) between them."},
	{Name: "string-split", Params: "string [separator]", Effects: lisp.Fresh,
		Doc: "Returns the parts of string between each separator, a string or character. Without one, returns the words between white space.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			s := scanned(t, args[0])
			if len(args) == 1 {
				return listOfPieces(t, s, strings.FieldsSeq(s))
			}
			return listOfPieces(t, s, strings.SplitSeq(s, stringOrChar(args[1])))
		}},
	{Name: "string-replace", Params: "string old new", Doc: "Replaces each old in string with new.",
		Fn3: func(t *lisp.Thread, s, old, replacement lisp.Value) lisp.Value {
			text, from, to := scanned(t, s), stringOrChar(old), stringOrChar(replacement)
			n := strings.Count(text, from)
			if n == 0 {
				return s
			}
			t.Step(n)
			t.AllocN(1, len(text)+n*(len(to)-len(from)))
			return lisp.String(strings.Replace(text, from, to, n))
		}},
	{Name: "string-reverse", Params: "string", Doc: "Returns the characters of string in reverse order.",
		Fn1: func(t *lisp.Thread, s lisp.Value) lisp.Value {
			text := s.AsString()
			t.Alloc(len(text))
			var out strings.Builder
			out.Grow(len(text))
			for text != "" {
				t.Step(1)
				_, size := utf8.DecodeLastRuneInString(text)
				out.WriteString(text[len(text)-size:])
				text = text[:len(text)-size]
			}
			return lisp.String(out.String())
		}},

	{Name: "string-trim", Params: "string [characters]", Effects: lisp.Calls1,
		Doc: "Removes white space, or characters, from both ends. " + aboutCharacters,
		Fn:  func(t *lisp.Thread, args []lisp.Value) lisp.Value { return trimText(t, args, strings.TrimFunc) }},
	{Name: "string-trim-both", Params: "string [characters]", Effects: lisp.Calls1, Doc: "Is string-trim.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value { return trimText(t, args, strings.TrimFunc) }},
	{Name: "string-trim-left", Params: "string [characters]", Effects: lisp.Calls1, Doc: "Is string-trim at the start only.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value { return trimText(t, args, strings.TrimLeftFunc) }},
	{Name: "string-trim-right", Params: "string [characters]", Effects: lisp.Calls1, Doc: "Is string-trim at the end only.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value { return trimText(t, args, strings.TrimRightFunc) }},

	{Name: "string-pad", Params: "string width [character]", Doc: "Is string-pad-left.", Fn: padLeft},
	{Name: "string-pad-left", Params: "string width [character]", Fn: padLeft,
		Doc: "Makes string width characters long, by adding character (a space) at its start or by cutting its start off."},
	{Name: "string-pad-right", Params: "string width [character]", Doc: "Is string-pad-left at the end of string.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			s, width := args[0].AsString(), args[1].AsCount()
			if n := t.RuneCount(s); n < width {
				return lisp.Concat(t, args[0], padding(t, args, width-n))
			}
			return piece(t, s, s[:t.RuneOffset(s, width)])
		}},
})

func stringOrChar(v lisp.Value) string {
	if v.IsChar() {
		return string(v.Char())
	}
	return v.AsString()
}

// piece returns part of whole, as substring would.
func piece(t *lisp.Thread, whole, part string) lisp.Value {
	if len(whole) <= maxSharedString {
		return lisp.String(part)
	}
	return copyOfText(t, part)
}

func listOfPieces(t *lisp.Thread, whole string, parts iter.Seq[string]) lisp.Value {
	var out listBuilder
	for part := range parts {
		t.Step(1)
		out.add(t, piece(t, whole, part))
	}
	return out.list()
}

// builtText returns what was written to a port made only to build a string.
func builtText(out *lisp.Port) lisp.Value {
	text, _ := out.Collected()
	return lisp.String(text)
}

func joinText(t *lisp.Thread, args []lisp.Value) lisp.Value {
	items, separator := sequenceItems(t, args[0]), stringOrChar(lisp.Optional(args, 1, lisp.String(" ")))
	if anyNil(items) {
		return lisp.Nil
	}
	var out lisp.Port
	for i, item := range items {
		t.Step(1)
		if i > 0 {
			out.WriteString(t, separator)
		}
		out.Print(t, item, lisp.Display)
	}
	return builtText(&out)
}

func trimText(t *lisp.Thread, args []lisp.Value, trim func(string, func(rune) bool) string) lisp.Value {
	s, unwanted := scanned(t, args[0]), unicode.IsSpace
	if len(args) > 1 {
		unwanted = characterTest(t, args[1])
	}
	return piece(t, s, trim(s, unwanted))
}

func padLeft(t *lisp.Thread, args []lisp.Value) lisp.Value {
	s, width := args[0].AsString(), args[1].AsCount()
	n := t.RuneCount(s)
	if n < width {
		return lisp.Concat(t, padding(t, args, width-n), args[0])
	}
	return piece(t, s, s[t.RuneOffset(s, n-width):])
}

func padding(t *lisp.Thread, args []lisp.Value, n int) lisp.Value {
	filler := lisp.Optional(args, 2, lisp.String(" "))
	one := stringOrChar(filler)
	if utf8.RuneCountInString(one) != 1 {
		panic(lisp.Expected("one character to pad with", filler))
	}
	t.AllocN(n, len(one))
	return lisp.String(strings.Repeat(one, n))
}

package library

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/transform"

	"github.com/memlisp/memlisp/lisp"
)

var letterCase = append(
	orderings("string-ci", "the strings, whatever their case,", func(order lisp.Order) binary {
		return func(t *lisp.Thread, a, b lisp.Value) lisp.Value {
			if !a.IsString() || !b.IsString() {
				return nilOrMismatch(a, b, lisp.KindString)
			}
			return inOrder(order, foldCase(t, a).Str(), foldCase(t, b).Str())
		}
	}),
	nilSafe([]lisp.Builtin{
		{Name: "string-upcase", Params: "string", Doc: "Returns string in upper case.",
			Fn1: func(t *lisp.Thread, s lisp.Value) lisp.Value {
				return changeCase(t, s, strings.ToUpper, func() cases.Caser { return cases.Upper(language.Und) })
			}},
		{Name: "string-downcase", Params: "string", Doc: "Returns string in lower case.",
			Fn1: func(t *lisp.Thread, s lisp.Value) lisp.Value {
				return changeCase(t, s, strings.ToLower, func() cases.Caser { return cases.Lower(language.Und) })
			}},
		{Name: "string-foldcase", Params: "string", Doc: "Returns the form of string by which string-ci=? compares.", Fn1: foldCase},
	})...,
)

func foldCase(t *lisp.Thread, s lisp.Value) lisp.Value {
	return changeCase(t, s, strings.ToLower, func() cases.Caser { return cases.Fold() })
}

// changeCase needs Unicode's full rules, by which ß becomes SS, only beyond ASCII.
func changeCase(t *lisp.Thread, s lisp.Value, ascii func(string) string, full func() cases.Caser) lisp.Value {
	text := s.AsString()
	t.Alloc(len(text))
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return t.String(transformed(t, full(), text))
		}
	}
	return lisp.String(ascii(text))
}

// transformed takes a long text in pieces, so that it can be cancelled.
func transformed(t *lisp.Thread, caser cases.Caser, text string) string {
	const piece = 64 << 10
	if len(text) <= piece {
		return caser.String(text)
	}
	var out strings.Builder
	out.Grow(len(text))
	for r := transform.NewReader(strings.NewReader(text), caser); ; t.Poll() {
		_, err := io.CopyN(&out, r, piece)
		if errors.Is(err, io.EOF) {
			return out.String()
		}
		lisp.Check(err)
	}
}

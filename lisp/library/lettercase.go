package library

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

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
			return t.String(full().String(text))
		}
	}
	return lisp.String(ascii(text))
}

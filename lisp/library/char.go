package library

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/memlisp/memlisp/lisp"
)

var chars = slices.Concat(
	[]lisp.Builtin{predicate("char?", "Tells whether x is a character.", lisp.Value.IsChar)},
	orderings("char", "the characters", func(order lisp.Order) binary {
		return func(_ *lisp.Thread, a, b lisp.Value) lisp.Value {
			if !a.IsChar() || !b.IsChar() {
				return nilOrMismatch(a, b, lisp.KindChar)
			}
			return inOrder(order, a.Char(), b.Char())
		}
	}),
	orderings("char-ci", "the characters, whatever their case,", func(order lisp.Order) binary {
		return func(_ *lisp.Thread, a, b lisp.Value) lisp.Value {
			if !a.IsChar() || !b.IsChar() {
				return nilOrMismatch(a, b, lisp.KindChar)
			}
			return inOrder(order, foldRune(a.Char()), foldRune(b.Char()))
		}
	}),
	[]lisp.Builtin{
		charTest("char-alphabetic?", "a letter", func(r rune) bool {
			return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Nl, unicode.Other_Alphabetic)
		}),
		charTest("char-numeric?", "a decimal digit, in any script", unicode.IsDigit),
		charTest("char-whitespace?", "white space", unicode.IsSpace),
		charTest("char-upper-case?", "an upper-case letter", func(r rune) bool {
			return unicode.IsUpper(r) || unicode.Is(unicode.Other_Uppercase, r)
		}),
		charTest("char-lower-case?", "a lower-case letter", func(r rune) bool {
			return unicode.IsLower(r) || unicode.Is(unicode.Other_Lowercase, r)
		}),
		charFunction("char-upcase", "Returns char in upper case.", func(r rune) lisp.Value { return lisp.Char(unicode.ToUpper(r)) }),
		charFunction("char-downcase", "Returns char in lower case.", func(r rune) lisp.Value { return lisp.Char(unicode.ToLower(r)) }),
		charFunction("char-foldcase", "Returns the form of char by which char-ci=? compares.",
			func(r rune) lisp.Value { return lisp.Char(foldRune(r)) }),
		charFunction("digit-value", "Returns the value of a decimal digit in any script, or #f.", digitValue),
		charFunction("char->integer", "Returns the Unicode number of char.", func(r rune) lisp.Value { return lisp.Int(int64(r)) }),
	},
	nilSafe([]lisp.Builtin{
		{Name: "integer->char", Params: "n", Doc: "Returns the character with the Unicode number n.",
			Fn1: func(_ *lisp.Thread, n lisp.Value) lisp.Value {
				if r := rune(n.AsInt()); int64(r) == n.Int() && utf8.ValidRune(r) {
					return lisp.Char(r)
				}
				panic(lisp.Expected("the number of a Unicode character", n))
			}},
	}),
)

type binary = func(t *lisp.Thread, a, b lisp.Value) lisp.Value

// orderings defines the five comparisons prefix=? to prefix>=?.
func orderings(prefix, subject string, test func(lisp.Order) binary) []lisp.Builtin {
	define := func(operator, meaning string, order lisp.Order) lisp.Builtin {
		return chain(prefix+operator+"?", "Tells whether "+subject+" "+meaning+".", test(order))
	}
	return []lisp.Builtin{
		define("=", "are all the same", lisp.Same),
		define("<", "increase", lisp.Less),
		define(">", "decrease", lisp.Greater),
		define("<=", "never decrease", lisp.Less|lisp.Same),
		define(">=", "never increase", lisp.Greater|lisp.Same),
	}
}

func inOrder[T rune | string](order lisp.Order, a, b T) lisp.Value {
	switch {
	case a == b:
		order &= lisp.Same
	case order != lisp.Same && a < b:
		order &= lisp.Less
	default:
		order &= lisp.Greater
	}
	return lisp.Bool(order != 0)
}

// nilOrMismatch handles two operands that are not both of the kind wanted.
func nilOrMismatch(a, b lisp.Value, kind lisp.Kind) lisp.Value {
	if !a.IsNil() && !b.IsNil() {
		a.As(kind)
		b.As(kind)
	}
	return lisp.Nil
}

func charFunction(name, doc string, f func(rune) lisp.Value) lisp.Builtin {
	return lisp.Builtin{Name: name, Params: "char", Doc: doc, Fn1: func(_ *lisp.Thread, c lisp.Value) lisp.Value {
		if !c.IsChar() {
			return nilOrMismatch(c, c, lisp.KindChar)
		}
		return f(c.Char())
	}}
}

func charTest(name, meaning string, holds func(rune) bool) lisp.Builtin {
	return charFunction(name, "Tells whether char is "+meaning+".", func(r rune) lisp.Value { return lisp.Bool(holds(r)) })
}

func foldRune(r rune) rune {
	if r == 'İ' || r == 'ı' { // they fold to i only in Turkish
		return r
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// digitValue relies on Unicode placing decimal digits in runs from 0 to 9.
func digitValue(r rune) lisp.Value {
	if !unicode.IsDigit(r) {
		return lisp.False
	}
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return lisp.Int(int64(r-zero) % 10)
}

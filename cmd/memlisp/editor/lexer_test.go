package editor

import (
	"strings"
	"testing"
	"unicode"

	"github.com/memlisp/memlisp/lisp"
)

func scanLines(src string) lexer {
	var l lexer
	for line := range strings.Lines(src) {
		l.scan([]rune(line))
	}
	return l
}

func TestIndent(t *testing.T) {
	for src, want := range map[string]int{
		"(define (f x)\n":         2,
		"(if a\n":                 4,
		"(list\n":                 2,
		"(list\n  a\n":            2,
		"(let ((a 1)\n":           6,
		"(f \"open\n":             0,
		"(f #\\) \"(\" |)| ; )\n": 3,
		"(f #| #| ) |# ) |# 1\n":  19,
		"(f /* ) */\n":            2,
		"(scan (g (h\n 1) 2)\n":   6,
	} {
		if l := scanLines(src); l.balanced() || l.indent() != want {
			t.Errorf("after %q the indent is %d, want %d", src, l.indent(), want)
		}
	}
}

// FuzzLexer checks that the editor never waits for more of what the reader takes as whole.
func FuzzLexer(f *testing.F) {
	for _, seed := range []string{`(#\ #;(0))`, `(a "b\"" #\( |c)| #;(d) #u8(1))`, "[a /* ( */ #| ( |# b] ; (", `'(1 . ,@x) #hash((a . #@2024-03-01))`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		l := scanLines(src + "\n")
		typed := !strings.ContainsFunc(src, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) || r == unicode.ReplacementChar })
		if _, err := lisp.ReadSource("", src); typed && err == nil && !l.balanced() {
			t.Errorf("%q is whole", src)
		}
	})
}

package lisp_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/memlisp/memlisp/lisp"
)

var coreOnly = sync.OnceValue(func() *lisp.Environment { return lisp.NewEnvironment(lisp.Definitions{}) })

// onThread runs f on the thread of a new interpreter.
func onThread(t *testing.T, f func(th *lisp.Thread)) {
	t.Helper()
	if err := coreOnly().NewInterp(lisp.Config{}).Do(t.Context(), f); err != nil {
		t.Fatal(err)
	}
}

func datumOf(th *lisp.Thread, text string) lisp.Value {
	return lisp.NewStringPort(th, text, false).Read(th)
}

var readings = []struct{ text, written string }{
	{"(true false nil |nil| True)", "(#t #f nil |nil| True)"},
	{"(1 /* (2 */ 3 #| #| |# |# #;4 [5] / * */)", "(1 3 (5) / * */)"},
	{"#!/usr/bin/env memlisp\r\nx", "x"},
	{"\uFEFF(a\u00A0b)", "(a b)"},
	{"; comment\rx", "x"},
	{"\"a\r\nb \\\r\n  c\"", `"a\nb c"`},
	{`"\x1b;[0m \xdcff; é"`, `"\x1b;[0m \xdcff; é"`},
	{`(#\x0 #\xa0 #\λ #\x #\( #\Space)`, `(#\null #\xa0 #\λ #\x #\( #\space)`},
	{"(|| |.| |1| |+i| |1/2| |a b| |#a| |/*| |a\\|b| 1+ ... a#)", "(|| |.| |1| |+i| |1/2| |a b| |#a| |/*| |a\\|b| 1+ ... a#)"},
	{"(1e21 1e20 1e-7 1.5e-8 -0.0 1e999 -NaN.0 4/2 #i1/4 #e1.50e1 #x-8000000000000001)",
		"(1.0e21 100000000000000000000.0 1.0e-7 1.5e-8 -0.0 +inf.0 +nan.0 2 0.25 15 -9223372036854775809)"},
	{"(#@2024-02-29 #@2024-03-01T10:30:00.5+01:00 #@P1M-3D #@-PT5M)", "(#@2024-02-29 #@2024-03-01T09:30:00.5Z #@P1M-3D #@-PT5M)"},
	{`#hash((a . 1) ("b" 2) (a . 3))`, `#hash((a . 3) ("b" . (2)))`},
	{"#hasheqv((1 . a) (1.0 . b))", "#hasheqv((1 . a) (1.0 . b))"},
	{"#7=(a b . #7#)", "#0=(a b . #0#)"},
	{"(a . #1=(b #1#))", "(a . #0=(b #0#))"},
	{"#0=#(1 '#0#)", "#0=#(1 (quote #0#))"},
	{"(#0=(#1=#0#) #1#)", "(#0=(#0#) #0#)"},
	{"(#0=(x) #0#)", "((x) (x))"},
	{"#0=#hash((self . #0#))", "#0=#hash((self . #0#))"},
}

func TestReadAndWrite(t *testing.T) {
	onThread(t, func(th *lisp.Thread) {
		for _, c := range readings {
			forms, err := lisp.ReadSource("", c.text)
			if err != nil || len(forms) != 1 {
				t.Errorf("%q: got %v, %v", c.text, forms, err)
				continue
			}
			trickle := lisp.NewInputPort(th, "", iotest.OneByteReader(strings.NewReader(c.text)), nil, false)
			for _, v := range []lisp.Value{forms[0].Datum, trickle.Read(th)} {
				if got := lisp.Text(th, v, lisp.Write); got != c.written {
					t.Errorf("%q is written as %s, want %s", c.text, got, c.written)
				}
			}
		}
	})
}

func TestReadErrors(t *testing.T) {
	for _, c := range []struct {
		text, want string
		incomplete bool
	}{
		{"(a\r\n (b", "f:2:2: read: the input ends before this list is closed", true},
		{`λ "abc\`, `f:1:3: read: the input ends before this " is closed`, true},
		{"/* a", "closed with */", true},
		{"(a '", "f:1:4", true},
		{`#\`, "this character", true},
		{"(a))", "f:1:4: read: unexpected )", false},
		{"(a]", "unexpected ]", false},
		{"(. a)", "unexpected dot", false},
		{"(a . )", "a datum must follow the dot", false},
		{"(a . b c)", "f:1:8: read: only one datum", false},
		{"1/3", "rationals are not supported: 1/3", false},
		{"#e1.5", "rationals are not supported", false},
		{"1+2i", "complex numbers are not supported: 1+2i", false},
		{"1@2", "complex numbers are not supported", false},
		{`"C:\dir"`, `f:1:4: read: unknown escape \d`, false},
		{`"\xD800;"`, "hexadecimal code", false},
		{"\"caf\xE9\"", "not UTF-8", false},
		{"#@2023-02-29", "ISO date", false},
		{"#u8(256)", "a byte from 0 to 255", false},
		{"#hash(1)", "(key . value)", false},
		{"#1#", "has no #1= before it", false},
		{"#1=#1#", "cannot stand for itself", false},
		{"#<procedure car>", "unknown syntax #<procedure", false},
		{"#e1e999999999", "integer too large", false},
		{strings.Repeat("9", 1_000_000), "integer too large", false},
		{strings.Repeat("(", 1_000_000), "nested too deeply", false},
		{strings.Repeat("'", 1_000_000), "nested too deeply", false},
	} {
		_, err := lisp.ReadSource("f", c.text)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, lisp.ErrIncomplete) != c.incomplete {
			t.Errorf("%.20q: got %v, want %q with incomplete = %t", c.text, err, c.want, c.incomplete)
		}
	}
}

func TestSourceHasPositionsAndIsConstant(t *testing.T) {
	forms, err := lisp.ReadSource("f", "x\r\n\t(\"λ\" #(1))")
	if err != nil {
		t.Fatal(err)
	}
	list := forms[1].Datum
	if got := list.Pos().String() + " " + list.Cdr().CarPos().String(); got != "f:2:2 f:2:7" {
		t.Errorf("positions are %s", got)
	}
	if !list.IsConstant() || !list.Cdr().Car().IsConstant() {
		t.Error("program text can be changed")
	}
}

func TestSourceInUTF16(t *testing.T) {
	forms, err := lisp.ReadSource("f", "\xFF\xFE\xBB\x03")
	if err != nil || len(forms) != 1 || forms[0].Datum != lisp.Symbol("λ") {
		t.Errorf("got %v, %v", forms, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		forms, err := lisp.ReadSource("fuzz", text)
		if e, ok := errors.AsType[*lisp.Error](err); err != nil && (!ok || e.Class != lisp.ReadError) {
			t.Fatalf("got %v, which is not a read error", err)
		}
		// A strict table's copy has other keys, and a table among its own keys no fixed hash.
		labelled := strings.Contains(text, "=")
		roundTrips := !strings.Contains(text, "#hasheqv(") && (!labelled || !strings.Contains(text, "#hash("))
		onThread(t, func(th *lisp.Thread) {
			// Any text at all, not only what the reader accepts, can be a string or a name.
			forms = append(forms, lisp.Form{Datum: lisp.List(lisp.String(text), lisp.Symbol(text))})
			for _, form := range forms {
				for _, style := range []lisp.Style{lisp.WriteShared, lisp.Write} {
					if style == lisp.Write && strings.Count(text, "=") > 8 {
						continue // sharing can make the text exponentially long
					}
					written := lisp.Text(th, form.Datum, style)
					if !roundTrips {
						continue
					}
					if back := datumOf(th, written); !lisp.Equal(back, form.Datum) || lisp.Hash(back) != lisp.Hash(form.Datum) {
						t.Fatalf("%s reads back as %v", written, back)
					}
				}
			}
		})
	})
}

package library

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/codec"
)

var jsons = []lisp.Builtin{
	{Name: "parse-json", Params: "string", Effects: lisp.Fresh, Fn1: parseJSON,
		Doc: "Reads JSON: objects become hash tables with string keys, arrays vectors and null nil. Integers stay exact."},
	{Name: "format-json", Params: "x [indent]", Fn: formatJSON,
		Doc: "Returns x as JSON, on one line or indented by this many spaces. Hash tables become objects, lists and vectors arrays, " +
			"nil null, and symbols and dates strings."},
	{Name: "get", Params: "x key ...",
		Doc: "Descends into x by each key in turn: a key of a hash table, or an index of a vector or list. Gives nil where there is none. " +
			"A symbol also finds the string of its name.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			v := args[0]
			for _, key := range args[1:] {
				v = getPart(t, v, key)
			}
			return v
		}},
}

func parseJSON(t *lisp.Thread, s lisp.Value) lisp.Value {
	if s.IsNil() {
		return s
	}
	text := strings.TrimPrefix(scanned(t, s), "\ufeff")
	t.AllocN(len(text), 2)
	cell, n, err := datum.ParseJSON(make([]byte, 0, len(text)+8), []byte(text))
	if err == nil && n < len(text) {
		err = &datum.SyntaxError{Offset: n, Reason: "expected the end of the text"}
	}
	if wrong, ok := errors.AsType[*datum.SyntaxError](err); ok {
		before := text[:wrong.Offset]
		line, column := 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
		lisp.Fail("line %d, column %d: %s in %v", line, column, wrong.Reason, s)
	}
	return codec.Decode(t, string(cell))
}

func formatJSON(t *lisp.Thread, args []lisp.Value) lisp.Value {
	cell := codec.Encode(t, args[0])
	t.AllocN(len(cell), 2)
	text, err := datum.AppendJSON(make([]byte, 0, 2*len(cell)), cell)
	lisp.Check(err)
	if len(args) > 1 {
		const widest = 8
		if args[1].AsCount() > widest {
			panic(lisp.Expected("an indent from 0 to 8", args[1]))
		}
		t.AllocN(indentLevels(cell), args[1].AsCount())
		var indented bytes.Buffer
		lisp.Check(json.Indent(&indented, text, "", strings.Repeat(" ", args[1].AsCount())))
		text = indented.Bytes()
	}
	t.Alloc(len(text))
	return lisp.String(string(text))
}

// indentLevels bounds the indentation that a cell needs, which can be far larger than the cell.
func indentLevels(cell string) (total int) {
	tokens, depth := datum.NewReader(cell), 0
	for token, err := tokens.Next(); err == nil; token, err = tokens.Next() {
		total += depth
		switch token.Kind {
		case datum.List, datum.Vector, datum.Object, datum.StrictObject:
			depth++
		case datum.End:
			depth--
		case datum.Bytes:
			total += (depth + 1) * len(token.Text)
		default:
		}
	}
	return total
}

func getPart(t *lisp.Thread, v, key lisp.Value) lisp.Value {
	switch {
	case v.IsHashTable():
		part, found := lookUp(t, v, key)
		if !found && key.IsSymbol() {
			part, _ = lookUp(t, v, lisp.String(key.SymbolName()))
		}
		return part
	case !key.IsInt() || key.Int() < 0:
	case v.IsVector() && key.Int() < int64(len(v.Vector())):
		return v.Vector()[key.Int()]
	case v.IsPair():
		for i := key.Int(); i > 0 && v.IsPair(); i-- {
			t.Step(1)
			v = v.Cdr()
		}
		if v.IsPair() {
			return v.Car()
		}
	}
	return lisp.Nil
}

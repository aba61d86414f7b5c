package library

import (
	"strings"
	"unicode/utf8"

	"github.com/memlisp/memlisp/lisp"
)

// bytesPerStep is how much text a builtin may go through for one step of the limit.
const bytesPerStep = 64

var textSearches = nilSafe([]lisp.Builtin{
	{Name: "string-null?", Params: "string", Doc: "Returns whether string is empty.",
		Fn1: func(_ *lisp.Thread, s lisp.Value) lisp.Value { return lisp.Bool(s.AsString() == "") }},
	{Name: "string-prefix?", Params: "prefix string", Doc: "Returns whether string starts with prefix.",
		Fn2: func(t *lisp.Thread, prefix, s lisp.Value) lisp.Value {
			return lisp.Bool(strings.HasPrefix(s.AsString(), scanned(t, prefix)))
		}},
	{Name: "string-suffix?", Params: "suffix string", Doc: "Returns whether string ends with suffix.",
		Fn2: func(t *lisp.Thread, suffix, s lisp.Value) lisp.Value {
			return lisp.Bool(strings.HasSuffix(s.AsString(), scanned(t, suffix)))
		}},
	{Name: "string-contains?", Params: "string part", Doc: "Returns whether part occurs in string.",
		Fn2: func(t *lisp.Thread, s, part lisp.Value) lisp.Value {
			return lisp.Bool(strings.Contains(scanned(t, s), part.AsString()))
		}},
	{Name: "string-contains", Params: "string part [start]", Doc: "Returns the index at which part first occurs in string from start on, or #f.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			part := args[1].AsString()
			return searchText(t, args, func(s string) int { return strings.Index(s, part) })
		}},
	{Name: "string-index", Params: "string characters [start]", Effects: lisp.Calls1,
		Doc: "Returns the index of the first of characters in string from start on, or #f. " + aboutCharacters,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return searchText(t, args, func(s string) int { return strings.IndexFunc(s, characterTest(t, args[1])) })
		}},
	{Name: "string-rindex", Params: "string characters", Effects: lisp.Calls1, Doc: "Is string-index, but finds the last.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return searchText(t, args, func(s string) int { return strings.LastIndexFunc(s, characterTest(t, args[1])) })
		}},
	{Name: "string-count", Params: "string characters", Effects: lisp.Calls1, Doc: "Returns how many of characters string has. " + aboutCharacters,
		Fn2: func(t *lisp.Thread, s, characters lisp.Value) lisp.Value {
			wanted, n := characterTest(t, characters), int64(0)
			for _, c := range s.AsString() {
				if wanted(c) {
					n++
				}
			}
			return lisp.Int(n)
		}},
})

const aboutCharacters = "characters is a character, a string of them or a predicate."

// scanned returns the text of a string, and counts the work of going through it.
func scanned(t *lisp.Thread, s lisp.Value) string {
	text := s.AsString()
	t.Step(len(text) / bytesPerStep)
	return text
}

func characterTest(t *lisp.Thread, characters lisp.Value) func(rune) bool {
	switch {
	case characters.IsChar():
		return func(c rune) bool { t.Step(1); return c == characters.Char() }
	case characters.IsString():
		return func(c rune) bool { t.Step(1); return strings.ContainsRune(scanned(t, characters), c) }
	case characters.IsProcedure():
		return func(c rune) bool { t.Step(1); return t.Call1(characters, lisp.Char(c)).Truthy() }
	}
	panic(lisp.Expected("a character, a string or a predicate", characters))
}

// searchText serves the arguments "string what [start]". find gives a byte offset or -1.
func searchText(t *lisp.Thread, args []lisp.Value, find func(string) int) lisp.Value {
	s, start := args[0].AsString(), 0
	if len(args) > 2 {
		start, _ = lisp.AsRange(args, 2, t.RuneCount(s))
		s = s[t.RuneOffset(s, start):]
	}
	at := find(s)
	if at < 0 {
		t.Step(len(s) / bytesPerStep)
		return lisp.False
	}
	t.Step(at / bytesPerStep)
	return lisp.Int(int64(start + utf8.RuneCountInString(s[:at])))
}

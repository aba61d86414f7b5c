package library

import (
	"strings"
	"unicode/utf8"

	"github.com/memlisp/memlisp/lisp"
)

var likes = []lisp.Builtin{
	{Name: "like", Params: "string pattern",
		Doc: `Returns whether all of string fits pattern, in which % is any text, _ is one character and \ makes the next character plain.`,
		Fn2: func(t *lisp.Thread, s, pattern lisp.Value) lisp.Value {
			if s.IsNil() || pattern.IsNil() {
				return lisp.Nil
			}
			return lisp.Bool(like(t, scanned(t, s), pattern.AsString()))
		}},
	{Name: "ilike", Params: "string pattern", Doc: "Is like, ignoring letter case.",
		Fn2: func(t *lisp.Thread, s, pattern lisp.Value) lisp.Value {
			if s.IsNil() || pattern.IsNil() {
				return lisp.Nil
			}
			return lisp.Bool(like(t, strings.ToUpper(scanned(t, s)), strings.ToUpper(pattern.AsString())))
		}},
}

// like needs no compiled form and no backtracking: the parts between percent
// signs have fixed lengths, so each may take the first place where it fits.
func like(t *lisp.Thread, s, pattern string) bool {
	s, pattern, ok := likePart(s, pattern)
	for ok && pattern != "" {
		if pattern = strings.TrimLeft(pattern, "%"); pattern == "" {
			return true
		}
		s, pattern, ok = findLikePart(t, s, pattern)
	}
	return ok && s == ""
}

// findLikePart is likePart at the first place where the part fits, or at the
// very end if it is the last part.
func findLikePart(t *lisp.Thread, s, pattern string) (restOfS, restOfPattern string, ok bool) {
	plain := 0
	for plain < len(pattern) && pattern[plain] != '%' && pattern[plain] != '_' && pattern[plain] != '\\' {
		plain++
	}
	if plain == len(pattern) {
		return "", "", strings.HasSuffix(s, pattern)
	}
	for {
		at := strings.Index(s, pattern[:plain])
		if at < 0 {
			return "", "", false
		}
		restOfS, restOfPattern, ok = likePart(s[at+plain:], pattern[plain:])
		if ok && (restOfPattern != "" || restOfS == "") {
			return restOfS, restOfPattern, true
		}
		if at == len(s) {
			return "", "", false
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		s = s[at+size:]
		t.Step(1 + len(pattern)/bytesPerStep)
	}
}

// likePart matches the start of s with pattern up to its next percent sign.
func likePart(s, pattern string) (restOfS, restOfPattern string, ok bool) {
	for ; pattern != "" && pattern[0] != '%'; pattern = pattern[1:] {
		if s == "" {
			return "", "", false
		}
		if pattern[0] == '_' {
			_, size := utf8.DecodeRuneInString(s)
			s = s[size:]
			continue
		}
		if pattern[0] == '\\' && len(pattern) > 1 {
			pattern = pattern[1:]
		}
		if s[0] != pattern[0] {
			return "", "", false
		}
		s = s[1:]
	}
	return s, pattern, true
}

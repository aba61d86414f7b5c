package lisp

import (
	"errors"
	"strings"

	"github.com/memlisp/memlisp/internal/calendar"
)

// How the reader tells what a word is.

var openers = []struct {
	text string
	kind openingKind
}{{"#(", openVector}, {"#u8(", openBytevector}, {"#U8(", openBytevector}, {"#hash(", openTable}, {"#hasheqv(", openStrictTable}}

func (r *reader) symbol(name string) Value {
	r.alloc(SymbolSize + len(name))
	return Symbol(name)
}

func (r *reader) atom(word string, at spot) Value {
	if r.foldCase {
		word = strings.ToLower(word)
	}
	if v, ok := namedValue(word); ok {
		return v
	}
	if mayBeNumber(word) {
		if v, ok := r.number(word, r.placeOf(at)); ok {
			return v
		}
	}
	return r.symbol(word)
}

func namedValue(word string) (Value, bool) {
	switch word {
	case "true":
		return True, true
	case "false":
		return False, true
	}
	return Nil, word == "nil"
}

func mayBeNumber(word string) bool {
	first := word[0]
	return '0' <= first && first <= '9' || len(word) > 1 && (first == '+' || first == '-' || first == '.')
}

func (r *reader) number(word string, pos Pos) (Value, bool) {
	maxBits := DefaultMaxIntBits
	if r.thread != nil {
		maxBits = r.thread.MaxIntBits()
	}
	v, err := ParseNumber(word, 10, maxBits)
	if err != nil && !errors.Is(err, ErrNotNumber) {
		panic(readError(pos, "%v: %s", err, excerpt(word)))
	}
	if v.IsBig() {
		r.alloc(v.Big().BitLen() / 8)
	}
	return v, err == nil
}

// sharp consumes a token that starts with #, and returns the datum that it is, if any.
func (r *reader) sharp(pos Pos) (Value, bool) {
	for _, o := range openers {
		if r.accept(o.text) {
			r.begin(opening{kind: o.kind, closer: ')'}, pos.spot())
			return Nil, false
		}
	}
	switch next := r.byteAt(1); {
	case r.accept("#;"):
		r.begin(opening{kind: openComment}, pos.spot())
		return Nil, false
	case r.accept(`#\`):
		return Char(r.char(pos)), true
	case '0' <= next && next <= '9':
		return r.datumLabel(pos)
	}
	word := r.word()
	switch lower := strings.ToLower(word); lower {
	case "#t", "#true":
		return True, true
	case "#f", "#false":
		return False, true
	case "#!fold-case", "#!no-fold-case":
		r.foldCase = lower == "#!fold-case"
		return Nil, false
	}
	if iso, ok := strings.CutPrefix(word, "#@"); ok {
		if moment, ok := parseMoment(iso); ok {
			return moment, true
		}
		if d, ok := calendar.ParseDuration(iso); ok {
			return spanValue(d, true), true
		}
		panic(readError(pos, "expected an ISO date, timestamp or duration after #@, got %s", excerpt(iso)))
	}
	if v, ok := r.number(word, pos); ok {
		return v, true
	}
	panic(readError(pos, "unknown syntax %s", excerpt(word)))
}

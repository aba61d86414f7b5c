package lisp

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/memlisp/memlisp/internal/calendar"
)

// How deeply lists, vectors and quotes may nest. Program text gets less room
// than data, because the expander and the compiler recurse over it.
const (
	maxSourceNesting = 10_000
	maxDataNesting   = 2_000_000
)

// ReadSource reads program text. Its lists carry their positions, and all of it
// is constant. The error is an *Error; errors.Is finds ErrIncomplete in it if the
// text ends inside a form.
func ReadSource(file, src string) (forms []Form, err error) {
	defer func() {
		if raised := recover(); raised != nil {
			e, ok := raised.(*Error)
			if !ok {
				panic(raised)
			}
			forms, err = nil, e
		}
	}()
	if strings.HasPrefix(src, "\xFF\xFE") || strings.HasPrefix(src, "\xFE\xFF") {
		src, _, err = transform.String(unicode.BOMOverride(transform.Nop), src)
		Check(err)
	}
	r := reader{scanner: scanner{
		text:  strings.TrimPrefix(src, string(byteOrderMark)),
		place: Pos{File: file, Line: 1, Col: 1},
	}}
	for form, ok := r.read(); ok; form, ok = r.read() {
		forms = append(forms, form)
	}
	return forms, nil
}

// A reader builds data from text. It keeps its own stack, so nesting costs no
// Go stack.
type reader struct {
	scanner
	thread   *Thread // that reads data; nil for program text
	foldCase bool

	open  []opening
	items []item // of all open lists, innermost last

	labels map[int]*label
	tables []tableLiteral
}

// An opening is a construct that has begun and not ended.
type opening struct {
	kind      openingKind
	closer    byte // 0 for a prefix, which ends with its one datum
	line, col int32
	first     int // its first item
	dot       int // the item after its dot, or 0
	label     *label
}

type openingKind uint8

const (
	openList openingKind = iota
	openVector
	openBytevector
	openTable
	openStrictTable
	openQuote // its symbol is its first item
	openComment
	openLabel
)

type item struct {
	datum     Value
	line, col int32
}

var (
	openers = []struct {
		text string
		kind openingKind
	}{{"#(", openVector}, {"#u8(", openBytevector}, {"#U8(", openBytevector}, {"#hash(", openTable}, {"#hasheqv(", openStrictTable}}

	quotes = []struct{ prefix, name string }{{"'", "quote"}, {"`", "quasiquote"}, {",@", "unquote-splicing"}, {",", "unquote"}}
)

// read returns the next datum, or false at the end of the text.
func (r *reader) read() (Form, bool) {
	for {
		r.skipSpace()
		pos := r.pos()
		if r.byteAt(0) == endOfText {
			if len(r.open) == 0 {
				return Form{}, false
			}
			panic(r.unfinished())
		}
		if r.thread != nil {
			r.thread.Step(1)
		}
		if form, ok := r.step(pos); ok {
			if form, ok = r.deliver(form); ok {
				r.finishDatum()
				return form, true
			}
		}
	}
}

// step consumes one token, and returns the datum that it is or ends, if any.
func (r *reader) step(pos Pos) (Form, bool) {
	switch b := r.byteAt(0); b {
	case '(', '[':
		r.at++
		r.begin(opening{kind: openList, closer: ")]"[strings.IndexByte("([", byte(b))]}, pos)
	case ')', ']':
		r.at++
		return r.end(byte(b), pos), true
	case '\'', '`', ',':
		for _, q := range quotes {
			if r.accept(q.prefix) {
				r.begin(opening{kind: openQuote}, pos)
				r.push(Form{Symbol(q.name), pos})
				break
			}
		}
	case '"':
		text := r.quoted()
		r.alloc(len(text))
		return Form{String(text), pos}, true
	case '|':
		return Form{r.symbol(r.quoted()), pos}, true
	case '#':
		datum, ok := r.sharp(pos)
		return Form{datum, pos}, ok
	default:
		if word := r.word(); word != "." {
			return Form{r.atom(word, pos), pos}, true
		}
		r.markDot(pos)
	}
	return Form{}, false
}

func (r *reader) alloc(bytes int) {
	if r.thread != nil {
		r.thread.Alloc(bytes)
	}
}

func (r *reader) symbol(name string) Value {
	r.alloc(SymbolSize + len(name))
	return Symbol(name)
}

func (r *reader) atom(word string, pos Pos) Value {
	if r.foldCase {
		word = strings.ToLower(word)
	}
	if v, ok := namedValue(word); ok {
		return v
	}
	if mayBeNumber(word) {
		if v, ok := r.number(word, pos); ok {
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

func mayBeNumber(word string) bool { return strings.IndexByte("+-.0123456789", word[0]) >= 0 }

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
			r.begin(opening{kind: o.kind, closer: ')'}, pos)
			return Nil, false
		}
	}
	switch next := r.byteAt(1); {
	case r.accept("#;"):
		r.begin(opening{kind: openComment}, pos)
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

func (r *reader) placeOf(line, col int32) Pos {
	return Pos{File: r.place.File, Line: int(line), Col: int(col)}
}

func (r *reader) begin(o opening, pos Pos) {
	limit := maxSourceNesting
	if r.thread != nil {
		limit = maxDataNesting
	}
	if len(r.open) == limit {
		panic(readError(pos, "nested too deeply: the limit is %d levels", limit))
	}
	r.alloc(PairSize)
	o.line, o.col, o.first = int32(pos.Line), int32(pos.Col), len(r.items)
	r.open = append(r.open, o)
}

func (r *reader) push(form Form) {
	r.alloc(PairSize)
	r.items = append(r.items, item{form.Datum, int32(form.Pos.Line), int32(form.Pos.Col)})
}

func (r *reader) unfinished() *Error {
	o := r.open[len(r.open)-1]
	if o.closer == 0 {
		return incomplete(r.placeOf(o.line, o.col), "the datum that this prefix needs")
	}
	return incomplete(r.placeOf(o.line, o.col), "this list is closed: a "+string(o.closer)+" is missing")
}

func (r *reader) markDot(pos Pos) {
	if len(r.open) > 0 {
		if o := &r.open[len(r.open)-1]; o.kind == openList && o.dot == 0 && len(r.items) > o.first {
			o.dot = len(r.items)
			return
		}
	}
	panic(readError(pos, "unexpected dot"))
}

// deliver gives a finished datum to the constructs that wait for it. It reports
// true if none is left, and then returns the whole datum.
func (r *reader) deliver(form Form) (Form, bool) {
	for len(r.open) > 0 {
		o := r.open[len(r.open)-1]
		if o.closer != 0 {
			if o.dot != 0 && len(r.items) > o.dot {
				panic(readError(form.Pos, "only one datum may follow a dot"))
			}
			r.push(form)
			return Form{}, false
		}
		r.open = r.open[:len(r.open)-1]
		switch pos := r.placeOf(o.line, o.col); o.kind {
		case openQuote:
			r.push(form)
			form = Form{r.list(r.items[o.first:], Empty, pos), pos}
			r.items = r.items[:o.first]
		case openLabel:
			o.label.define(form.Datum, pos)
		default:
			return Form{}, false
		}
	}
	return form, true
}

// end finishes the innermost list or vector.
func (r *reader) end(closer byte, at Pos) Form {
	if len(r.open) == 0 || r.open[len(r.open)-1].closer != closer {
		panic(readError(at, "unexpected %c", closer))
	}
	o := r.open[len(r.open)-1]
	pos, items := r.placeOf(o.line, o.col), r.items[o.first:]
	r.open, r.items = r.open[:len(r.open)-1], r.items[:o.first]
	switch {
	case o.kind == openVector:
		return Form{r.vector(items), pos}
	case o.kind == openBytevector:
		return Form{r.bytevector(items), pos}
	case o.kind != openList:
		return Form{r.table(slices.Clone(items), o.kind == openStrictTable), pos}
	case o.dot == 0:
		return Form{r.list(items, Empty, pos), pos}
	case o.dot == o.first+len(items):
		panic(readError(at, "a datum must follow the dot"))
	}
	return Form{r.list(items[:len(items)-1], items[len(items)-1].datum, pos), pos}
}

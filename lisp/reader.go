package lisp

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	r := sourceReaders.Get().(*reader)
	*r = reader{file: &file, open: r.open, items: r.items}
	r.text, r.place = strings.TrimPrefix(src, string(byteOrderMark)), Pos{File: file, Line: 1, Col: 1}
	for it, ok := r.read(); ok; it, ok = r.read() {
		forms = append(forms, Form{it.datum, r.placeOf(it.spot)})
	}
	sourceReaders.Put(r)
	return forms, nil
}

// sourceReaders saves short texts the growing of a reader's stacks.
var sourceReaders = sync.Pool{New: func() any { return new(reader) }}

// A reader builds data from text. It keeps its own stack, so nesting costs no
// Go stack.
type reader struct {
	scanner
	thread   *Thread // that reads data; nil for program text
	file     *string // of program text
	foldCase bool

	open  []opening
	items []item // of all open lists, innermost last

	labels map[int]*label
	tables []tableLiteral
}

// An opening is a construct that has begun and not ended.
type opening struct {
	kind   openingKind
	closer byte // 0 for a prefix, which ends with its one datum
	spot
	first int // its first item
	dot   int // the item after its dot, or 0
	label *label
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

// An item is a datum and where it starts.
type item struct {
	datum Value
	spot
}

var quotes = []struct{ prefix, name string }{{"'", "quote"}, {"`", "quasiquote"}, {",@", "unquote-splicing"}, {",", "unquote"}}

// read returns the next datum, or false at the end of the text.
func (r *reader) read() (item, bool) {
	for {
		r.skipSpace()
		b := r.byteAt(0)
		if b == endOfText {
			if len(r.open) == 0 {
				return item{}, false
			}
			panic(r.unfinished())
		}
		if r.thread != nil {
			r.thread.Step(1)
		}
		if it, ok := r.step(byte(b), r.pos().spot()); ok {
			if it, ok = r.deliver(it); ok {
				r.finishDatum()
				return it, true
			}
		}
	}
}

// step consumes the token that starts with b, and returns the datum that it is or ends, if any.
func (r *reader) step(b byte, at spot) (item, bool) {
	switch b {
	case '(':
		r.at++
		r.begin(opening{kind: openList, closer: ')'}, at)
	case '[':
		r.at++
		r.begin(opening{kind: openList, closer: ']'}, at)
	case ')', ']':
		r.at++
		return r.end(b, at), true
	case '\'', '`', ',':
		for _, q := range quotes {
			if r.accept(q.prefix) {
				r.begin(opening{kind: openQuote}, at)
				r.push(item{Symbol(q.name), at})
				break
			}
		}
	case '"':
		text := r.quoted()
		r.alloc(len(text))
		return item{String(text), at}, true
	case '|':
		return item{r.symbol(r.quoted()), at}, true
	case '#':
		datum, ok := r.sharp(r.placeOf(at))
		return item{datum, at}, ok
	default:
		if word := r.word(); word != "." {
			return item{r.atom(word, at), at}, true
		}
		r.markDot(at)
	}
	return item{}, false
}

func (r *reader) alloc(bytes int) {
	if r.thread != nil {
		r.thread.Alloc(bytes)
	}
}

func (r *reader) placeOf(at spot) Pos { return at.in(r.place.File) }

func (r *reader) begin(o opening, at spot) {
	limit := maxSourceNesting
	if r.thread != nil {
		limit = maxDataNesting
	}
	if len(r.open) == limit {
		panic(readError(r.placeOf(at), "nested too deeply: the limit is %d levels", limit))
	}
	r.alloc(PairSize)
	o.spot, o.first = at, len(r.items)
	r.open = append(r.open, o)
}

func (r *reader) push(it item) {
	r.alloc(PairSize)
	r.items = append(r.items, it)
}

func (r *reader) unfinished() *Error {
	o := r.open[len(r.open)-1]
	if o.closer == 0 {
		return incomplete(r.placeOf(o.spot), "the datum that this prefix needs")
	}
	return incomplete(r.placeOf(o.spot), "this list is closed: a "+string(o.closer)+" is missing")
}

func (r *reader) markDot(at spot) {
	if len(r.open) > 0 {
		if o := &r.open[len(r.open)-1]; o.kind == openList && o.dot == 0 && len(r.items) > o.first {
			o.dot = len(r.items)
			return
		}
	}
	panic(readError(r.placeOf(at), "unexpected dot"))
}

// deliver gives a finished datum to the constructs that wait for it. It reports
// true if none is left, and then returns the whole datum.
func (r *reader) deliver(it item) (item, bool) {
	for len(r.open) > 0 {
		o := &r.open[len(r.open)-1]
		if o.closer != 0 {
			if o.dot != 0 && len(r.items) > o.dot {
				panic(readError(r.placeOf(it.spot), "only one datum may follow a dot"))
			}
			r.push(it)
			return item{}, false
		}
		switch r.open = r.open[:len(r.open)-1]; o.kind {
		case openQuote:
			r.push(it)
			it = item{r.list(r.items[o.first:], Empty, o.spot), o.spot}
			r.items = r.items[:o.first]
		case openLabel:
			o.label.define(it.datum, r.placeOf(o.spot))
		default:
			return item{}, false
		}
	}
	return it, true
}

// end finishes the innermost list or vector.
func (r *reader) end(closer byte, at spot) item {
	if len(r.open) == 0 || r.open[len(r.open)-1].closer != closer {
		panic(readError(r.placeOf(at), "unexpected %c", closer))
	}
	o := &r.open[len(r.open)-1]
	items := r.items[o.first:]
	r.open, r.items = r.open[:len(r.open)-1], r.items[:o.first]
	switch {
	case o.kind == openVector:
		return item{r.vector(items), o.spot}
	case o.kind == openBytevector:
		return item{r.bytevector(items), o.spot}
	case o.kind != openList:
		return item{r.table(slices.Clone(items), o.kind == openStrictTable), o.spot}
	case o.dot == 0:
		return item{r.list(items, Empty, o.spot), o.spot}
	case o.dot == o.first+len(items):
		panic(readError(r.placeOf(at), "a datum must follow the dot"))
	}
	return item{r.list(items[:len(items)-1], items[len(items)-1].datum, o.spot), o.spot}
}

package datum

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"unicode/utf8"

	"github.com/memlisp/memlisp/internal/calendar"
)

// ErrDamaged reports bytes that are not a cell.
var ErrDamaged = errors.New("the stored value is damaged")

// A Token is a scalar, or the start or end of a container.
type Token struct {
	Kind   Kind
	months int32
	Int    int64  // of an Int, Char, Date or Timestamp
	Text   string // of a String, Symbol or Bytes; part of the cell, not a copy
}

// Float returns the value of a Float.
func (t Token) Float() float64 { return math.Float64frombits(uint64(t.Int)) }

// Duration returns the value of a Duration.
func (t Token) Duration() calendar.Duration {
	return calendar.Duration{Months: t.months, Micros: t.Int}
}

// Big returns the value of a BigInt.
func (t Token) Big() *big.Int {
	n := new(big.Int).SetBytes([]byte(t.Text[1:]))
	if t.Text[0] == 1 {
		n.Neg(n)
	}
	return n
}

// A Reader yields the tokens of one cell. It checks their order as well as
// their contents: a caller never sees a key without a value, a misplaced Dot or
// End, or nesting beyond MaxDepth.
type Reader struct {
	rest    string
	state   state
	outer   []state
	damaged bool
}

// state says what may come next.
type state byte

const (
	wantCell state = iota
	wantNothing
	wantFirst // of a list
	wantNext
	wantTail
	wantEnd
	wantElement // of a vector
	wantKey
	wantValue
)

// afterValue gives the state that follows a value.
var afterValue = [...]state{
	wantCell: wantNothing, wantFirst: wantNext, wantNext: wantNext, wantTail: wantEnd,
	wantElement: wantElement, wantKey: wantValue, wantValue: wantKey,
}

// NewReader returns a reader at the start of cell.
func NewReader(cell string) *Reader { return &Reader{rest: cell} }

// Next returns the next token. It is an error to read past the cell's one value.
func (r *Reader) Next() (Token, error) {
	t := r.token()
	r.advance(t.Kind)
	r.require(r.state != wantNothing || r.rest == "")
	switch {
	case r.damaged:
		return Token{}, ErrDamaged
	case len(r.outer) > MaxDepth:
		return Token{}, ErrTooDeep
	}
	return t, nil
}

func (r *Reader) require(ok bool) { r.damaged = r.damaged || !ok }

func (r *Reader) advance(k Kind) {
	switch s := r.state; {
	case k == Dot && s == wantNext:
		r.state = wantTail
	case k == End && (s == wantFirst || s == wantNext || s == wantEnd || s == wantElement || s == wantKey):
		r.state, r.outer = r.outer[len(r.outer)-1], r.outer[:len(r.outer)-1]
	case k >= Dot || s == wantNothing || s == wantEnd:
		r.damaged = true
	case k == List:
		r.state, r.outer = wantFirst, append(r.outer, afterValue[s])
	case k == Vector:
		r.state, r.outer = wantElement, append(r.outer, afterValue[s])
	case k == Object || k == StrictObject:
		r.state, r.outer = wantKey, append(r.outer, afterValue[s])
	default:
		r.state = afterValue[s]
	}
}

func (r *Reader) token() (t Token) {
	if r.rest == "" {
		r.damaged = true
		return t
	}
	t.Kind, r.rest = Kind(r.rest[0]), r.rest[1:]
	switch t.Kind {
	case Int:
		t.Int = r.varint()
	case Char:
		t.Int = r.varint()
		r.require(t.Int == int64(rune(t.Int)) && utf8.ValidRune(rune(t.Int)))
	case Date:
		t.Int = r.varint()
		r.require(calendar.Date(t.Int).Valid())
	case Timestamp:
		t.Int = r.varint()
		r.require(calendar.Timestamp(t.Int).Valid())
	case Duration:
		months := r.varint()
		t.months, t.Int = int32(months), r.varint()
		r.require(int64(t.months) == months)
	case Float:
		var bits [8]byte
		copy(bits[:], r.take(uint64(len(bits))))
		t.Int = int64(binary.LittleEndian.Uint64(bits[:]))
	case String, Symbol, Bytes:
		t.Text = r.take(r.uvarint())
	case BigInt:
		t.Text = r.take(r.uvarint())
		r.require(len(t.Text) > 8 && t.Text[0] <= 1)
	default:
	}
	return t
}

func (r *Reader) take(n uint64) (text string) {
	r.require(n <= uint64(len(r.rest)))
	if !r.damaged {
		text, r.rest = r.rest[:n], r.rest[n:]
	}
	return text
}

func (r *Reader) uvarint() uint64 {
	n, size := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	r.require(size > 0)
	r.rest = r.rest[max(size, 0):]
	return n
}

func (r *Reader) varint() int64 {
	zigzag := r.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

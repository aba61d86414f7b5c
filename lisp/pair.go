package lisp

import (
	"fmt"
	"iter"
	"slices"
	"unsafe"
)

// A Pair is a cell of a list.
type Pair struct{ Car, Cdr Value }

// Sizes in bytes, for Thread.Alloc.
const (
	ValueSize = 16
	PairSize  = 2 * ValueSize
)

// Cons returns a new pair. Builtins use Thread.Cons, which counts its memory.
func Cons(car, cdr Value) Value { return reference(KindPair, unsafe.Pointer(&Pair{car, cdr}), 0) }

// IsPair reports whether v is a pair.
func (v Value) IsPair() bool { return v.is(KindPair) }

// Pair returns the cell of the pair v.
func (v Value) Pair() *Pair { return (*Pair)(v.ptr) }

// Car returns the first part of the pair v.
func (v Value) Car() Value { return (*Pair)(v.ptr).Car }

// Cdr returns the second part of the pair v.
func (v Value) Cdr() Value { return (*Pair)(v.ptr).Cdr }

// List returns a new list. Builtins use Thread.List, which counts its memory.
func List(items ...Value) Value { return ListOnto(items, Empty) }

// ListOnto returns a list of items that ends in tail.
func ListOnto(items []Value, tail Value) Value {
	for _, item := range slices.Backward(items) {
		tail = Cons(item, tail)
	}
	return tail
}

// ListLength returns the length of v. It reports false if v is not a list, is
// improper or is circular.
func (v Value) ListLength() (n int, ok bool) {
	mark := v
	for v.IsPair() {
		v = v.Cdr()
		n++
		if v == mark {
			return n, false
		}
		if n&(n-1) == 0 {
			mark = v
		}
	}
	return n, v.IsEmpty()
}

// Items yields the elements of v, which must be known not to be circular.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := v; rest.IsPair() && yield(rest.Car()); rest = rest.Cdr() {
		}
	}
}

// A Pos is a place in source text. Lines and columns count from 1; the zero
// Pos is an unknown place.
type Pos struct {
	File      string
	Line, Col int
}

// IsValid reports whether the place is known.
func (p Pos) IsValid() bool { return p.Line > 0 }

// String returns file:line:column.
func (p Pos) String() string {
	if p.File == "" {
		return fmt.Sprintf("%d:%d", p.Line, p.Col)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
}

type sourcePair struct {
	Pair
	pos    Pos
	carPos struct{ line, col int32 }
}

// sourceCons returns a constant pair of program text. pos is the opening
// parenthesis of its list, and carPos the start of its element.
func sourceCons(car, cdr Value, pos, carPos Pos) Value {
	p := &sourcePair{Pair: Pair{car, cdr}, pos: pos}
	p.carPos.line, p.carPos.col = int32(carPos.Line), int32(carPos.Col)
	return reference(KindPair, unsafe.Pointer(p), flagConstant|flagSource)
}

// Pos returns where the list v starts, if it was read as program text.
func (v Value) Pos() Pos {
	if v.IsPair() && v.bits&flagSource != 0 {
		return (*sourcePair)(v.ptr).pos
	}
	return Pos{}
}

// CarPos returns where the car of v starts, if it was read as program text.
func (v Value) CarPos() Pos {
	pos := v.Pos()
	if pos.IsValid() {
		at := (*sourcePair)(v.ptr).carPos
		pos.Line, pos.Col = int(at.line), int(at.col)
	}
	return pos
}

// A Form is a top-level datum of program text.
type Form struct {
	Datum Value
	Pos   Pos
}

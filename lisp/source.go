package lisp

import (
	"fmt"
	"unsafe"
)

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

// A spot is a Pos without its file.
type spot struct{ line, col int32 }

func (p Pos) spot() spot { return spot{int32(p.Line), int32(p.Col)} }

func (s spot) in(file string) Pos { return Pos{file, int(s.line), int(s.col)} }

// A sourcePair is a constant pair of program text.
type sourcePair struct {
	Pair
	file      *string
	list, car spot // the opening parenthesis of its list, and the start of its element
}

func (p *sourcePair) value() Value {
	return reference(KindPair, unsafe.Pointer(p), flagConstant|flagSource)
}

// source returns the pair v if it was read as program text, or nil.
func (v Value) source() *sourcePair {
	if v.bits&flagSource != 0 && v.IsPair() {
		return (*sourcePair)(v.ptr)
	}
	return nil
}

// Pos returns where the list v starts, if it was read as program text.
func (v Value) Pos() Pos {
	if p := v.source(); p != nil {
		return p.list.in(*p.file)
	}
	return Pos{}
}

// CarPos returns where the car of v starts, if it was read as program text.
func (v Value) CarPos() Pos {
	if p := v.source(); p != nil {
		return p.car.in(*p.file)
	}
	return Pos{}
}

// A Form is a top-level datum of program text.
type Form struct {
	Datum Value
	Pos   Pos
}

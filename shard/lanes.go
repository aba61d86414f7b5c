package shard

import "math"

// Lanes holds codes in the narrowest width that fits: exactly one of its
// slices is in use.
type Lanes struct {
	U8  []uint8
	U16 []uint16
	U32 []uint32
}

// A Lane is the type of a code.
type Lane interface{ uint8 | uint16 | uint32 }

// Len returns the number of codes.
func (l *Lanes) Len() int { return len(l.U8) + len(l.U16) + len(l.U32) }

// At returns code i.
func (l *Lanes) At(i int) uint32 {
	switch {
	case l.U8 != nil:
		return uint32(l.U8[i])
	case l.U16 != nil:
		return uint32(l.U16[i])
	}
	return l.U32[i]
}

// laneWidth returns the bytes that a lane needs for codes up to maxCode, or 8
// if no lane holds them.
func laneWidth(maxCode uint64) int {
	switch {
	case maxCode <= math.MaxUint8:
		return 1
	case maxCode <= math.MaxUint16:
		return 2
	case maxCode <= math.MaxUint32:
		return 4
	}
	return 8
}

// Scratch is reusable room for decoding. What a call returns stays valid until
// the same Scratch is used again. The zero value is ready; goroutines must not
// share one.
type Scratch struct {
	u8      []uint8
	u16     []uint16
	u32     []uint32
	ints    []int64
	floats  []float64
	strings []string
	nils    []uint64
}

// slack is the spare capacity that lets runs be filled in whole strides.
const slack = 8

// room returns n elements of *buf, with slack behind them.
func room[T any](buf *[]T, n int) []T {
	if cap(*buf) < n+slack {
		*buf = make([]T, n+slack)
	}
	return (*buf)[:n]
}

// vector returns room for n values, none of them nil.
func (s *Scratch) vector(t Type, n int) Vector {
	switch {
	case t == Float:
		return Vector{Type: t, Floats: room(&s.floats, n)}
	case t.UsesStrings():
		return Vector{Type: t, Strings: room(&s.strings, n)}
	}
	return Vector{Type: t, Ints: room(&s.ints, n)}
}

// put sets a value of a vector that lies in s, whose Nils must cover every row.
func (s *Scratch) put(v *Vector, i int, c Cell) {
	if c.IsNil() && v.Nils == nil {
		v.Nils = room(&s.nils, Words(v.Len()))
		clear(v.Nils)
	}
	v.Set(i, c)
}

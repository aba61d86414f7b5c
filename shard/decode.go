package shard

import (
	"math"

	"github.com/memlisp/memlisp/internal/kernel"
)

// Codes returns the codes of rows from to to-1 of a column that is not Plain.
// A dense column returns its own lanes; any other is expanded into s.
func (c *Column) Codes(from, to int, s *Scratch) Lanes {
	switch {
	case c.codes.U8 != nil:
		return Lanes{U8: expandNumbers(c, c.codes.U8, from, to, &s.u8)}
	case c.codes.U16 != nil:
		return Lanes{U16: expandNumbers(c, c.codes.U16, from, to, &s.u16)}
	}
	return Lanes{U32: expandNumbers(c, c.codes.U32, from, to, &s.u32)}
}

// GatherCodes returns the codes of the given rows of a column that is not
// Plain. Rows may come in any order; ascending is fastest.
func (c *Column) GatherCodes(rows []uint16, s *Scratch) Lanes {
	switch {
	case c.codes.U8 != nil:
		return Lanes{U8: gatherNumbers(c, c.codes.U8, rows, room(&s.u8, len(rows)))}
	case c.codes.U16 != nil:
		return Lanes{U16: gatherNumbers(c, c.codes.U16, rows, room(&s.u16, len(rows)))}
	}
	return Lanes{U32: gatherNumbers(c, c.codes.U32, rows, room(&s.u32, len(rows)))}
}

// Decode returns the values of rows from to to-1, where from is a multiple of
// 64. The result may share memory with the column, so it is only for reading.
// Its Nils is nil or covers every row, and its last word may go on past to.
func (c *Column) Decode(from, to int, s *Scratch) Vector {
	v := Vector{Type: c.typ}
	switch {
	case c.coding != Plain:
		v = c.Values(c.Codes(from, to, s), s)
	case c.text.ends != nil:
		v.Strings = room(&s.strings, to-from)
		for i := range v.Strings {
			v.Strings[i] = c.text.at(from + i)
		}
	case c.typ.UsesStrings():
		v.Strings = c.values.Strings[from:to:to]
	case c.typ == Float:
		v.Floats = expandNumbers(c, c.values.Floats, from, to, &s.floats)
	default:
		v.Ints = expandNumbers(c, c.values.Ints, from, to, &s.ints)
	}
	if c.nils != nil {
		v.Nils = c.nils[from/64 : Words(to) : Words(to)]
		v.zeroNils()
	}
	return v
}

// Gather returns the values of the given rows, in s. Rows may come in any
// order; ascending is fastest. The result's Nils is nil or covers every row.
func (c *Column) Gather(rows []uint16, s *Scratch) Vector {
	v := Vector{Type: c.typ}
	switch {
	case c.coding != Plain:
		v = c.Values(c.GatherCodes(rows, s), s)
	case c.text.ends != nil:
		v.Strings = room(&s.strings, len(rows))
		for i, row := range rows {
			v.Strings[i] = c.text.at(int(row))
		}
	case c.typ.UsesStrings():
		v.Strings = lookUp(c.values.Strings, rows, room(&s.strings, len(rows)))
	case c.typ == Float:
		v.Floats = gatherNumbers(c, c.values.Floats, rows, room(&s.floats, len(rows)))
	default:
		v.Ints = gatherNumbers(c, c.values.Ints, rows, room(&s.ints, len(rows)))
	}
	v.Nils = c.GatherNils(rows, s)
	v.zeroNils()
	return v
}

// GatherNils returns which of the given rows are nil, by their place in rows,
// or nil if the column has no nils.
func (c *Column) GatherNils(rows []uint16, s *Scratch) Bitmap {
	if c.nils == nil {
		return nil
	}
	out := room(&s.nils, Words(len(rows)))
	for w := range out {
		var word uint64
		for i, row := range rows[w*64 : min(w*64+64, len(rows))] {
			word |= (c.nils[row/64] >> (row % 64) & 1) << (uint(i) % 64)
		}
		out[w] = word
	}
	return out
}

// Values returns what the codes stand for, in s. The codes may lie in s too.
func (c *Column) Values(codes Lanes, s *Scratch) Vector {
	switch {
	case codes.U8 != nil:
		return valuesOf(c, codes.U8, s)
	case codes.U16 != nil:
		return valuesOf(c, codes.U16, s)
	}
	return valuesOf(c, codes.U32, s)
}

func valuesOf[L Lane](c *Column, codes []L, s *Scratch) Vector {
	v, n := Vector{Type: c.typ}, len(codes)
	switch {
	case c.coding == Offset:
		v.Ints = kernel.Widen(codes, c.base, room(&s.ints, n))
	case c.coding == Decimal:
		v.Floats = kernel.Unscale(codes, c.base, c.Power(), room(&s.floats, n))
	case c.typ == Float:
		v.Floats = lookUp(c.dict.Floats, codes, room(&s.floats, n))
	case c.typ.UsesStrings():
		v.Strings = lookUp(c.dict.Strings, codes, room(&s.strings, n))
	default:
		v.Ints = lookUp(c.dict.Ints, codes, room(&s.ints, n))
	}
	return v
}

// zeroNils puts the zero value in the places of nils. It writes only where it
// must, so a vector that is already clean may be shared.
func (v *Vector) zeroNils() {
	zeroAt(v.Ints, v.Nils)
	zeroAt(v.Floats, v.Nils)
	zeroAt(v.Strings, v.Nils)
}

func zeroAt[T comparable](values []T, rows Bitmap) {
	var zero T
	floats, _ := any(values).([]float64) // in which -0.0 equals zero, yet is not it
	for row := range rows.All() {
		if row >= len(values) {
			return
		}
		if values[row] != zero || floats != nil && math.Signbit(floats[row]) {
			values[row] = zero
		}
	}
}

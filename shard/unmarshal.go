package shard

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/internal/wire"
)

// UnmarshalStats reads the summary of a column of the given type.
func UnmarshalStats(t Type, data []byte) (Stats, error) {
	r := reader{wire.Reader{Data: data}}
	s := r.stats(t)
	return s, r.finish()
}

// UnmarshalColumn reads a column, and keeps no part of data. Whatever the
// bytes, it gives an error that wraps ErrDamaged or a column that is safe to read.
func UnmarshalColumn(data []byte) (*Column, error) {
	r := reader{wire.Reader{Data: data}}
	head := r.Take(5)
	if head == nil {
		return nil, r.finish()
	}
	c := &Column{typ: Type(head[0]), coding: Coding(head[1]), layout: Layout(head[2]), scale: head[3], rows: r.UpTo(MaxRows)}
	slots, ascending := r.UpTo(c.rows), head[4] == 1
	if r.Require(c.validShape(slots), "its encoding is impossible"); r.Err != nil {
		return nil, r.finish()
	}
	c.setStats(r.stats(c.typ))
	if c.stats.Nils > 0 {
		words := r.Take(8 * Words(c.rows))
		for ; len(words) > 0; words = words[8:] {
			c.nils = append(c.nils, binary.LittleEndian.Uint64(words))
		}
		c.nils = c.nils.fitted(c.rows)
		r.Require(c.nils.Count() == c.stats.Nils, "its nils are miscounted")
	}
	if c.layout == Runs || c.layout == Sparse {
		r.marks(c, slots)
	}
	c.values = Vector{Type: c.typ}
	switch {
	case c.coding != Plain:
		r.codes(c, slots, ascending)
	case c.typ.UsesStrings() && uint64(len(data)) <= math.MaxUint32:
		c.text = r.text(slots)
	default:
		c.values = r.values(c.typ, slots)
		r.Require(!ascending || addUp(c.values.Ints, math.MaxInt64), "its values do not ascend")
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Column) validShape(slots int) bool {
	codings := [...]bool{
		Plain: c.layout == Dense || !c.typ.UsesStrings(), Offset: c.typ.UsesInts(),
		Decimal: c.typ == Float && int(c.scale) < len(powersOfTen), Dictionary: true,
	}
	layouts := [...]bool{
		Dense: slots == c.rows, Constant: slots == 1, Runs: slots > 0, Sparse: slots > 0,
		Sequence: slots == 2 && c.typ.UsesInts() && c.coding != Dictionary,
	}
	return c.typ.Valid() && int(c.coding) < len(codings) && codings[c.coding] && int(c.layout) < len(layouts) && layouts[c.layout]
}

// A reader consumes the parts of a column.
type reader struct{ wire.Reader }

func (r *reader) finish() error {
	if r.Require(!r.More(), "bytes are left over"); r.Err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, r.Err)
	}
	return nil
}

func (r *reader) stats(t Type) Stats {
	flags := r.UpTo(flagBounds | flagNaN | flagSorted)
	s := Stats{Nils: r.UpTo(MaxRows), HasNaN: flags&flagNaN != 0, Sorted: flags&flagSorted != 0}
	if flags&flagBounds != 0 {
		if ends := r.values(t, 2); r.Err == nil {
			s.Min, s.Max = ends.Get(0), ends.Get(1)
		}
	}
	return s
}

func (r *reader) values(t Type, n int) Vector {
	v := Vector{Type: t}
	switch {
	case t == Float:
		v.Floats = join64(r.Take(8*n), math.Float64frombits)
	case t.UsesStrings():
		lengths, text := r.strings(n)
		v.Strings = make([]string, len(lengths))
		for i, length := range lengths {
			v.Strings[i], text = text[:length], text[length:]
		}
	default:
		v.Ints = join64(r.Take(8*n), func(bits uint64) int64 { return int64(bits) })
	}
	return v
}

func (r *reader) strings(n int) (lengths []int, text string) {
	lengths, total := make([]int, n), 0
	for i := range lengths {
		lengths[i] = r.UpTo(len(r.Data))
		total += lengths[i]
	}
	if text = string(r.Take(total)); r.Err != nil {
		return nil, ""
	}
	return lengths, text
}

func (r *reader) text(n int) packedStrings {
	lengths, text := r.strings(n)
	ends := make([]uint32, n+1)
	for i, length := range lengths {
		ends[i+1] = ends[i] + uint32(length)
	}
	return packedStrings{text, ends}
}

func (r *reader) marks(c *Column, slots int) {
	planes := r.Take(2 * slots)
	c.marks = make([]uint16, len(planes)/2)
	kernel.Join16(planes, c.marks)
	row, valid := 0, true
	for i, gap := range c.marks {
		row += int(gap)
		c.marks[i] = uint16(row)
		valid = valid && (gap > 0 || i == 0) && (c.layout == Runs || !c.nils.Has(row))
	}
	complete := c.layout == Runs && row == c.rows-1 || c.layout == Sparse && row < c.rows && slots+c.stats.Nils == c.rows
	r.Require(valid && complete, "its marks do not match its rows")
}

func (r *reader) codes(c *Column, slots int, ascending bool) {
	c.base, c.maxCode = r.Varint(), uint32(r.Uvarint(math.MaxUint32))
	if c.coding == Dictionary {
		if r.Require(c.maxCode < MaxRows, "its dictionary is too long"); r.Err != nil {
			return
		}
		c.dict = r.values(c.typ, int(c.maxCode)+1)
	}
	var fits bool
	switch planes := r.Take(slots * c.Width()); c.Width() {
	case 1:
		c.codes.U8, fits = bytes.Clone(planes), bytesAtMost(planes, uint8(c.maxCode))
	case 2:
		c.codes.U16 = make([]uint16, len(planes)/2)
		fits = uint32(kernel.Join16(planes, c.codes.U16)) <= c.maxCode
	default:
		c.codes.U32 = make([]uint32, len(planes)/4)
		fits = kernel.Join32(planes, c.codes.U32) <= c.maxCode
	}
	if ascending && fits {
		fits = addUp(c.codes.U8, uint8(c.maxCode)) && addUp(c.codes.U16, uint16(c.maxCode)) && addUp(c.codes.U32, c.maxCode)
	}
	if c.layout == Sequence && fits && r.Err == nil {
		start, step := c.sequence()
		last := start + step*int64(c.rows-1)
		fits = fits && last >= 0 && last <= int64(c.maxCode)
	}
	r.Require(fits && slots > 0, "a code is out of range")
}

package shard

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/memlisp/memlisp/internal/kernel"
)

// UnmarshalStats reads the summary of a column of the given type.
func UnmarshalStats(t Type, data []byte) (Stats, error) {
	r := reader{data: data}
	s := r.stats(t)
	return s, r.finish()
}

// UnmarshalColumn reads a column, and keeps no part of data. Whatever the
// bytes, it gives an error that wraps ErrDamaged or a column that is safe to read.
func UnmarshalColumn(data []byte) (*Column, error) {
	r := reader{data: data}
	head := r.take(5)
	if head == nil {
		return nil, r.finish()
	}
	c := &Column{typ: Type(head[0]), coding: Coding(head[1]), layout: Layout(head[2]), scale: head[3], rows: r.count(MaxRows)}
	slots, ascending := r.count(c.rows), head[4] == 1
	if r.require(c.validShape(slots), "its encoding is impossible"); r.err != nil {
		return nil, r.err
	}
	c.setStats(r.stats(c.typ))
	if c.stats.Nils > 0 {
		words := r.take(8 * Words(c.rows))
		for ; len(words) > 0; words = words[8:] {
			c.nils = append(c.nils, binary.LittleEndian.Uint64(words))
		}
		c.nils = c.nils.fitted(c.rows)
		r.require(c.nils.Count() == c.stats.Nils, "its nils are miscounted")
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
		r.require(!ascending || addUp(c.values.Ints, math.MaxInt64), "its values do not ascend")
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

// A reader consumes bytes. After its first error it yields only zeros.
type reader struct {
	data []byte
	err  error
}

func (r *reader) require(ok bool, problem string) {
	if !ok && r.err == nil {
		r.data, r.err = nil, fmt.Errorf("%w: %s", ErrDamaged, problem)
	}
}

func (r *reader) finish() error {
	r.require(len(r.data) == 0, "bytes are left over")
	return r.err
}

func (r *reader) take(n int) []byte {
	if r.require(n <= len(r.data), "it is cut short"); r.err != nil {
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) uvarint(limit uint64) uint64 {
	v, n := binary.Uvarint(r.data)
	if r.require(n > 0 && v <= limit, "a count is out of range"); r.err != nil {
		return 0
	}
	r.data = r.data[n:]
	return v
}

func (r *reader) count(limit int) int { return int(r.uvarint(uint64(limit))) }

func (r *reader) stats(t Type) Stats {
	flags := r.count(flagBounds | flagNaN | flagSorted)
	s := Stats{Nils: r.count(MaxRows), HasNaN: flags&flagNaN != 0, Sorted: flags&flagSorted != 0}
	if flags&flagBounds != 0 {
		if ends := r.values(t, 2); r.err == nil {
			s.Min, s.Max = ends.Get(0), ends.Get(1)
		}
	}
	return s
}

func (r *reader) values(t Type, n int) Vector {
	v := Vector{Type: t}
	switch {
	case t == Float:
		v.Floats = join64(r.take(8*n), math.Float64frombits)
	case t.UsesStrings():
		lengths, text := r.strings(n)
		v.Strings = make([]string, len(lengths))
		for i, length := range lengths {
			v.Strings[i], text = text[:length], text[length:]
		}
	default:
		v.Ints = join64(r.take(8*n), func(bits uint64) int64 { return int64(bits) })
	}
	return v
}

func (r *reader) strings(n int) (lengths []int, text string) {
	lengths, total := make([]int, n), 0
	for i := range lengths {
		lengths[i] = r.count(len(r.data))
		total += lengths[i]
	}
	if text = string(r.take(total)); r.err != nil {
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
	planes := r.take(2 * slots)
	c.marks = make([]uint16, len(planes)/2)
	kernel.Join16(planes, c.marks)
	row, valid := 0, true
	for i, gap := range c.marks {
		row += int(gap)
		c.marks[i] = uint16(row)
		valid = valid && (gap > 0 || i == 0) && (c.layout == Runs || !c.nils.Has(row))
	}
	complete := c.layout == Runs && row == c.rows-1 || c.layout == Sparse && row < c.rows && slots+c.stats.Nils == c.rows
	r.require(valid && complete, "its marks do not match its rows")
}

func (r *reader) codes(c *Column, slots int, ascending bool) {
	zigzag := r.uvarint(math.MaxUint64)
	c.base, c.maxCode = int64(zigzag>>1)^-int64(zigzag&1), uint32(r.uvarint(math.MaxUint32))
	if c.coding == Dictionary {
		if r.require(c.maxCode < MaxRows, "its dictionary is too long"); r.err != nil {
			return
		}
		c.dict = r.values(c.typ, int(c.maxCode)+1)
	}
	var fits bool
	switch planes := r.take(slots * c.Width()); c.Width() {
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
	if c.layout == Sequence && fits && r.err == nil {
		start, step := c.sequence()
		last := start + step*int64(c.rows-1)
		fits = fits && last >= 0 && last <= int64(c.maxCode)
	}
	r.require(fits && slots > 0, "a code is out of range")
}

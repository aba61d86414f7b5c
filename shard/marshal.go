package shard

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"
)

// A column's bytes, with numbers little-endian and counts as uvarints:
//
//	type, coding, layout, scale   a byte each
//	ascending                     a byte: 1 if integer slots are stored as the gaps between them
//	rows, slots                   counts
//	stats                         see Stats.AppendBinary
//	nil mask                      64-bit words, if stats count any nils
//	marks                         for runs and sparse: the gaps between them, 16 bits each
//	plain:  slots                 values
//	coded:  base, greatest code   a varint and a count
//	        dictionary            values, if the coding has one
//	        slots                 lanes
//
// Numbers of several bytes are stored as planes. Strings are their lengths and
// then their bytes.

// Sections returns the column's bytes, cut where their character changes so
// that each piece can be compressed by itself. UnmarshalColumn reads them joined.
// They share memory with the column, so they are only for reading.
func (c *Column) Sections() [][]byte {
	values, codes := c.values, c.codes
	head := []byte{byte(c.typ), byte(c.coding), byte(c.layout), c.scale, 0}
	if slices.IsSorted(values.Ints) && slices.IsSorted(codes.U8) && slices.IsSorted(codes.U16) && slices.IsSorted(codes.U32) {
		head[4], values.Ints, codes = 1, gaps(values.Ints), Lanes{gaps(codes.U8), gaps(codes.U16), gaps(codes.U32)}
	}
	head = binary.AppendUvarint(head, uint64(c.rows))
	head = binary.AppendUvarint(head, uint64(c.codes.Len()+values.Len()+max(len(c.text.ends)-1, 0)))
	head, _ = c.Stats().AppendBinary(head)
	var nils []byte
	for _, word := range c.nils {
		nils = binary.LittleEndian.AppendUint64(nils, word)
	}
	sections := appendPlanes([][]byte{head, nils}, gaps(c.marks), 2)
	switch {
	case c.text.ends != nil:
		sections = c.text.appendTo(sections)
	case c.coding == Plain:
		sections = appendValues(sections, &values)
	default:
		sections = append(sections, binary.AppendUvarint(binary.AppendVarint(nil, c.base), uint64(c.maxCode)))
		sections = append(appendValues(sections, &c.dict), codes.U8)
		sections = appendPlanes(appendPlanes(sections, codes.U16, 2), codes.U32, 4)
	}
	return slices.DeleteFunc(sections, func(section []byte) bool { return len(section) == 0 })
}

func appendValues(sections [][]byte, v *Vector) [][]byte {
	patterns := make([]int64, len(v.Floats))
	for i, f := range v.Floats {
		patterns[i] = int64(math.Float64bits(f))
	}
	lengths, text := make([]byte, 0, len(v.Strings)), make([]byte, 0, totalLength(v.Strings))
	for _, s := range v.Strings {
		lengths, text = binary.AppendUvarint(lengths, uint64(len(s))), append(text, s...)
	}
	return append(appendPlanes(appendPlanes(sections, v.Ints, 8), patterns, 8), lengths, text)
}

// appendTo is appendValues without a copy of the text.
func (p *packedStrings) appendTo(sections [][]byte) [][]byte {
	lengths := make([]byte, 0, len(p.ends))
	for i := range len(p.ends) - 1 {
		lengths = binary.AppendUvarint(lengths, uint64(len(p.at(i))))
	}
	text := p.bytes[p.ends[0]:p.ends[len(p.ends)-1]]
	return append(sections, lengths, unsafe.Slice(unsafe.StringData(text), len(text)))
}

const (
	flagBounds = 1 << iota
	flagNaN
	flagSorted
)

// AppendBinary appends a byte of flags, the count of nils and, if there are
// any, the two bounds. UnmarshalStats reads them. It never fails.
func (s *Stats) AppendBinary(b []byte) ([]byte, error) {
	var flags byte
	ends := Vector{Type: s.Min.Type}
	if !s.Min.IsNil() {
		flags |= flagBounds
		ends.Append(s.Min)
		ends.Append(s.Max)
	}
	if s.HasNaN {
		flags |= flagNaN
	}
	if s.Sorted {
		flags |= flagSorted
	}
	b = binary.AppendUvarint(append(b, flags), uint64(s.Nils))
	return append(b, slices.Concat(appendValues(nil, &ends)...)...), nil
}

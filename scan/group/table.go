package group

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Table is an Index that is filled batch by batch and then only searched, so it
// need not keep the values of integers.
type Table struct {
	*Index
	typ   shard.Type // of all values, if that is known and uses Ints
	count int        // of those
	ofNil uint32     // plus one

	dictionary *shard.Column
	byCode     []uint32 // numbers plus one
}

// NewTable returns a table for about so many values of a type, or of any if that is 0.
func NewTable(typ shard.Type, rows int) *Table {
	if typ == 0 || !typ.UsesInts() {
		return &Table{Index: NewIndex(rows)}
	}
	return &Table{Index: NewIndex(rows), typ: typ}
}

// Expect makes room at once for integers from low to high, if they lie close enough for an array.
func (x *Table) Expect(low, high int64) {
	if x.typ != 0 && uint64(high-low) < uint64(x.ints[x.typ].limit) {
		x.ints[x.typ].cover(low, high)
	}
}

// Len returns the number of distinct values, nil included.
func (x *Table) Len() int { return x.count + len(x.values) }

// Add sets out[i] to the number of the value in place i, for a whole batch.
func (x *Table) Add(v *expr.Vec, out []uint32) {
	var all expr.Mask
	all.Fill(v.Len())
	switch column, codes := v.Codes(); {
	case x.typ != 0:
		x.addInts(v, all.And(&all, v.Nils), out[:v.Len()])
	case column != nil && v.Nils == nil && WorthCaching(column, v.Len()):
		if x.dictionary != column {
			x.dictionary, x.byCode = column, append(x.byCode[:0], make([]uint32, column.MaxCode()+1)...)
		}
		addCodes(x, codes.U8, out)
		addCodes(x, codes.U16, out)
		addCodes(x, codes.U32, out)
	default:
		x.NumberAll(v, &all, out[:v.Len()])
	}
}

// WorthCaching reports whether batches of so many rows pay for an array by the codes of a column.
func WorthCaching(column *shard.Column, rows int) bool { return int(column.MaxCode()) < 64*rows }

func (x *Table) addInts(v *expr.Vec, nils *expr.Mask, out []uint32) {
	next := func(int64) uint32 { x.count++; return uint32(x.count - 1) }
	number := func(from, to int) {
		if from < to {
			x.ints[x.typ].number(v.Ints()[from:to], v.Min, v.Max, out[from:], next)
		}
	}
	from := 0
	for i := range nils.All() {
		if number(from, i); x.ofNil == 0 {
			x.ofNil = next(0) + 1
		}
		out[i], from = x.ofNil-1, i+1
	}
	number(from, len(out))
}

func addCodes[L shard.Lane](x *Table, codes []L, out []uint32) {
	for i := 0; i < len(codes); i++ {
		if i += kernel.LookUp(codes[i:], 0, x.byCode, out[i:]); i < len(codes) {
			out[i] = x.Number(cell.Value(nil, x.dictionary.Value(uint32(codes[i]))))
			x.byCode[codes[i]] = out[i] + 1
		}
	}
}

// Range returns the type of integers that lie close together, and for each from low on
// an entry that is zero unless the table has it. Otherwise there are no entries.
func (x *Table) Range() (typ shard.Type, low int64, entries []uint32) {
	return x.typ, x.ints[x.typ].low, x.ints[x.typ].places
}

package join

import (
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/shard"
)

// A finder looks up one key for one reader. A string or float that is stored as a code
// is looked up once for its shard.
type finder struct {
	table *group.Table

	column *shard.Column
	byCode []int32 // numbers plus two, so that zero is unknown
	known  bool    // none is zero, and the codes that are found lie from low to high
	low    int
	high   int
	found  []uint8 // 1 for those, by code, or nil if they have no gaps
}

// find sets the number of the value in each live place, or -1. The other places get either.
func (f *finder) find(v *expr.Vec, live *expr.Mask, out []int64) {
	switch {
	case v.Type != 0 && v.Type.UsesInts():
		f.table.FindInts(v.Type, v.Ints(), out)
	case f.load(v):
		_, codes := v.Codes()
		findCodes(f, codes.U8, out)
		findCodes(f, codes.U16, out)
		findCodes(f, codes.U32, out)
	default:
		values := v.Values()
		for i := range out {
			if out[i] = -1; live.Has(i) {
				out[i] = f.table.Find(values[i])
			}
		}
	}
	withoutNils(v, out)
}

// withoutNils sets -1 wherever v is nil.
func withoutNils(v *expr.Vec, out []int64) {
	for i := range v.Nils.All() {
		if i >= len(out) {
			return
		}
		out[i] = -1
	}
}

// load prepares for the codes of v, if it has any and that pays.
func (f *finder) load(v *expr.Vec) bool {
	column, _ := v.Codes()
	if column == nil || column != f.column && !group.WorthCaching(column, v.Len()) {
		return false
	}
	if column != f.column && !sameStrings(column, f.column) {
		f.byCode, f.known = append(f.byCode[:0], make([]int32, column.MaxCode()+1)...), false
	}
	f.column = column
	return true
}

func sameStrings(a, b *shard.Column) bool {
	return b != nil && a.Type() == shard.String && b.Type() == shard.String && slices.Equal(a.Dict().Strings, b.Dict().Strings)
}

func (f *finder) learn(code int) {
	f.byCode[code] = int32(f.table.Find(cell.Value(nil, f.column.Value(uint32(code)))) + 2)
}

func findCodes[L shard.Lane](f *finder, codes []L, out []int64) {
	byCode := f.byCode
	for i, code := range codes {
		if byCode[code] == 0 {
			f.learn(int(code))
		}
		out[i] = int64(byCode[code]) - 2
	}
}

// mark sets the places of v whose value is in the table, if it can tell them by their codes.
func (f *finder) mark(v *expr.Vec, found *expr.Mask) bool {
	const mostCodesForARow = 4 // all of them are looked up
	if v.Type != shard.String || !f.load(v) || !f.known && len(f.byCode) > mostCodesForARow*v.Len() {
		return false
	}
	if !f.known {
		f.learnAll()
	}
	if _, codes := v.Codes(); f.low <= f.high {
		markCodes(f, codes.U8, found)
		markCodes(f, codes.U16, found)
		markCodes(f, codes.U32, found)
	}
	found.Without(found, v.Nils)
	return true
}

func (f *finder) learnAll() {
	f.known, f.low, f.high, f.found = true, len(f.byCode), -1, make([]uint8, len(f.byCode))
	count := 0
	for code := range f.byCode {
		if f.learn(code); f.byCode[code] > 1 {
			f.low, f.high, f.found[code] = min(f.low, code), code, 1
			count++
		}
	}
	if count == f.high-f.low+1 {
		f.found = nil
	}
}

func markCodes[L shard.Lane](f *finder, codes []L, found *expr.Mask) {
	switch {
	case len(codes) == 0:
	case f.found == nil:
		kernel.InRange(codes, L(f.low), L(f.high), found[:])
	default:
		kernel.InTable(codes, f.found, 1, found[:])
	}
}

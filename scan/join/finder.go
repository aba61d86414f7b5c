package join

import (
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/scan/distinct"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A searcher looks up the keys of one reader's batches.
type searcher struct {
	*index
	columns []*relation.Column
	finders []finder
	next    []int64
}

func (x *index) searcher(keys []*relation.Column) *searcher {
	s := &searcher{index: x, columns: keys, finders: make([]finder, len(x.keys))}
	for i := range s.finders {
		s.finders[i].key = x.keys[i]
	}
	return s
}

// find sets the number of the keys in each live place, or -1. The other places get either.
func (s *searcher) find(r *relation.Reader, out []int64) {
	if len(s.finders) == 0 {
		for i := range out {
			out[i] = int64(s.count - 1)
		}
		return
	}
	s.finders[0].find(r.Read(s.columns[0]), r.Live, out)
	for i, pairs := range s.pairs {
		f := &s.finders[i+1]
		s.next = slices.Grow(s.next[:0], len(out))[:len(out)]
		f.find(r.Read(s.columns[i+1]), r.Live, s.next)
		size := int64(f.set.Len)
		for place, number := range s.next {
			out[place] = (out[place]*size + number) | (out[place]|number)>>63
		}
		pairs.FindInts(out, out)
	}
}

// A finder looks up one key. A string that is stored as a code is looked up once for its shard.
type finder struct {
	key

	column    *shard.Column
	byCode    []int32 // numbers plus two, so that zero is unknown
	known     bool    // none is zero, and the codes that are found lie from low to high
	low, high int
	gapless   bool

	asked   []uint32 // codes that are yet to be looked up
	strings []string
	found   []int64

	flags   []uint8       // 1 for each code that is found
	flagged *shard.Column // whose codes those are, if they stand for integers
	places  []uint32
}

func (f *finder) find(v *expr.Vec, live *expr.Mask, out []int64) {
	switch column, codes := v.Codes(); {
	case f.members.numbered && f.members.holds(v) && column != nil && column.Coding() == shard.Offset:
		kernel.Widen(codes.U8, column.Base()-f.members.low, out)
		kernel.Widen(codes.U16, column.Base()-f.members.low, out)
		kernel.Widen(codes.U32, column.Base()-f.members.low, out)
	case v.Type == shard.String && f.load(v):
		findCodes(f, codes.U8, out)
		findCodes(f, codes.U16, out)
		findCodes(f, codes.U32, out)
	default:
		f.set.Find(v, live, out)
		return
	}
	relation.Fill(out, v.Nils, -1)
}

// load prepares for the codes of v, if it has any and that pays.
func (f *finder) load(v *expr.Vec) bool {
	column, _ := v.Codes()
	if column == nil || column != f.column && !distinct.WorthCaching(column, v.Len()) {
		return false
	}
	if column != f.column && !sameStrings(column, f.column) {
		f.byCode, f.known = append(f.byCode[:0], make([]int32, column.MaxCode()+1)...), false
	}
	f.column = column
	return true
}

func sameStrings(a, b *shard.Column) bool {
	return b != nil && slices.Equal(a.Dict().Strings, b.Dict().Strings)
}

// learn looks up the strings of the codes that have been asked for.
func (f *finder) learn() {
	f.strings, f.found = slices.Grow(f.strings[:0], len(f.asked))[:len(f.asked)], slices.Grow(f.found[:0], len(f.asked))[:len(f.asked)]
	relation.LookUp(f.asked, f.column.Dict().Strings, f.strings)
	f.set.FindStrings(f.strings, f.found)
	for i, code := range f.asked {
		f.byCode[code] = int32(f.found[i] + 2)
	}
	f.asked = f.asked[:0]
}

func findCodes[L shard.Lane](f *finder, codes []L, out []int64) {
	byCode := f.byCode
	for i, code := range codes {
		if out[i] = int64(byCode[code]) - 2; byCode[code] == 0 {
			byCode[code], f.asked = 1, append(f.asked, uint32(code))
		}
	}
	if len(f.asked) > 0 {
		f.learn()
		findCodes(f, codes, out)
	}
}

// mark sets the places of v whose value is in the table, unless it has no faster way than find.
func (f *finder) mark(v *expr.Vec, found *expr.Mask) bool {
	const mostCodesForARow = 4 // all of them are looked up
	switch {
	case v.Type != 0 && v.Type == f.members.typ:
		f.markMembers(v, found)
	case v.Type == shard.String && f.load(v) && (f.known || len(f.byCode) <= mostCodesForARow*v.Len()):
		f.markStrings(v, found)
	default:
		return false
	}
	found.Without(found, v.Nils)
	return true
}

func (f *finder) markStrings(v *expr.Vec, found *expr.Mask) {
	if !f.known {
		f.known, f.low, f.high, f.flags = true, len(f.byCode), -1, make([]uint8, len(f.byCode))
		for code := range f.byCode {
			f.asked = append(f.asked, uint32(code))
		}
		f.learn()
		count := 0
		for code := range f.byCode {
			if f.byCode[code] > 1 {
				f.low, f.high, f.flags[code] = min(f.low, code), code, 1
				count++
			}
		}
		f.gapless = count == f.high-f.low+1
	}
	switch _, codes := v.Codes(); {
	case f.low > f.high:
	case f.gapless && codes.U8 != nil:
		kernel.InRange(codes.U8, uint8(f.low), uint8(f.high), found[:])
	case f.gapless && codes.U16 != nil:
		kernel.InRange(codes.U16, uint16(f.low), uint16(f.high), found[:])
	default:
		markCodes(codes, f.flags, found)
	}
}

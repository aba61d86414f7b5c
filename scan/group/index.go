package group

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// An Index numbers distinct values, from 0, as it meets them.
// Values are the same if they are lisp.Equal. Each kind has a table of its own.
type Index struct {
	values []lisp.Value
	text   int // the bytes of the strings among them

	ints    [shard.Any]IntIndex // by type; whole floats count as Int, others go by their bits
	strings IntIndex            // by wordOf, or by one of the words after it if that is taken
	others  lisp.HashTable
	ofNil   uint32 // plus one
	byCode  expr.Numbering

	sawInt, sawWholeFloat, sawOddOne bool
}

// blurs reports whether values that can be told apart, such as 1 and 1.0, may share a number.
func (x *Index) blurs() bool { return x.sawOddOne || x.sawInt && x.sawWholeFloat }

// NewIndex returns an index for about the given number of values.
func NewIndex(rows int) *Index {
	x := &Index{byCode: expr.Numbering{Rows: rows}}
	for typ := range x.ints {
		x.ints[typ].limit = widestArray(rows)
	}
	return x
}

// Values returns the values by number.
func (x *Index) Values() []lisp.Value { return x.values }

func (x *Index) add(v lisp.Value) uint32 {
	if v.IsString() {
		x.text += len(v.Str())
	}
	if len(x.values) == cap(x.values) {
		x.values = slices.Grow(x.values, max(len(x.values), 8))
	}
	x.values = append(x.values, v)
	return uint32(len(x.values) - 1)
}

// Number returns the number of a value.
func (x *Index) Number(v lisp.Value) uint32 {
	var entry *uint32
	switch c, typed := cell.Of(v); {
	case c.Type == shard.String:
		return x.numberString(c.Str, func() lisp.Value { return v })
	case !typed || c.Type == shard.Float && !(-1<<63 <= c.Float && c.Float < 1<<63): // NaN too
		number, found := x.others.Get(v)
		if !found {
			number = lisp.Int(int64(x.add(v)))
			x.others.Set(v, number)
		} else if first := x.values[number.Int()]; first != v && !v.IsBig() || first.IsBig() != v.IsBig() {
			x.sawOddOne = true
		}
		return uint32(number.Int())
	case c.IsNil():
		entry = &x.ofNil
	case c.Type != shard.Float:
		entry, x.sawInt = x.entry(c.Type, c.Int), x.sawInt || c.Type == shard.Int
	case c.Float == math.Trunc(c.Float):
		entry, x.sawWholeFloat = x.entry(shard.Int, int64(c.Float)), true
		x.sawOddOne = x.sawOddOne || c.Float == 0 && math.Signbit(c.Float)
	default:
		entry = x.entry(shard.Float, int64(math.Float64bits(c.Float)))
	}
	if *entry == 0 {
		*entry = x.add(v) + 1
	}
	return *entry - 1
}

// entry keeps keys that come one by one and lie far apart from growing a vast array.
func (x *Index) entry(typ shard.Type, key int64) *uint32 {
	const placesPerKey, smallArray = 64, 1 << 17
	ints := &x.ints[typ]
	if reach := uint64(max(placesPerKey*len(x.values), smallArray, len(ints.places))); ints.places != nil && uint64(key-ints.low)+reach > 2*reach {
		ints.switchToHashing()
	}
	return ints.entry(key)
}

var seed = maphash.MakeSeed()

// shortString is the most bytes that a word holds beside their number.
const shortString = 7

// wordOf returns a short string itself, and for another a hash, which is negative.
func wordOf(s string) int64 {
	if len(s) > shortString {
		return int64(maphash.String(seed, s)>>2) - 3<<61 // with room for the words after it
	}
	word := int64(len(s))
	for i := range len(s) {
		word = word<<8 | int64(s[i])
	}
	return word
}

// findString returns the entry of s, or zero and the word that it would get.
func (x *Index) findString(s string) (entry uint32, word int64) {
	for word = wordOf(s); ; word++ {
		if entry = x.strings.find(word); entry == 0 || word >= 0 || x.values[entry-1].Str() == s {
			return entry, word
		}
	}
}

// numberString is Number for s, whose value it gets from keep if that is new.
func (x *Index) numberString(s string, keep func() lisp.Value) uint32 {
	entry, word := x.findString(s)
	if entry == 0 {
		entry = x.add(keep()) + 1
		*x.strings.entry(word) = entry
	}
	return entry - 1
}

// numberBatch sets out[i] to the number of the value of n in place i, for a whole batch.
func (x *Index) numberBatch(m *expr.Machine, n *expr.Node, all *expr.Mask, out []uint32) {
	var v *expr.Vec
	if _, bare := n.Column(); bare {
		v = m.Eval(n, all)
	}
	if !takesDirectly(v) && m.Number(n, &x.byCode, x.Number, out) {
		return
	}
	x.NumberAll(m.Eval(n, all), all, out)
}

// NumberAll sets out[i] to the number of the value in place i, for a whole batch.
func (x *Index) NumberAll(v *expr.Vec, all *expr.Mask, out []uint32) {
	if v.Type == shard.String && v.Nils == nil {
		for i, s := range v.Peek() {
			out[i] = x.numberString(s, func() lisp.Value { return v.At(i) })
		}
		return
	}
	if v.Type == 0 || !v.Type.UsesInts() {
		for i, value := range v.Values() {
			out[i] = x.Number(value)
		}
		return
	}
	ints, from := v.Ints(), 0
	x.sawInt = x.sawInt || v.Type == shard.Int
	add := func(key int64) uint32 { return x.add(expr.Box(v.Type, key)) }
	for i := range new(expr.Mask).And(all, v.Nils).All() {
		x.ints[v.Type].Number(ints[from:i], v.Min, v.Max, out[from:], add)
		out[i], from = x.Number(lisp.Nil), i+1
	}
	x.ints[v.Type].Number(ints[from:], v.Min, v.Max, out[from:], add)
}

// takesDirectly reports whether v is a column that an IntIndex takes as fast as a cache by code would.
func takesDirectly(v *expr.Vec) bool {
	if v == nil {
		return false
	}
	column, _ := v.Codes()
	return column != nil && (column.Coding() == shard.Offset || v.Type.UsesInts() && column.MaxCode() > math.MaxUint8)
}

// Bytes returns about how much memory the index takes.
func (x *Index) Bytes() int {
	bytes := x.text + lisp.ValueSize*cap(x.values) + x.strings.Bytes() + lisp.HashEntrySize*x.others.Len()
	for i := range x.ints {
		bytes += x.ints[i].Bytes()
	}
	return bytes
}

// merge adds the values of other, and returns the number that each has here.
func (x *Index) merge(t *lisp.Thread, other *Index) []uint32 {
	numbers := make([]uint32, len(other.values))
	var v expr.Vec
	var all expr.Mask
	for from := 0; from < len(numbers); from += expr.BatchSize {
		t.Poll()
		values := other.values[from:min(from+expr.BatchSize, len(numbers))]
		all.Fill(len(values))
		x.NumberAll(v.SetValues(values, &all), &all, numbers[from:][:len(values)])
	}
	return numbers
}

package group

import (
	"math"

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
	strings map[string]uint32
	others  lisp.HashTable
	ofNil   uint32 // plus one
	byCode  expr.Numbering
}

// NewIndex returns an index for about the given number of values.
func NewIndex(rows int) *Index {
	x := new(Index)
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
	x.values = append(x.values, v)
	return uint32(len(x.values) - 1)
}

// Number returns the number of a value.
func (x *Index) Number(v lisp.Value) uint32 {
	var entry *uint32
	switch c, typed := cell.Of(v); {
	case c.Type == shard.String:
		number, found := x.strings[c.Str]
		if !found {
			if x.strings == nil {
				x.strings = map[string]uint32{}
			}
			number = x.add(v)
			x.strings[c.Str] = number
		}
		return number
	case !typed || c.Type == shard.Float && !(-1<<63 <= c.Float && c.Float < 1<<63): // NaN too
		number, found := x.others.Get(v)
		if !found {
			number = lisp.Int(int64(x.add(v)))
			x.others.Set(v, number)
		}
		return uint32(number.Int())
	case c.IsNil():
		entry = &x.ofNil
	case c.Type != shard.Float:
		entry = x.ints[c.Type].entry(c.Int)
	case c.Float == math.Trunc(c.Float):
		entry = x.ints[shard.Int].entry(int64(c.Float))
	default:
		entry = x.ints[shard.Float].entry(int64(math.Float64bits(c.Float)))
	}
	if *entry == 0 {
		*entry = x.add(v) + 1
	}
	return *entry - 1
}

// numberBatch sets out[i] to the number of the value of n in place i, for a whole batch.
func (x *Index) numberBatch(m *expr.Machine, n *expr.Node, all *expr.Mask, out []uint32) {
	var v *expr.Vec
	if _, bare := n.Column(); bare {
		v = m.Eval(n, all)
	}
	if !hasOffsets(v) && m.Number(n, &x.byCode, x.Number, out) {
		return
	}
	x.NumberAll(m.Eval(n, all), all, out)
}

// NumberAll sets out[i] to the number of the value in place i, for a whole batch.
func (x *Index) NumberAll(v *expr.Vec, all *expr.Mask, out []uint32) {
	if v.Type == 0 || !v.Type.UsesInts() {
		for i, value := range v.Values() {
			out[i] = x.Number(value)
		}
		return
	}
	ints, from := v.Ints(), 0
	add := func(key int64) uint32 { return x.add(expr.Box(v.Type, key)) }
	for i := range new(expr.Mask).And(all, v.Nils).All() {
		x.ints[v.Type].Number(ints[from:i], v.Min, v.Max, out[from:], add)
		out[i], from = x.Number(lisp.Nil), i+1
	}
	x.ints[v.Type].Number(ints[from:], v.Min, v.Max, out[from:], add)
}

// hasOffsets reports whether v is a column that an IntIndex takes as fast as a cache by code would.
func hasOffsets(v *expr.Vec) bool {
	if v == nil {
		return false
	}
	column, _ := v.Codes()
	return column != nil && column.Coding() == shard.Offset
}

// Bytes returns about how much memory the index takes.
func (x *Index) Bytes() int {
	bytes := x.text + lisp.ValueSize*cap(x.values) + lisp.HashEntrySize*(len(x.strings)+x.others.Len())
	for i := range x.ints {
		bytes += x.ints[i].Bytes()
	}
	return bytes
}

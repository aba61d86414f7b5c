package group

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// An index numbers the distinct values of one expression, from 0, as it meets them.
// Values are the same if they are lisp.Equal. Each kind has a table of its own.
type index struct {
	values []lisp.Value
	text   int // the bytes of the strings among them

	ints    [shard.Any]intIndex // by type; whole floats count as Int, others go by their bits
	strings map[string]uint32
	others  lisp.HashTable
	ofNil   uint32 // plus one
	byCode  expr.Numbering
}

func (x *index) add(v lisp.Value) uint32 {
	if v.IsString() {
		x.text += len(v.Str())
	}
	x.values = append(x.values, v)
	return uint32(len(x.values) - 1)
}

func (x *index) number(v lisp.Value) uint32 {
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
func (x *index) numberBatch(m *expr.Machine, n *expr.Node, all *expr.Mask, out []uint32) {
	var v *expr.Vec
	if _, bare := n.Column(); bare {
		v = m.Eval(n, all)
	}
	if !hasOffsets(v) && m.Number(n, &x.byCode, x.number, out) {
		return
	}
	if v = m.Eval(n, all); v.Type == 0 || !v.Type.UsesInts() {
		for i, value := range v.Values() {
			out[i] = x.number(value)
		}
		return
	}
	ints, from := v.Ints(), 0
	add := func(key int64) uint32 { return x.add(expr.Box(v.Type, key)) }
	for i := range new(expr.Mask).And(all, v.Nils).All() {
		x.ints[v.Type].number(ints[from:i], v.Min, v.Max, out[from:], add)
		out[i], from = x.number(lisp.Nil), i+1
	}
	x.ints[v.Type].number(ints[from:], v.Min, v.Max, out[from:], add)
}

// hasOffsets reports whether v is a column that an intIndex takes as fast as a cache by code would.
func hasOffsets(v *expr.Vec) bool {
	if v == nil {
		return false
	}
	column, _ := v.Codes()
	return column != nil && column.Coding() == shard.Offset
}

func (x *index) bytes() int {
	bytes := x.text + lisp.ValueSize*cap(x.values) + lisp.HashEntrySize*(len(x.strings)+x.others.Len())
	for i := range x.ints {
		bytes += x.ints[i].bytes()
	}
	return bytes
}

package group

import (
	"math"

	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Typed numbers values of one type without boxing them. It may give equal values several
// numbers: floats go by their bits, and it stops looking once nearly all values are new.
type Typed struct {
	// Values holds the values by number.
	Values shard.Vector

	words   intIndex
	strings map[string]uint32
	recent  [256]uint32 // numbers of strings, plus one
	text    int         // the bytes of the strings
	ofNil   uint32      // plus one
	seen    int
	resign  bool
	room    []int64
}

// NewTyped returns an index for about the given number of values, of a type other than shard.Any.
func NewTyped(typ shard.Type, rows int) *Typed {
	return &Typed{Values: shard.Vector{Type: typ}, words: intIndex{limit: widestArray(rows)}}
}

// NumberAll sets out[i] to the number of the value in place i, for a whole batch of the type or of nils.
// At most so many values are still to come, these included.
func (x *Typed) NumberAll(v *expr.Vec, out []uint32, remaining int) {
	const sample = 1 << 16
	if x.seen >= sample && x.seen < sample+expr.BatchSize && !x.resign && x.Values.Len() > x.seen-x.seen/100 && x.words.places == nil {
		x.resign, x.words, x.strings = true, intIndex{}, nil
		x.Values.Grow(remaining)
	}
	x.seen += len(out)
	from := 0
	for i := range v.Nils.All() {
		if i >= len(out) {
			break
		}
		if x.number(v, from, i, out); x.ofNil == 0 {
			x.Values.AppendNil()
			x.ofNil = uint32(x.Values.Len())
		}
		out[i], from = x.ofNil-1, i+1
	}
	x.number(v, from, len(out), out)
}

func (x *Typed) number(v *expr.Vec, from, to int, out []uint32) {
	values := &x.Values
	switch out = out[from:to]; {
	case from == to:
	case values.Type == shard.String:
		x.numberStrings(v.Strings()[from:to], out)
	case x.resign && values.Type == shard.Float:
		values.Floats = appendNumbered(values.Floats, v.Floats()[from:to], out)
	case x.resign:
		values.Ints = appendNumbered(values.Ints, v.Ints()[from:to], out)
	case values.Type == shard.Float:
		x.room = x.room[:0]
		for _, f := range v.Floats()[from:to] {
			x.room = append(x.room, int64(math.Float64bits(f)))
		}
		x.words.number(x.room, math.MinInt64, math.MaxInt64, out, func(bits int64) uint32 {
			values.Floats = append(values.Floats, math.Float64frombits(uint64(bits)))
			return uint32(len(values.Floats) - 1)
		})
	default:
		x.words.number(v.Ints()[from:to], v.Min, v.Max, out, func(key int64) uint32 {
			values.Ints = append(values.Ints, key)
			return uint32(len(values.Ints) - 1)
		})
	}
}

func appendNumbered[T any](values, added []T, out []uint32) []T {
	for i := range out {
		out[i] = uint32(len(values) + i)
	}
	return append(values, added...)
}

func (x *Typed) numberStrings(strings []string, out []uint32) {
	if x.strings == nil && !x.resign {
		x.strings = map[string]uint32{}
	}
	for i, s := range strings {
		// Few strings that come again and again are found without hashing.
		recent := &x.recent[0]
		if s != "" && len(x.Values.Strings) < len(x.recent) {
			recent = &x.recent[uint8(len(s))+s[0]*7+s[len(s)/2]*29+s[len(s)-1]*67]
			if *recent > 0 && x.Values.Strings[*recent-1] == s {
				out[i] = *recent - 1
				continue
			}
		}
		number, found := x.strings[s]
		if !found {
			number, x.text = uint32(len(x.Values.Strings)), x.text+len(s)
			if x.Values.Strings = append(x.Values.Strings, s); !x.resign {
				x.strings[s] = number
			}
		}
		out[i], *recent = number, number+1
	}
}

// Bytes returns about how much memory the index takes.
func (x *Typed) Bytes() int {
	return x.text + 8*(cap(x.Values.Ints)+cap(x.Values.Floats)+2*cap(x.Values.Strings)) + 32*len(x.strings) + x.words.bytes()
}

package group

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// Find returns the number of a value, or -1 if it has none. As under =, nil and NaN
// are never found. Any goroutines may call it once nothing more is numbered.
func (x *Index) Find(v lisp.Value) int64 {
	var entry uint32
	switch c, typed := cell.Of(v); {
	case v.IsNil() || c.IsNaN():
	case c.Type == shard.String:
		if number, found := x.strings[c.Str]; found {
			entry = number + 1
		}
	case !typed || c.Type == shard.Float && !(-1<<63 <= c.Float && c.Float < 1<<63):
		if number, found := x.others.Get(v); found {
			return number.Int()
		}
	case c.Type != shard.Float:
		entry = x.ints[c.Type].find(c.Int)
	case c.Float == math.Trunc(c.Float):
		entry = x.ints[shard.Int].find(int64(c.Float))
	default:
		entry = x.ints[shard.Float].find(int64(math.Float64bits(c.Float)))
	}
	return int64(entry) - 1
}

// FindInts is Find for keys of a type that uses Ints. Out may be keys itself.
func (x *Index) FindInts(typ shard.Type, keys, out []int64) {
	ints, out := &x.ints[typ], out[:len(keys)]
	if ints.slots != nil {
		ints.findHashed(keys, out)
		return
	}
	if len(ints.places) == 0 {
		for i := range out {
			out[i] = -1
		}
		return
	}
	places, low := ints.places, ints.low
	last := uint64(len(places) - 1)
	for i, key := range keys {
		place := uint64(key - low)
		entry := places[min(place, last)]
		if place > last {
			entry = 0
		}
		out[i] = int64(entry) - 1
	}
}

// findHashed looks at two slots without a branch, which settles nearly every key.
func (x *intIndex) findHashed(keys, out []int64) {
	slots, mask := x.slots, uint64(len(x.slots)-1)
	for i, key := range keys {
		home := x.home(key)
		a, b := slots[home&mask], slots[(home+1)&mask]
		full := min(a.entry, b.entry)
		if a.key != key {
			a.entry = 0
		}
		if b.key != key {
			b.entry = 0
		}
		entry := a.entry | b.entry
		if uint64(full) > uint64(entry)<<32 { // both hold other keys
			entry = x.find(key)
		}
		out[i] = int64(entry) - 1
	}
}

// find returns the entry of key, or zero.
func (x *intIndex) find(key int64) uint32 {
	if x.slots == nil {
		if place := uint64(key - x.low); place < uint64(len(x.places)) {
			return x.places[place]
		}
		return 0
	}
	for i, mask := x.home(key), uint64(len(x.slots)-1); ; i++ {
		if s := &x.slots[i&mask]; s.entry == 0 || s.key == key {
			return s.entry
		}
	}
}

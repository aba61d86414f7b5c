package group

import (
	"math"
	"math/bits"
	"runtime"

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
		entry, _ = x.findString(c.Str)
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

// Partitions is an index in parts, as many as a power of two, which can be filled in parallel.
// A key belongs to the part that PartitionOf names. Only a lone part may be an array.
type Partitions []IntIndex

// PartitionOf returns the part of a key, out of so many.
func PartitionOf(key int64, parts int) int { return int(mix(key)>>20) & (parts - 1) }

// Find sets out[i] to the number of keys[i], or to -1. Out may be keys itself.
// Any goroutines may call it once nothing more is numbered.
func (p Partitions) Find(keys, out []int64) {
	if p[0].slots == nil {
		p[0].findInArray(keys, out[:len(keys)])
		return
	}
	filtering := p[0].filter != nil
	for from := 0; from < len(keys); from += lookAhead {
		if some := keys[from:min(from+lookAhead, len(keys))]; filtering {
			filtering = p.findFiltered(some, out[from:]) < lookAhead*3/4
		} else {
			p.findHashed(some, out[from:])
		}
	}
}

// FindOne is Find for one key.
func (p Partitions) FindOne(key int64) int64 { return int64(p[PartitionOf(key, len(p))].find(key)) - 1 }

func (x *IntIndex) findInArray(keys, out []int64) {
	places, low := x.places, x.low
	if len(places) == 0 {
		places = []uint32{0}
	}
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

// findHashed fetches two slots for each key, in a loop so short that the cache misses overlap, and
// looks at them without a branch. That settles most keys, and it comes back for the others.
func (p Partitions) findHashed(keys, out []int64) {
	var later [lookAhead]struct {
		key   int64
		place int
	}
	var homes [lookAhead][2]*slot
	for i, key := range keys {
		x := &p[PartitionOf(key, len(p))]
		home := x.home(key)
		homes[i] = [2]*slot{&x.slots[home], &x.slots[(home+1)&uint64(len(x.slots)-1)]}
	}
	if len(p)*len(p[0].slots) > cachedSlots {
		var sum uint32
		for _, home := range homes[:len(keys)] {
			sum += home[0].entry + home[1].entry
		}
		runtime.KeepAlive(sum)
	}
	n, out := uint(0), out[:len(keys)]
	for i, key := range keys {
		a, b := *homes[i][0], *homes[i][1]
		entry, full := entryIn(a, b, key), min(a.entry, b.entry)
		out[i], later[n%lookAhead].key, later[n%lookAhead].place = int64(entry)-1, key, i
		_, taken := bits.Sub64(uint64(entry)<<32, uint64(full), 0) // 1 if both hold other keys
		n += uint(taken)
	}
	for _, l := range later[:n] {
		out[l.place] = p.FindOne(l.key)
	}
}

// find returns the entry of key, or zero.
func (x *IntIndex) find(key int64) uint32 {
	if x.slots != nil {
		return probe(x.slots, x.home(key), key).entry
	}
	if place := uint64(key - x.low); place < uint64(len(x.places)) {
		return x.places[place]
	}
	return 0
}

package delta

import (
	"hash/maphash"
	"math/bits"
)

// A directory finds groups by their keys. Short keys lie in a hash table of its own, where a
// look-up misses the cache once, and the garbage collector has nothing to do.
type directory struct {
	seed  maphash.Seed
	short []listing // probed one after the other; its length is a power of two
	used  int
	long  map[string]int32
}

// A listing is free if it is zero.
type listing struct {
	key  shortKey
	next int32 // the id plus one
}

// A shortKey is padded with zeros, since no key is a prefix of another.
type shortKey [12]byte

// directoryBytes is about what a group takes here, beside a long key.
const directoryBytes = 32

func newDirectory() directory {
	return directory{seed: maphash.MakeSeed(), short: make([]listing, 1), long: map[string]int32{}}
}

func shortened(key []byte) (short shortKey, ok bool) {
	ok = copy(short[:], key) == len(key)
	return short, ok
}

func (d *directory) home(key shortKey) int {
	return int(maphash.Comparable(d.seed, key)) & (len(d.short) - 1)
}

// probe returns the place of a key, or the free one where it belongs.
func (d *directory) probe(key shortKey) int {
	at := d.home(key)
	for d.short[at].next != 0 && d.short[at].key != key {
		at = (at + 1) & (len(d.short) - 1)
	}
	return at
}

func (d *directory) find(key []byte) (id int32, found bool) {
	if short, ok := shortened(key); ok {
		next := d.short[d.probe(short)].next
		return next - 1, next != 0
	}
	id, found = d.long[string(key)]
	return id, found
}

// add enters a new key. Expected is how many more are likely to come.
func (d *directory) add(key []byte, id int32, expected int) {
	short, ok := shortened(key)
	if !ok {
		d.long[string(key)] = id
		return
	}
	if d.used++; 4*d.used > 3*len(d.short) {
		old := d.short
		d.short = make([]listing, 1<<bits.Len(uint((d.used+expected)*4/3)))
		for _, l := range old {
			if l.next != 0 {
				d.short[d.probe(l.key)] = l
			}
		}
	}
	d.short[d.probe(short)] = listing{short, id + 1}
}

func (d *directory) remove(key []byte) {
	short, ok := shortened(key)
	if !ok {
		delete(d.long, string(key))
		return
	}
	// The listings behind it move up, unless that would put them before their homes.
	hole, mask := d.probe(short), len(d.short)-1
	for at := (hole + 1) & mask; d.short[at].next != 0; at = (at + 1) & mask {
		if (at-d.home(d.short[at].key))&mask >= (at-hole)&mask {
			d.short[hole], hole = d.short[at], at
		}
	}
	d.short[hole], d.used = listing{}, d.used-1
}

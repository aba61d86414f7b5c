package shard

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// Hashes are never stored, and differ between processes so that nobody can choose keys that collide.
var (
	textSeed   = maphash.MakeSeed()
	numberSeed = rand.Uint64()
)

func mixNumber(number, hash uint64) uint64 {
	high, low := bits.Mul64(number^hash^numberSeed, 0x9e3779b97f4a7c15)
	high, low = bits.Mul64(high^low, 0xd6e8feb86659fd93)
	return high ^ low
}

// hashCell mixes c into a hash. Cells that compare as equal hash alike.
func hashCell(c *Cell, hash uint64) uint64 {
	if c.Type.UsesStrings() {
		return maphash.String(textSeed, c.Str) + 31*hash
	}
	return mixNumber(sortKey(*c, false), hash)
}

func hashKey(key []Cell) (hash uint64) {
	for i := range key {
		hash = hashCell(&key[i], hash)
	}
	return hash
}

// hashValues is hashCell for as many values of v, from the given one on, as there are hashes.
func hashValues(v *Vector, from int, hashes []uint64) {
	if v.Nils == nil && v.Type.UsesInts() {
		for i, x := range v.Ints[from:][:len(hashes)] {
			hashes[i] = mixNumber(uint64(x)^signBit, hashes[i])
		}
		return
	}
	for i := range hashes {
		c := v.Get(from + i)
		hashes[i] = hashCell(&c, hashes[i])
	}
}

// A keyHasher hashes many keys, given by key column, a block at a time.
type keyHasher [32]uint64

// at returns the hash of key i, which counts up from 0. It also fetches the places
// that a built index, if there is one, has for the block, so that their cache misses overlap.
func (h *keyHasher) at(keys []*Vector, i int, x *keyIndex) uint64 {
	if i%len(h) == 0 {
		block := h[:min(len(h), keys[0].Len()-i)]
		clear(block)
		for _, v := range keys {
			hashValues(v, i, block)
		}
		for j := 0; x != nil && j < len(block); j++ {
			x.entry(block[j])
		}
	}
	return h[i%len(h)]
}

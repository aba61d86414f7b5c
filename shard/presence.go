package shard

import (
	"hash/maphash"
	"math/bits"
)

// A presence is a Bloom filter of a column's values, with all the bits of a
// value in one word. Most shards lack a rare value, and one read tells so.
type presence struct {
	seed  maphash.Seed
	words []uint64
}

// newPresence takes about a byte for each value that c can hold.
func newPresence(c *Column) presence {
	values := c.rows
	if c.coding != Plain {
		values = min(values, int(c.maxCode)+1)
	}
	p := presence{maphash.MakeSeed(), make([]uint64, values/8+1)}
	e := encoders.Get().(*encoder)
	defer e.release()
	v := c.dict
	if c.coding != Dictionary {
		v = c.Decode(0, c.rows, &e.Scratch)
	}
	for i := range v.Len() {
		word, mask := p.place(v.Get(i))
		*word |= mask
	}
	return p
}

func (p *presence) place(value Cell) (word *uint64, mask uint64) {
	hash := hashCell(p.seed, &value, 0)
	i, _ := bits.Mul64(hash, uint64(len(p.words)))
	return &p.words[i], 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64) | 1<<(hash>>18%64)
}

// mayHave reports whether a value other than nil may be there.
func (p *presence) mayHave(value Cell) bool {
	word, mask := p.place(value)
	return *word&mask == mask
}

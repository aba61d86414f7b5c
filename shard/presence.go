package shard

import "math/bits"

// A presence is a Bloom filter of a column's values, with all the bits of a
// value in one word. Most shards lack a rare value, and one read tells so.
type presence []uint64

// newPresence takes about a byte for each value that c can hold.
func newPresence(c *Column) presence {
	values := c.rows
	if c.coding != Plain {
		values = min(values, int(c.maxCode)+1)
	}
	p := make(presence, values/8+1)
	e := encoders.Get().(*encoder)
	defer e.release()
	v := c.dict
	if c.coding != Dictionary {
		v = c.Decode(0, c.rows, &e.Scratch)
	}
	var hashes keyHasher
	for i, column := 0, []*Vector{&v}; i < v.Len(); i++ {
		word, mask := p.place(hashes.at(column, i, nil))
		*word |= mask
	}
	return p
}

func (p presence) place(hash uint64) (word *uint64, mask uint64) {
	i, _ := bits.Mul64(hash, uint64(len(p)))
	return &p[i], 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64) | 1<<(hash>>18%64)
}

// mayHave reports whether a value other than nil may be there.
func (p presence) mayHave(value Cell) bool {
	word, mask := p.place(hashCell(&value, 0))
	return *word&mask == mask
}

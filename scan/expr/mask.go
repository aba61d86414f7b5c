package expr

import (
	"iter"
	"math/bits"

	"github.com/memlisp/memlisp/shard"
)

// BatchSize is the most rows in a batch: enough to hide the cost of choosing a
// kernel, and few enough for the operands to stay in the nearest caches.
const BatchSize = 2048

// A Mask is a set of places in a batch. Where a method takes a *Mask, nil is the empty set.
type Mask [BatchSize / 64]uint64

var everyPlace = func() (m Mask) {
	for i := range m {
		m[i] = ^uint64(0)
	}
	return m
}()

// Fill makes m the first n places.
func (m *Mask) Fill(n int) {
	*m = everyPlace
	if n < BatchSize {
		m[n/64] = 1<<(n%64) - 1
		clear(m[n/64+1:])
	}
}

// Load makes m the first places of b.
func (m *Mask) Load(b shard.Bitmap) { clear(m[copy(m[:], b):]) }

// Has reports whether i is in the set.
func (m *Mask) Has(i int) bool { return m != nil && m[uint(i)/64]>>(uint(i)%64)&1 != 0 }

// Set adds i.
func (m *Mask) Set(i int) { m[uint(i)/64] |= 1 << (uint(i) % 64) }

// Any reports whether the set has a place.
func (m *Mask) Any() bool { return m != nil && *m != Mask{} }

// Count returns the number of places.
func (m *Mask) Count() int { return shard.Bitmap(m[:]).Count() }

// All yields the places, ascending.
func (m *Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w := 0; m != nil && w < len(m); w++ {
			for word := m[w]; word != 0; word &= word - 1 {
				if !yield(w*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// And makes m the places in both a and b, and returns it.
func (m *Mask) And(a, b *Mask) *Mask {
	if a == nil || b == nil {
		*m = Mask{}
		return m
	}
	for i := range m {
		m[i] = a[i] & b[i]
	}
	return m
}

// Without makes m the places in a that are not in b, and returns it.
func (m *Mask) Without(a, b *Mask) *Mask {
	if b == nil {
		*m = *a
		return m
	}
	for i := range m {
		m[i] = a[i] &^ b[i]
	}
	return m
}

// union returns the places in a or b. It uses m only if neither is nil.
func (m *Mask) union(a, b *Mask) *Mask {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	for i := range m {
		m[i] = a[i] | b[i]
	}
	return m
}

// blend returns the places of a within where and those of b outside it.
func (m *Mask) blend(where, a, b *Mask) *Mask {
	if a == nil && b == nil {
		return nil
	}
	m.And(where, a)
	for i := 0; b != nil && i < len(m); i++ {
		m[i] |= b[i] &^ where[i]
	}
	return m
}

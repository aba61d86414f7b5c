package shard

import (
	"iter"
	"math/bits"
)

// A Bitmap is a set of rows: row i is bit i%64 of word i/64. Words past its
// end count as zero, so the nil Bitmap is the empty set.
type Bitmap []uint64

// Words returns the length of a Bitmap that covers n rows.
func Words(n int) int { return (n + 63) / 64 }

// fullBitmap returns the set of n rows.
func fullBitmap(n int) Bitmap {
	b := make(Bitmap, Words(n))
	fill(b, ^uint64(0))
	if n%64 != 0 {
		b[n/64] = 1<<(n%64) - 1
	}
	return b
}

// Has reports whether row i is in the set.
func (b Bitmap) Has(i int) bool {
	w := uint(i) / 64
	return w < uint(len(b)) && b[w]>>(uint(i)%64)&1 != 0
}

// Set adds row i, growing the bitmap if need be.
func (b *Bitmap) Set(i int) {
	for i/64 >= len(*b) {
		*b = append(*b, 0)
	}
	(*b)[i/64] |= 1 << (uint(i) % 64)
}

// Clear removes row i.
func (b Bitmap) Clear(i int) {
	if i/64 < len(b) {
		b[i/64] &^= 1 << (uint(i) % 64)
	}
}

// Count returns the number of rows in the set.
func (b Bitmap) Count() int {
	n := 0
	for _, w := range b {
		n += bits.OnesCount64(w)
	}
	return n
}

// All yields the rows in the set, ascending.
func (b Bitmap) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, w := range b {
			for ; w != 0; w &= w - 1 {
				if !yield(i*64 + bits.TrailingZeros64(w)) {
					return
				}
			}
		}
	}
}

// setRange adds the rows from to to-1 that src has, moved so that from becomes at.
func (b *Bitmap) setRange(at int, src Bitmap, from, to int) {
	if from/64 >= len(src) {
		return
	}
	start := from &^ 63
	for i := range src[from/64 : min(Words(to), len(src))].All() {
		if row := start + i; from <= row && row < to {
			b.Set(at + row - from)
		}
	}
}

// fitted returns a copy of the first n rows that is exactly Words(n) long, or
// nil if none of them is in the set.
func (b Bitmap) fitted(n int) Bitmap {
	if len(b) == 0 {
		return nil
	}
	out := make(Bitmap, Words(n))
	copy(out, b)
	if n%64 != 0 {
		out[n/64] &= 1<<(n%64) - 1
	}
	if out.Count() == 0 {
		return nil
	}
	return out
}

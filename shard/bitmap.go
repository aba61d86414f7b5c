package shard

import (
	"iter"
	"math/bits"

	"github.com/memlisp/memlisp/internal/kernel"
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
	b.cover(i)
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
	for to = min(to, 64*len(src)); from < to; {
		n := min(to-from, 64-from%64, 64-at%64)
		if word := src[from/64] >> (from % 64) & (^uint64(0) >> (64 - n)); word != 0 {
			b.cover(at)
			(*b)[at/64] |= word << (at % 64)
		}
		from, at = from+n, at+n
	}
}

// cover grows b to have a word for row i.
func (b *Bitmap) cover(i int) {
	for i/64 >= len(*b) {
		*b = append(*b, 0)
	}
}

// setAt sets the values in some rows, and ignores rows past the end.
func setAt[T any](values []T, rows Bitmap, value T) {
	if rows == nil {
		return
	}
	var full [64]T
	fill(full[:], value)
	for w, word := range rows[:min(len(rows), Words(len(values)))] {
		block := values[64*w : min(64*w+64, len(values))]
		if bits.OnesCount64(word) > 48 && len(block) == 64 {
			mixed := full
			for word = ^word; word != 0; word &= word - 1 {
				i := bits.TrailingZeros64(word)
				mixed[i] = block[i]
			}
			copy(block, mixed[:])
		}
		for word &= ^uint64(0) >> (64 - len(block)); word != 0; word &= word - 1 {
			block[bits.TrailingZeros64(word)] = value
		}
	}
}

// Others returns those of the first n rows that are not in the set, only for reading.
func (b Bitmap) Others(n int) []uint16 {
	if b == nil {
		return everyRow()[:n]
	}
	others := fullBitmap(n)
	for w := range min(len(b), len(others)) {
		others[w] &^= b[w]
	}
	count := others.Count()
	return kernel.Rows(others, count, 0, make([]uint16, count+kernel.RowsSlack))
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

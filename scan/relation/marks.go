package relation

import (
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// This file moves marks, such as those of nils, between the bitmaps of arrays and the masks of batches.

// marksFrom returns the n marks of b that start at from.
func marksFrom(b shard.Bitmap, from, n int) (m expr.Mask) {
	words, shift := b[min(from/64, len(b)):], uint(from%64)
	m.Fill(n)
	for i := range m {
		var word uint64
		if i < len(words) {
			word = words[i] >> shift
		}
		if i+1 < len(words) {
			word |= words[i+1] << (64 - shift)
		}
		m[i] &= word
	}
	return m
}

// marksAt returns the marks that b has in the given places.
func marksAt[N int32 | uint32 | int64](b shard.Bitmap, places []N) (m expr.Mask) {
	for w := 0; len(b) > 0 && 64*w < len(places); w++ {
		var word uint64
		for i, place := range places[64*w : min(64*w+64, len(places))] {
			if at := uint(place) / 64; at < uint(len(b)) {
				word |= b[at] >> (uint(place) % 64) & 1 << (i & 63)
			}
		}
		m[w] = word
	}
	return m
}

// addNils makes the given places of a batch nil too, as far as it reaches.
func addNils(out *expr.Vec, places *expr.Mask) {
	var nils expr.Mask
	nils.Fill(out.Len())
	for first := range nils.And(&nils, places).All() {
		out.SetNil(first)
		for i, word := range nils {
			out.Nils[i] |= word
		}
		return
	}
}

// setExact marks the integers among the floats of a batch.
func setExact(out *expr.Vec, places expr.Mask) {
	if places.Without(&places, out.Nils).Any() {
		out.Exact = &places
	}
}

// Marks is a bitmap that goroutines fill in together.
type Marks struct {
	words shard.Bitmap
	used  atomic.Bool
}

// NewMarks returns room for n marks.
func (run *Run) NewMarks(t *lisp.Thread, n int) *Marks {
	run.Hold(t, n/8)
	return &Marks{words: make(shard.Bitmap, shard.Words(n))}
}

// Set marks one place.
func (m *Marks) Set(place int) { m.or(place/64, 1<<(place%64)) }

func (m *Marks) or(word int, bits uint64) {
	if bits == 0 {
		return
	}
	if atomic.OrUint64(&m.words[word], bits); !m.used.Load() {
		m.used.Store(true)
	}
}

// Put takes over the marks of a batch of n places, from first on.
func (m *Marks) Put(first, n int, marks *expr.Mask) {
	if marks == nil {
		return
	}
	var within expr.Mask
	within.Fill(n)
	for i, word := range within.And(&within, marks) {
		m.or(first/64+i, word<<(first%64))
		m.or(first/64+i+1, word>>(64-first%64))
	}
}

// Scatter takes over the marks of a batch, each at the place that is given for it.
func (m *Marks) Scatter(places []int32, marks *expr.Mask) {
	for i := range marks.All() {
		if i < len(places) {
			m.Set(int(places[i]))
		}
	}
}

// Bitmap returns the marks once all are set, or nil if there are none.
func (m *Marks) Bitmap() shard.Bitmap {
	if !m.used.Load() {
		return nil
	}
	return m.words
}

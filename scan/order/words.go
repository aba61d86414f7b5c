package order

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// A word is a number that sorts as a value does, or as a part of a string.

// wordBytes is how much of a string one word holds. Its last byte counts those bytes,
// or is 8 if more follow.
const wordBytes = 7

func intWord(x int64) uint64 { return uint64(x) ^ 1<<63 }

func floatWord(f float64) uint64 {
	if math.IsNaN(f) {
		return math.MaxUint64
	}
	w := math.Float64bits(f + 0) // adding 0 turns -0.0 into 0.0
	return w ^ (uint64(int64(w)>>63) | 1<<63)
}

func stringWord(s string) (w uint64) {
	if len(s) > wordBytes {
		return binary.BigEndian.Uint64([]byte(s[:8]))&^0xff | (wordBytes + 1)
	}
	for i := range len(s) {
		w |= uint64(s[i]) << ((56 - 8*i) & 63)
	}
	return w | uint64(len(s))
}

// load puts the word of each item into words, and returns the least and the greatest.
func (s *sorter) load(t *lisp.Thread, k *Column, offset int, items, words []uint64) (low, high uint64) {
	if len(items) > stretchItems {
		lows, highs := make([]uint64, stretches(len(items))), make([]uint64, stretches(len(items)))
		inStretches(t, s.pool, len(items), func(i, from, to int) { lows[i], highs[i] = s.load(nil, k, offset, items[from:to], words[from:to]) })
		return slices.Min(lows), slices.Max(highs)
	}
	mask, flip, words := uint64(1)<<(s.indexBits&63)-1, uint64(0), words[:len(items)]
	if k.Descending {
		flip = math.MaxUint64
	}
	switch k.Type {
	case shard.Float:
		for i, item := range items {
			words[i] = floatWord(k.Floats[item&mask]) ^ flip
		}
	case shard.String:
		for i, item := range items {
			words[i] = stringWord(k.Strings[item&mask][offset:]) ^ flip
		}
	default:
		for i, item := range items {
			words[i] = intWord(k.Ints[item&mask]) ^ flip
		}
	}
	low = math.MaxUint64
	for _, w := range words {
		low, high = min(low, w), max(high, w)
	}
	return low, high
}

// pack puts the distance of each word from low, without its last bits, above the index of its item.
func (s *sorter) pack(t *lisp.Thread, items, words []uint64, low uint64, dropped int) {
	if len(items) > stretchItems {
		inStretches(t, s.pool, len(items), func(_, from, to int) { s.pack(nil, items[from:to], words[from:to], low, dropped) })
		return
	}
	up, down := s.indexBits&63, dropped&63
	for i, w := range words[:len(items)] {
		items[i] = (w>>down-low>>down)<<up | items[i]&(1<<up-1)
	}
}

// commonPrefix returns how many bytes the strings of the items share at their start, given that they share some.
func (s *sorter) commonPrefix(t *lisp.Thread, all []string, items []uint64, known int) int {
	prefix := all[s.index(items[len(items)-1])][known:]
	if len(items) <= stretchItems {
		return known + s.shorten(prefix, all, items, known)
	}
	lengths := make([]int, stretches(len(items)))
	inStretches(t, s.pool, len(items), func(i, from, to int) { lengths[i] = s.shorten(prefix, all, items[from:to], known) })
	return known + slices.Min(lengths)
}

// shorten returns how much of a prefix the strings of the items have at an offset,
// or zero as soon as that is too little to be worth another look at all of them.
func (s *sorter) shorten(prefix string, all []string, items []uint64, offset int) int {
	for _, item := range items {
		if len(prefix) < wordBytes/2 {
			return 0
		}
		if text := all[s.index(item)][offset:]; !strings.HasPrefix(text, prefix) {
			n := 0
			for n < len(text) && text[n] == prefix[n] {
				n++
			}
			prefix = prefix[:n]
		}
	}
	return len(prefix)
}

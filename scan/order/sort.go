package order

import (
	"math"
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// wordBytes is how much of a string one word holds. Its last byte counts those bytes,
// or is 8 if more follow.
const wordBytes = 7

// word returns a number that sorts as row i's value does, which is not nil. For a
// string it stands for the bytes from offset on.
func (k *key) word(i, offset int) (w uint64) {
	switch k.Type {
	case shard.Float:
		f := k.Floats[i] + 0 // adding 0 turns -0.0 into 0.0
		w = math.Float64bits(f)
		if w ^= uint64(int64(w)>>63) | 1<<63; math.IsNaN(f) {
			w = math.MaxUint64
		}
	case shard.String:
		rest := k.Strings[i][offset:]
		for j := range min(len(rest), wordBytes) {
			w |= uint64(rest[j]) << (56 - 8*j)
		}
		w |= uint64(min(len(rest), wordBytes+1))
	default:
		w = uint64(k.Ints[i]) ^ 1<<63
	}
	if k.descending {
		return ^w
	}
	return w
}

// Sorted returns the positions of the rows in order.
func (r *Rows) Sorted(t *lisp.Thread, pool parallel.Pool) []Position {
	items, positions := r.sort(t, pool), *r.positions()
	sorted := make([]Position, len(items))
	inStretches(t, pool, len(items), func(_, from, to int) {
		for i := from; i < to; i++ {
			sorted[i] = positions[items[i]]
		}
	})
	return sorted
}

// sort returns the indexes of the rows in order.
func (r *Rows) sort(t *lisp.Thread, pool parallel.Pool) []uint64 {
	n := r.Len()
	s := sorter{keys: r.keys, pool: pool, indexBits: bits.Len(uint(n))}
	if slices.IsSorted(*r.positions()) {
		s.keys = s.keys[:len(s.keys)-1] // each step is stable
	}
	items := make([]uint64, n)
	for i := range items {
		items[i] = uint64(i)
	}
	s.sort(t, items, make([]uint64, n), level{})
	for i, item := range items {
		items[i] = uint64(s.index(item))
	}
	return items
}

// A sorter sorts items, each a row's index under as many leading bits of its key as
// fit. Rows that tie on those are loaded again with the bits, or the key, that follow.
type sorter struct {
	keys      []key
	pool      parallel.Pool
	indexBits int
}

// A level is the key that decides next and, for a string, the offset in it.
type level struct{ key, offset int }

// fewItems is the most that comparisons sort faster than digits do.
const fewItems = 24

func (s *sorter) index(item uint64) int { return int(item & (1<<(s.indexBits&63) - 1)) }

// sort orders items, which tie before the given level and ascend by index. Spare is as long.
func (s *sorter) sort(t *lisp.Thread, items, spare []uint64, at level) {
	for len(items) > 1 && at.key < len(s.keys) {
		k := &s.keys[at.key]
		if len(items) <= fewItems || k.Type == shard.Any {
			s.sortByComparing(t, items, at.key)
			return
		}
		if present := s.nilsLast(k, items, spare); present < len(items) {
			s.sort(t, items[present:], spare[present:], level{key: at.key + 1})
			items, spare = items[:present], spare[:present]
			continue
		}
		low, high := s.load(t, k, at.offset, items, spare)
		if low == high {
			at = s.next(at, items[0])
			continue
		}
		span := bits.Len64(high - low)
		dropped := max(0, span+s.indexBits-64)
		inStretches(t, s.pool, len(items), func(_, from, to int) {
			for i := from; i < to; i++ {
				items[i] = (spare[i]-low)>>(dropped&63)<<(s.indexBits&63) | uint64(s.index(items[i]))
			}
		})
		ties := func(t *lisp.Thread, items, spare []uint64) { s.sort(t, items, spare, at) }
		if dropped == 0 {
			ties = func(t *lisp.Thread, items, spare []uint64) { s.sort(t, items, spare, s.next(at, items[0])) }
		}
		s.sortByDigits(t, items, spare, span-dropped, ties)
		return
	}
}

// next returns the level after at, for rows whose words there are that of item.
func (s *sorter) next(at level, item uint64) level {
	if k := &s.keys[at.key]; k.Type == shard.String && len(k.Strings[s.index(item)]) > at.offset+wordBytes {
		return level{at.key, at.offset + wordBytes}
	}
	return level{key: at.key + 1}
}

func (s *sorter) sortByComparing(t *lisp.Thread, items []uint64, first int) {
	slices.SortFunc(items, func(a, b uint64) int {
		t.Poll()
		i, j := s.index(a), s.index(b)
		for k := first; k < len(s.keys); k++ {
			if order := s.keys[k].compare(i, j); order != 0 {
				return order
			}
		}
		return i - j
	})
}

// nilsLast moves the nils of k behind the other items, and counts those.
func (s *sorter) nilsLast(k *key, items, spare []uint64) (present int) {
	if k.Nils == nil {
		return len(items)
	}
	nils := spare[:0]
	for _, item := range items {
		if k.Nils.Has(s.index(item)) {
			nils = append(nils, item)
		} else {
			items[present] = item
			present++
		}
	}
	copy(items[present:], nils)
	return present
}

// load puts the word of each item into words, and returns the least and the greatest.
func (s *sorter) load(t *lisp.Thread, k *key, offset int, items, words []uint64) (low, high uint64) {
	stretch := func(from, to int) (low, high uint64) {
		low = math.MaxUint64
		for i := from; i < to; i++ {
			w := k.word(s.index(items[i]), offset)
			words[i], low, high = w, min(low, w), max(high, w)
		}
		return low, high
	}
	if len(items) <= stretchItems {
		return stretch(0, len(items))
	}
	lows, highs := make([]uint64, stretches(len(items))), make([]uint64, stretches(len(items)))
	inStretches(t, s.pool, len(items), func(i, from, to int) { lows[i], highs[i] = stretch(from, to) })
	return slices.Min(lows), slices.Max(highs)
}

package order

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// A sorter sorts items, each a row's index under as many leading bits of its key as
// fit. Rows that tie on those are loaded again with the bits, or the key, that follow.
type sorter struct {
	keys      []Column
	pool      parallel.Pool
	indexBits int
}

// A level is the key that decides next and, for a string, the offset in it.
type level struct {
	key, offset int
	dropped     int // the last bits of its words, for which the items had no room
}

func (s *sorter) index(item uint64) int { return int(item & (1<<(s.indexBits&63) - 1)) }

// sort orders items, which tie before the given level and ascend by index. Spare is as long.
func (s *sorter) sort(t *lisp.Thread, items, spare []uint64, at level) {
	for len(items) > 1 && at.key < len(s.keys) {
		k := &s.keys[at.key]
		switch {
		case len(items) == 2:
			if s.compare(s.index(items[0]), s.index(items[1]), at.key) > 0 {
				items[0], items[1] = items[1], items[0]
			}
			return
		case k.Type == shard.Any:
			s.sortByComparing(t, items, at.key)
			return
		}
		if present := s.nilsLast(t, k, items, spare); present < len(items) {
			s.sort(t, items[present:], spare[present:], level{key: at.key + 1})
			items, spare = items[:present], spare[:present]
			continue
		}
		if k.Type == shard.String {
			at.offset = s.commonPrefix(t, k.Strings, items, at.offset)
		}
		low, high := s.load(t, k, at.offset, items, spare)
		if at.dropped = 0; low == high {
			at = s.next(at, items[0])
			continue
		}
		if excess := bits.Len64(high-low) + s.indexBits - 64; excess > 0 {
			at.dropped = excess + 1 // the ends may round apart
		}
		s.pack(t, items, spare, low, at.dropped)
		s.sortByDigits(t, items, spare, bits.Len64(high>>at.dropped-low>>at.dropped), at)
		return
	}
}

// decides reports whether rows that tie at a level are in their final order.
func (s *sorter) decides(at level) bool {
	return at.key == len(s.keys)-1 && at.dropped == 0 && s.keys[at.key].Type != shard.String
}

// next returns the level after at, for rows that tie there with item.
func (s *sorter) next(at level, item uint64) level {
	k := &s.keys[at.key]
	switch {
	case k.Type != shard.String && at.dropped > 0:
		return at
	case k.Type != shard.String:
		return level{key: at.key + 1}
	}
	rest := k.Strings[s.index(item)][at.offset:]
	if at.dropped > 0 {
		// A zero byte in a word may lie beyond the end of its string, but any other is in all of them.
		shared := min((64-at.dropped)/8, wordBytes, len(rest))
		for shared > 0 && rest[shared-1] == 0 {
			shared--
		}
		return level{key: at.key, offset: at.offset + shared}
	}
	if len(rest) > wordBytes {
		return level{key: at.key, offset: at.offset + wordBytes}
	}
	return level{key: at.key + 1}
}

// compare orders two rows by the keys from the given one on.
func (s *sorter) compare(i, j, first int) (order int) {
	for k := first; k < len(s.keys) && order == 0; k++ {
		order = s.keys[k].compare(i, j)
	}
	return order
}

func (s *sorter) sortByComparing(t *lisp.Thread, items []uint64, first int) {
	slices.SortFunc(items, func(a, b uint64) int {
		t.Poll()
		i, j := s.index(a), s.index(b)
		return cmp.Or(s.compare(i, j, first), i-j)
	})
}

// nilsLast moves the nils of k behind the other items, and counts those.
func (s *sorter) nilsLast(t *lisp.Thread, k *Column, items, spare []uint64) (present int) {
	if k.Nils == nil {
		return len(items)
	}
	nils := spare[:0]
	for i, item := range items {
		if i%stretchItems == stretchItems-1 {
			t.Poll()
		}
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

package order

import (
	"math/bits"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
)

const (
	// stretchItems is how many items one task of a pass takes.
	stretchItems = 1 << 17
	// maxDigit is the most bits in a digit: the ends of that many buckets stay in cache.
	maxDigit = 10
)

func stretches(n int) int { return (n + stretchItems - 1) / stretchItems }

// inStretches calls do for each stretch of n items, in parallel.
func inStretches(t *lisp.Thread, pool parallel.Pool, n int, do func(stretch, from, to int)) {
	if n <= stretchItems {
		do(0, 0, n)
		return
	}
	parallel.Each(t, pool.Size(stretches(n), n), stretches(n), func(t *lisp.Thread, i int) {
		t.Poll()
		do(i, i*stretchItems, min(n, (i+1)*stretchItems))
	})
}

// sortByDigits sorts items by the width bits above their index, first digit first,
// and hands each run of items that tie on all of them to ties.
func (s *sorter) sortByDigits(t *lisp.Thread, items, spare []uint64, width int, ties func(t *lisp.Thread, items, spare []uint64)) {
	switch {
	case len(items) < 2:
	case width == 0:
		ties(t, items, spare)
	case len(items) <= fewItems:
		insertionSort(items)
		for from, to := 0, 1; from < len(items); from, to = to, to+1 {
			for to < len(items) && (items[to]^items[from])>>(s.indexBits&63) == 0 {
				to++
			}
			if to-from > 1 {
				ties(t, items[from:to], spare[from:to])
			}
		}
	case len(items) > stretchItems:
		s.splitInParallel(t, items, spare, width, ties)
	default:
		s.split(t, items, spare, ties)
	}
}

func insertionSort(items []uint64) {
	for i, item := range items {
		for ; i > 0 && items[i-1] > item; i-- {
			items[i] = items[i-1]
		}
		items[i] = item
	}
}

// A digit is some bits of an item.
type digit struct {
	shift int
	mask  uint64
}

type buckets [1 << maxDigit]uint32

func (d digit) count(items []uint64, counts *buckets) {
	for _, item := range items {
		counts[item>>(d.shift&63)&d.mask%(1<<maxDigit)]++
	}
}

// scatter copies items to the places in next, which it advances.
func (d digit) scatter(items, out []uint64, next *buckets) {
	for _, item := range items {
		place := &next[item>>(d.shift&63)&d.mask%(1<<maxDigit)]
		out[*place] = item
		*place++
	}
}

func (s *sorter) split(t *lisp.Thread, items, spare []uint64, ties func(t *lisp.Thread, items, spare []uint64)) {
	t.Poll()
	var differing uint64
	for _, item := range items {
		differing |= item ^ items[0]
	}
	width := bits.Len64(differing >> s.indexBits)
	if width == 0 {
		ties(t, items, spare)
		return
	}
	size := min(width, maxDigit, bits.Len(uint(len(items)))-1)
	d, rest := digit{s.indexBits + width - size, 1<<size - 1}, width-size
	var ends buckets
	d.count(items, &ends)
	for bucket, start := 0, uint32(0); bucket < 1<<size; bucket++ {
		ends[bucket], start = start, start+ends[bucket]
	}
	d.scatter(items, spare, &ends)
	copy(items, spare)
	from := uint32(0)
	for _, to := range ends[:1<<size] {
		if to-from > 1 {
			s.sortByDigits(t, items[from:to], spare[from:to], rest, ties)
		}
		from = to
	}
}

func (s *sorter) splitInParallel(t *lisp.Thread, items, spare []uint64, width int, ties func(t *lisp.Thread, items, spare []uint64)) {
	size := min(width, maxDigit)
	d, next := digit{s.indexBits + width - size, 1<<size - 1}, make([]buckets, stretches(len(items)))
	inStretches(t, s.pool, len(items), func(i, from, to int) { d.count(items[from:to], &next[i]) })
	starts := make([]uint32, 1<<size+1)
	for bucket := range 1 << size {
		place := starts[bucket]
		for i := range next {
			next[i][bucket], place = place, place+next[i][bucket]
		}
		starts[bucket+1] = place
	}
	inStretches(t, s.pool, len(items), func(i, from, to int) { d.scatter(items[from:to], spare, &next[i]) })
	parallel.Each(t, s.pool.Size(1<<size, len(items)), 1<<size, func(t *lisp.Thread, bucket int) {
		from, to := starts[bucket], starts[bucket+1]
		copy(items[from:to], spare[from:to])
		s.sortByDigits(t, items[from:to], spare[from:to], width-size, ties)
	})
}

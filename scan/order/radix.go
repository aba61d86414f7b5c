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
	// fewItems is the most that comparisons sort faster than digits do.
	fewItems = 24
	// cachedBits is the logarithm of the most rows whose keys stay in the cache.
	cachedBits = 17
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

// sortByDigits sorts items by the width bits above their index, which they have from the
// given level, and then those that tie on all of them by the levels that follow.
func (s *sorter) sortByDigits(t *lisp.Thread, items, spare []uint64, width int, at level) {
	switch {
	case len(items) < 2:
	case width == 0:
		s.sort(t, items, spare, s.next(at, items[0]))
	case len(items) <= fewItems:
		insertionSort(items)
		s.sortRuns(t, items, spare, 0, at)
	case len(items) > stretchItems:
		s.splitInParallel(t, items, spare, width, at)
	default:
		t.Poll()
		s.sortRuns(t, items, spare, s.sortByLeadingBits(items, spare), at)
	}
}

// sortRuns finishes items that are in order but for their last width bits.
func (s *sorter) sortRuns(t *lisp.Thread, items, spare []uint64, width int, at level) {
	if width == 0 && s.decides(at) {
		return
	}
	shift, warm := (s.indexBits+width)&63, 0
	if s.indexBits <= cachedBits || len(items) < LookAhead {
		warm = len(items)
	}
	for to := 1; to < len(items); to++ {
		if first := items[to-1]; (items[to]^first)>>shift == 0 {
			from := to - 1
			if to >= warm {
				warm = min(from+LookAhead, len(items))
				s.warmTies(items[from:warm], shift, at)
			}
			for to++; to < len(items) && (items[to]^first)>>shift == 0; {
				to++
			}
			s.sortByDigits(t, items[from:to], spare[from:to], width, at)
		}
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

// move copies items to out in the stable order of the digit.
func (d digit) move(items, out []uint64) {
	var next buckets
	d.count(items, &next)
	start := uint32(0)
	for bucket, count := range next[:d.mask+1] {
		next[bucket], start = start, start+count
	}
	d.scatter(items, out, &next)
}

// sortByLeadingBits sorts items that fit the cache by enough bits to tell most of them
// apart, last digit first, and returns how many bits are left.
func (s *sorter) sortByLeadingBits(items, spare []uint64) (rest int) {
	const twoDigits = 128 // the fewest items for which they pay
	var differing uint64
	for _, item := range items {
		differing |= item ^ items[0]
	}
	width, needed := bits.Len64(differing>>s.indexBits), bits.Len(uint(len(items)))
	if size := min(width, needed+1, maxDigit); size == width || len(items) < twoDigits {
		if size > 0 {
			digit{s.indexBits + width - size, 1<<size - 1}.move(items, spare)
			copy(items, spare)
		}
		return width - size
	}
	size := min(width, needed+5, 2*maxDigit)
	rest = width - size
	digit{s.indexBits + rest, 1<<(size/2) - 1}.move(items, spare)
	digit{s.indexBits + rest + size/2, 1<<(size-size/2) - 1}.move(spare[:len(items)], items)
	return rest
}

func (s *sorter) splitInParallel(t *lisp.Thread, items, spare []uint64, width int, at level) {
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
		sorted, unsorted := items[from:to], spare[from:to]
		inStretches(t, s.pool, len(sorted), func(_, from, to int) { copy(sorted[from:to], unsorted[from:to]) })
		s.sortByDigits(t, sorted, unsorted, width-size, at)
	})
}

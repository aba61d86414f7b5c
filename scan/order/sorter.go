package order

import (
	"math/bits"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
)

// A Sorter sorts ranges of rows by one or more columns. It needs 20 bytes for each row
// of the longest, and belongs to one goroutine.
type Sorter struct {
	sorter
	items, spare []uint64
	indexes      []int32
}

// NewSorter returns a sorter for columns of equal length, which is less than 2^31.
func NewSorter(pool parallel.Pool, columns []Column) *Sorter {
	return &Sorter{keys: columns, pool: pool, indexBits: bits.Len(uint(columns[0].len()))}
}

// InOrder reports whether the rows from one up to another need no sorting.
func (s *Sorter) InOrder(t *lisp.Thread, from, to int) bool {
	for i := from + 1; i < to; i++ {
		if i%parallel.SpanSize == 0 {
			t.Poll()
		}
		if s.compare(i-1, i, 0) > 0 {
			return false
		}
	}
	return true
}

// Sort returns the indexes of the rows from one up to another, in their stable order.
// The slice is valid until the next call.
func (s *Sorter) Sort(t *lisp.Thread, from, to int) []int32 {
	n := to - from
	if n > len(s.items) {
		room := max(n, min(2*len(s.items), stretchItems))
		s.items = make([]uint64, room)
		t.Poll() // clearing memory takes a while
		s.spare = make([]uint64, room)
		t.Poll()
		s.indexes = make([]int32, room)
	}
	s.list(t, s.items[:n], from)
	s.sort(t, s.items[:n], s.spare[:n], level{})
	s.unpack(t, s.items[:n], s.indexes)
	return s.indexes[:n]
}

// list makes the items those of the rows from the given one on.
func (s *sorter) list(t *lisp.Thread, items []uint64, first int) {
	if len(items) > stretchItems {
		inStretches(t, s.pool, len(items), func(_, from, to int) { s.list(nil, items[from:to], first+from) })
		return
	}
	for i := range items {
		items[i] = uint64(first + i)
	}
}

func (s *sorter) unpack(t *lisp.Thread, items []uint64, indexes []int32) {
	if len(items) > stretchItems {
		inStretches(t, s.pool, len(items), func(_, from, to int) { s.unpack(nil, items[from:to], indexes[from:to]) })
		return
	}
	for i, item := range items {
		indexes[i] = int32(s.index(item))
	}
}

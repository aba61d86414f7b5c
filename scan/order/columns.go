package order

import (
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// A Column holds one sort key for all rows: in its Vector or, if that has type shard.Any, in Boxed.
type Column struct {
	shard.Vector
	Boxed      []lisp.Value
	Descending bool
}

// Sort returns the indexes of the rows in the order of one or more columns, or nil if
// they are in that order already. It needs 20 bytes for each row.
func Sort(t *lisp.Thread, pool parallel.Pool, columns []Column) []int32 {
	keys := make([]key, len(columns))
	for i, c := range columns {
		keys[i] = key{c.Vector, c.Boxed, c.Descending}
	}
	n := keys[0].len()
	s := sorter{keys: keys, pool: pool, indexBits: bits.Len(uint(n))}
	if s.inOrder(t, n) {
		return nil
	}
	items, indexes := make([]uint64, n), make([]int32, n)
	inStretches(t, pool, n, func(_, from, to int) {
		for i := from; i < to; i++ {
			items[i] = uint64(i)
		}
	})
	spare := make([]uint64, n)
	t.Poll()
	s.sort(t, items, spare, level{})
	inStretches(t, pool, n, func(_, from, to int) {
		for i := from; i < to; i++ {
			indexes[i] = int32(s.index(items[i]))
		}
	})
	return indexes
}

func (s *sorter) inOrder(t *lisp.Thread, n int) bool {
	for i := 1; i < n; i++ {
		if i%stretchItems == 0 {
			t.Poll()
		}
		order := 0
		for k := 0; k < len(s.keys) && order == 0; k++ {
			order = s.keys[k].compare(i-1, i)
		}
		if order > 0 {
			return false
		}
	}
	return true
}

// BestFirst sorts the numbers of shards so that those whose rows are hardest to beat come
// first, given the bounds in each of the column that is the first key.
func BestFirst[N int | int32](numbers []N, bounds func(number int) shard.Stats, descending bool) {
	best := make([]shard.Cell, len(numbers))
	for i := range best {
		stats := bounds(i)
		best[i] = Best(&stats, descending)
	}
	slices.SortStableFunc(numbers, func(i, j N) int {
		if descending && !best[i].IsNil() && !best[j].IsNil() {
			i, j = j, i
		}
		return best[i].Compare(best[j])
	})
}

package shard

import "iter"

// Batches yields the rows of t that are not deleted, in row order and at most
// size at a time, in the form that Shard.Gather takes. It reuses the slice.
func (t *Table) Batches(size int) iter.Seq2[*Shard, []uint16] {
	return func(yield func(*Shard, []uint16) bool) {
		room := make([]uint16, min(size, t.Len()))
		for _, s := range t.Shards() {
			for row := 0; row < s.rows; {
				n := 0
				for ; row < s.rows && n < len(room); row++ {
					if !s.deleted.Has(row) {
						room[n] = uint16(row)
						n++
					}
				}
				if n == 0 {
					break
				}
				if !yield(s, room[:n]) {
					return
				}
			}
		}
	}
}

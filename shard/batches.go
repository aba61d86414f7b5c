package shard

import (
	"iter"
	"slices"
	"sync"
)

// everyRow lists the rows of a full shard.
var everyRow = sync.OnceValue(func() []uint16 {
	rows := make([]uint16, MaxRows)
	for row := range rows {
		rows[row] = uint16(row)
	}
	return rows
})

// Batches yields the rows of t that are not deleted, in row order and at most
// size at a time, in the form that Shard.Gather takes. They are only for reading.
func (t *Table) Batches(size int) iter.Seq2[*Shard, []uint16] {
	return func(yield func(*Shard, []uint16) bool) {
		for _, s := range t.Shards() {
			for rows := range slices.Chunk(s.liveRows(), size) {
				if !yield(s, rows) {
					return
				}
			}
		}
	}
}

package shard

import (
	"slices"
	"sync/atomic"
)

const (
	logSize    = 255
	logBuckets = 128
)

// A patchLog lists the latest single updates of one column of a shard. As with
// a tail, versions share it, each seeing its own number of entries, so that an
// update copies nothing.
type patchLog struct {
	values *tailBuffer
	rows   [logSize]uint16
	// Entries whose rows fall into one bucket are chained, newest first. A link
	// is an entry's place plus one.
	older  [logSize]uint8
	newest [logBuckets]atomic.Uint32
}

// add appends the one value of v as the row's.
func (l *patchLog) add(row uint16, v *Vector) {
	place, bucket := l.values.used, &l.newest[row%logBuckets]
	l.rows[place], l.older[place] = row, uint8(bucket.Load())
	l.values.append(v, 0, 1)
	bucket.Store(uint32(place + 1))
}

// find returns the place of the row's latest entry among the first n, or -1.
func (l *patchLog) find(row, n int) int {
	place := int(l.newest[uint(row)%logBuckets].Load()) - 1
	for place >= n || place >= 0 && int(l.rows[place]) != row {
		place = int(l.older[place]) - 1
	}
	return place
}

// sorted returns the latest value of each row among the first n entries.
func (l *patchLog) sorted(n int) *patchSet {
	var room [logSize]uint32
	entries := room[:0]
	for place, row := range l.rows[:n] {
		if l.find(int(row), n) == place {
			entries = append(entries, uint32(row)<<8|uint32(place))
		}
	}
	slices.Sort(entries)
	set := &patchSet{rows: make([]uint16, len(entries)), values: Vector{Type: l.values.values.Type}}
	set.values.Grow(len(entries))
	for i, entry := range entries {
		set.rows[i] = uint16(entry >> 8)
		set.values.Append(l.values.get(int(uint8(entry))))
	}
	return set
}

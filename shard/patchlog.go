package shard

import "sync/atomic"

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
	var keys [logSize]int64
	var room, spare [logSize]uint16
	for place, row := range l.rows[:n] {
		keys[place] = int64(row)
	}
	latest := lastOfEach(keys[:n], room[:n], spare[:n])
	values := l.values.prefix(n)
	set := &patchSet{rows: appendPicked(nil, l.rows[:n], latest), values: Vector{Type: values.Type}}
	set.values.AppendAt(&values, latest)
	return set
}

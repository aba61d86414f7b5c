package shard

import (
	"slices"
	"sync/atomic"
)

// deletions are the deleted rows of one version of a shard. The latest few are
// listed beside the marks, so that most single deletions copy no bitmap. A nil
// pointer stands for none.
type deletions struct {
	marks   Bitmap // covers every row that the shard can come to have
	count   int32
	recents int32
	recent  [28]uint16
	all     atomic.Pointer[Bitmap] // caches the marks with the recent rows added
}

// deletionsOf takes over marks, which cover the shard.
func deletionsOf(marks Bitmap) *deletions {
	if marks == nil {
		return nil
	}
	return &deletions{marks: marks, count: int32(marks.Count())}
}

func (d *deletions) len() int {
	if d == nil {
		return 0
	}
	return int(d.count)
}

func (d *deletions) has(row int) bool {
	return d != nil && (d.marks.Has(row) || slices.Contains(d.recent[:d.recents], uint16(row)))
}

func (d *deletions) bitmap() Bitmap {
	switch {
	case d == nil:
		return nil
	case d.recents == 0:
		return d.marks
	}
	if d.all.Load() == nil {
		d.all.Store(new(d.marked(nil)))
	}
	return *d.all.Load()
}

// marked returns a new bitmap of the deleted rows and some more.
func (d *deletions) marked(more []uint16) Bitmap {
	marks := cloneExact(d.marks)
	for _, rows := range [...][]uint16{d.recent[:d.recents], more} {
		for _, row := range rows {
			marks[row/64] |= 1 << (row % 64)
		}
	}
	return marks
}

// with adds live rows of a shard that can come to have capacity rows.
func (d *deletions) with(rows []uint16, capacity int) *deletions {
	if d == nil {
		d = &deletions{marks: make(Bitmap, Words(capacity))}
	}
	next := &deletions{marks: d.marks, count: d.count + int32(len(rows))}
	if int(d.recents)+len(rows) > len(d.recent) {
		next.marks = d.marked(rows)
	} else {
		next.recent, next.recents = d.recent, d.recents+int32(len(rows))
		copy(next.recent[d.recents:], rows)
	}
	return next
}

// appendFlipped appends the rows below n that are deleted in just one of d and e.
func (d *deletions) appendFlipped(rows []uint16, e *deletions, n int) []uint16 {
	check := func(row int) {
		if row < n && d.has(row) != e.has(row) {
			rows = append(rows, uint16(row))
		}
	}
	switch {
	case d == e:
	case d != nil && e != nil && &d.marks[0] == &e.marks[0]:
		for _, recent := range [...][]uint16{d.recent[:d.recents], e.recent[:e.recents]} {
			for _, row := range recent {
				check(int(row))
			}
		}
	default:
		flipped := make(Bitmap, Words(n))
		copy(flipped, d.bitmap())
		for w, word := range e.bitmap() {
			if w < len(flipped) {
				flipped[w] ^= word
			}
		}
		for row := range flipped.All() {
			check(row)
		}
	}
	return rows
}

// without returns s less some live rows: nil if none is left, and rebuilt if few are.
func (s *Shard) without(rows []uint16) (*Shard, error) {
	if len(rows) == s.Live() {
		return nil, nil
	}
	next := s.successor()
	if s.isTail() {
		next.deleted = s.deleted.with(rows, maxTailRows)
	} else if next.deleted = s.deleted.with(rows, s.rows); next.deleted.len() > s.rows/2 {
		return rebuilt([]*Shard{next})
	}
	return next, nil
}

// liveRows lists the rows that are not deleted, only for reading.
func (s *Shard) liveRows() []uint16 { return s.Deleted().Others(s.rows) }

package scan

import (
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// Marked returns the rows of s that are in a bitmap of all of them, which it keeps.
func Marked(s *shard.Shard, marks shard.Bitmap) Selection {
	return Selection{Shard: s, Count: marks.Count(), marks: marks}
}

// List returns the rows, ascending. It may use the room, and callers must not change the result.
func (s *Selection) List(room *[]uint16) []uint16 {
	if s.list != nil {
		return s.list
	}
	if cap(*room) < s.Count+kernel.RowsSlack {
		*room = make([]uint16, s.Count+kernel.RowsSlack)
	}
	list := (*room)[:s.Count+kernel.RowsSlack]
	if s.marks != nil {
		return kernel.Rows(s.marks, s.Count, 0, list)
	}
	for row := range s.Count {
		list[row] = uint16(row)
	}
	return list[:s.Count]
}

// Slice returns the selected rows from the from-th up to the to-th.
func (s *Selection) Slice(from, to int) Selection {
	if to-from == s.Count {
		return *s
	}
	if s.Count < s.Shard.Len() {
		return Selection{Shard: s.Shard, Count: to - from, list: s.List(new([]uint16))[from:to]}
	}
	list := make([]uint16, to-from)
	for i := range list {
		list[i] = uint16(from + i)
	}
	return Selection{Shard: s.Shard, Count: len(list), list: list}
}

// A Sieve narrows selections. It belongs to one goroutine.
type Sieve struct {
	Batcher
	marks [2]shard.Bitmap
	turn  int
}

// Narrow returns the rows that test leaves in the mask of their batch. The result lasts
// until the call after the next, unless it is Kept.
func (s *Sieve) Narrow(t *lisp.Thread, rows Selection, onCodes bool, test func(expr.Batch, *expr.Mask)) Selection {
	// A test on codes is so fast that gathering pays only for very few rows.
	share := 1.0 / 4
	if onCodes {
		share = 1.0 / 48
	}
	s.turn ^= 1
	s.marks[s.turn] = append(s.marks[s.turn][:0], make(shard.Bitmap, shard.Words(rows.Shard.Len()))...)
	marks := s.marks[s.turn]
	for batch, live := range s.Masked(t, &rows, share) {
		if test(batch, live); batch.Rows == nil {
			copy(marks[batch.From/64:], live[:])
			continue
		}
		for place := range live.All() {
			marks.Set(int(batch.Rows[place]))
		}
	}
	return Marked(rows.Shard, marks)
}

// Kept returns a result of Marked or Narrow in memory of its own and in its smallest form.
func (s Selection) Kept() Selection {
	switch marks := s.marks; {
	case s.Count == 0 || s.Count == s.Shard.Len():
		s.marks = nil
	case s.Count < s.Shard.Len()/16:
		s.marks, s.list = nil, kernel.Rows(marks, s.Count, 0, make([]uint16, s.Count+kernel.RowsSlack))
	default:
		s.marks = slices.Clone(marks)
	}
	return s
}

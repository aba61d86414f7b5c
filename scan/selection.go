package scan

import (
	"cmp"
	"iter"
	"sort"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Selection is some rows of a shard: those in its list, those in its bitmap or, if it
// has neither, all.
type Selection struct {
	Shard *shard.Shard
	Count int
	list  []uint16
	marks shard.Bitmap
	// If to is set, only the rows between the two are meant. Only a Batcher heeds that.
	from, to int
	partial  bool // most of the shard is not read
}

// span returns the rows of the shard that the selection lies between.
func (s *Selection) span() (from, to int) { return s.from, cmp.Or(s.to, s.Shard.Len()) }

// within returns the selected rows from a multiple of the size of a batch up to to, for a Batcher.
func (s *Selection) within(from, to int) Selection {
	part := Selection{Shard: s.Shard, Count: to - from, marks: s.marks, from: from, to: to}
	if s.marks != nil {
		part.Count = s.marks[from/64 : shard.Words(to)].Count()
	} else if s.list != nil {
		place := func(row int) int { return sort.Search(len(s.list), func(i int) bool { return int(s.list[i]) >= row }) }
		part.list = s.list[place(from):place(to)]
		part.Count = len(part.list)
	}
	return part
}

// Candidates returns the live rows that an index or the shard's bounds have left.
func Candidates(c shard.Candidate) Selection {
	s := Selection{Shard: c.Shard, Count: len(c.Rows), list: c.Rows}
	if c.Rows == nil {
		s.Count = c.Shard.Live()
		if deleted := c.Shard.Deleted(); deleted != nil {
			s.marks = allRows(c.Shard.Len())
			for i, word := range deleted {
				s.marks[i] &^= word
			}
		}
	}
	return s
}

// allRows returns the bitmap of n rows.
func allRows(n int) shard.Bitmap {
	marks := make(shard.Bitmap, shard.Words(n))
	for i := range marks {
		marks[i] = ^uint64(0)
	}
	if n%64 != 0 {
		marks[n/64] = 1<<(n%64) - 1
	}
	return marks
}

// Rows yields the rows, ascending.
func (s *Selection) Rows(yield func(row int) bool) {
	switch {
	case s.marks != nil:
		s.marks.All()(yield)
	case s.list != nil:
		for _, row := range s.list {
			if !yield(int(row)) {
				return
			}
		}
	default:
		for row := 0; row < s.Count && yield(row); row++ {
		}
	}
}

// A Batcher cuts selections into batches. It belongs to one goroutine.
type Batcher struct {
	list, packed []uint16
	live         expr.Mask
	cells        []lisp.Value
	vecs         []expr.Vec
	gatherer     gatherer
}

// Packed yields batches that hold only the selected rows, each with the mask of all its places.
func (b *Batcher) Packed(t *lisp.Thread, s *Selection) iter.Seq2[expr.Batch, *expr.Mask] {
	start, end := s.span()
	if s.Count == end-start {
		return b.inPlace(t, s)
	}
	return func(yield func(expr.Batch, *expr.Mask) bool) {
		list := s.list
		if s.marks != nil {
			b.list = append(b.list[:0], make([]uint16, s.Count+kernel.RowsSlack)...)
			list = kernel.Rows(s.marks[start/64:shard.Words(end)], s.Count, start, b.list)
		}
		for from := 0; from < len(list); from += expr.BatchSize {
			t.Poll()
			rows := list[from:min(from+expr.BatchSize, len(list))]
			if b.live.Fill(len(rows)); !yield(expr.Batch{Shard: s.Shard, Rows: rows}, &b.live) {
				return
			}
		}
	}
}

// Masked is Packed for a selection with less than the given share of its shard. For
// another it yields stretches of the shard, each with the mask of its selected rows.
func (b *Batcher) Masked(t *lisp.Thread, s *Selection, share float64) iter.Seq2[expr.Batch, *expr.Mask] {
	if start, end := s.span(); float64(s.Count) < share*float64(end-start) {
		return b.Packed(t, s)
	}
	return b.inPlace(t, s)
}

func (b *Batcher) inPlace(t *lisp.Thread, s *Selection) iter.Seq2[expr.Batch, *expr.Mask] {
	return func(yield func(expr.Batch, *expr.Mask) bool) {
		list := s.list
		for from, end := s.span(); from < end; from += expr.BatchSize {
			t.Poll()
			to := min(from+expr.BatchSize, end)
			switch {
			case s.marks != nil:
				b.live.Load(s.marks[from/64:])
			case s.list != nil:
				for b.live = (expr.Mask{}); len(list) > 0 && int(list[0]) < to; list = list[1:] {
					b.live.Set(int(list[0]) - from)
				}
			default:
				b.live.Fill(to - from)
			}
			if b.live.Any() && !yield(expr.Batch{Shard: s.Shard, From: from, To: to, Partial: s.partial}, &b.live) {
				return
			}
		}
	}
}

// pack returns the live places of a batch as a batch of their own, and makes live all of its places.
func (b *Batcher) pack(batch expr.Batch, live *expr.Mask) expr.Batch {
	b.packed = b.packed[:0]
	for i := range live.All() {
		b.packed = append(b.packed, uint16(batch.Row(i)))
	}
	live.Fill(len(b.packed))
	return expr.Batch{Shard: batch.Shard, Rows: b.packed}
}

// fit makes room for the arguments of c.
func (b *Batcher) fit(c *callback) {
	if cap(b.cells) < c.arity {
		b.cells = make([]lisp.Value, c.arity)
	}
}

// eachRow calls visit with each row of s and c's cells of it, until visit reports false.
func (b *Batcher) eachRow(t *lisp.Thread, s *Selection, c *callback, visit func(row int, cells []lisp.Value) bool) bool {
	const worthDecoding = 32
	b.fit(c)
	if s.Count >= worthDecoding {
		return b.eachDecoded(t, s, c, visit)
	}
	for row := range s.Rows {
		if !visit(row, c.cells(t, s.Shard, row, b.cells)) {
			return false
		}
	}
	return true
}

func (b *Batcher) eachDecoded(t *lisp.Thread, s *Selection, c *callback, visit func(row int, cells []lisp.Value) bool) bool {
	if len(b.vecs) < len(c.columns) {
		b.vecs = make([]expr.Vec, len(c.columns))
	}
	cells, columns := b.cells[:len(c.columns)], make([][]lisp.Value, len(c.columns))
	for batch := range b.Packed(t, s) {
		for i, column := range c.columns {
			columns[i] = b.vecs[i].Load(t, &batch, column).Values()
		}
		for place := range batch.Len() {
			for i, values := range columns {
				cells[i] = values[place]
			}
			if !visit(batch.Row(place), cells) {
				return false
			}
		}
	}
	return true
}

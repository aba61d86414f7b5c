package delta

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// batchRows is how many rows are decoded at a time.
const batchRows = 1024

// A source gives the change between two versions of a table.
type source struct {
	store   *store // makes the versions, unless they are given
	names   []string
	outputs []register
	columns []int

	last, current, next *shard.Table

	diff    shard.Diff
	place   []byte
	live    []uint16
	vectors []shard.Vector
	scratch []shard.Scratch
}

func newSource(names []string, wanted registers) *source {
	s := &source{names: names, vectors: make([]shard.Vector, len(names)), scratch: make([]shard.Scratch, len(names))}
	for _, name := range names {
		s.outputs = append(s.outputs, wanted[name])
	}
	return s
}

func (s *source) changes(t *lisp.Thread, pass receiver) {
	if s.store != nil {
		s.next = s.store.update(t)
	}
	for _, name := range s.names[len(s.columns):] {
		column, ok := s.next.Lookup(name)
		if !ok {
			lisp.Fail("the table has no column %q", name)
		}
		s.columns = append(s.columns, column)
	}
	if s.last, s.current = s.current, s.next; s.last != s.current {
		s.compare(t, s.last, pass)
	}
}

// compare passes on the change from a version, or from no rows if that is nil, to the current one.
func (s *source) compare(t *lisp.Thread, from *shard.Table, pass receiver) {
	lisp.Check(s.diff.Compare(from, s.current, s.columns))
	for _, c := range s.diff.Removed {
		s.passRows(t, c, removed, pass)
	}
	for _, c := range s.diff.Added {
		s.passRows(t, c, added, pass)
	}
}

func (s *source) passRows(t *lisp.Thread, c shard.Candidate, sign int, pass receiver) {
	for rows := rowsOf(c, &s.live); len(rows) > 0; {
		batch := rows[:min(len(rows), batchRows)]
		rows = rows[len(batch):]
		t.Step(len(batch))
		for i, column := range s.columns {
			var err error
			s.vectors[i], err = c.Shard.Gather(column, batch, &s.scratch[i])
			lisp.Check(err)
		}
		for i, row := range batch {
			for j, out := range s.outputs {
				*out = cell.At(t, &s.vectors[j], i)
			}
			s.place = appendOrdinal(s.place[:0], c.Shard.Ordinal(int(row)))
			pass(t, s.place, sign)
		}
	}
}

func (s *source) read(t *lisp.Thread, table *shard.Table, ordinal int64) {
	t.Step(1)
	in, row, _ := table.Locate(ordinal)
	for i, out := range s.outputs {
		*out = valueAt(t, in, s.columns[i], row)
	}
}

// version returns the table that the latest change took rows from, or added them to.
func (s *source) version(sign int) *shard.Table {
	if sign == removed {
		return s.last
	}
	return s.current
}

func valueAt(t *lisp.Thread, s *shard.Shard, column, row int) lisp.Value {
	c, err := s.Get(column, row)
	lisp.Check(err)
	return cell.Value(t, c)
}

// rowsOf lists the rows of a candidate, in room if it has no list.
func rowsOf(c shard.Candidate, room *[]uint16) []uint16 {
	if c.Rows != nil {
		return c.Rows
	}
	*room = (*room)[:0]
	for row, deleted := 0, c.Shard.Deleted(); row < c.Shard.Len(); row++ {
		if !deleted.Has(row) {
			*room = append(*room, uint16(row))
		}
	}
	return *room
}

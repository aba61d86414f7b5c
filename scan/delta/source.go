package delta

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A source gives the change between two versions of a table.
type source struct {
	store   *store // makes the versions, unless they are given
	names   []string
	outputs []register
	columns []int

	last, current, next *shard.Table
	moved               int // how many rows the latest change has removed and added

	diff  shard.Diff
	place []byte
	live  []uint16
}

func newSource(names []string, wanted registers) *source {
	s := &source{names: names}
	for _, name := range names {
		s.outputs = append(s.outputs, wanted[name])
	}
	return s
}

func (s *source) load(t *lisp.Thread, run *relation.Run) whole {
	if s.store != nil {
		s.store.load(t)
		s.next = s.store.table
	}
	s.last, s.current, s.columns, s.diff = nil, s.next, nil, shard.Diff{}
	for _, name := range s.names {
		column, ok := s.current.Lookup(name)
		if !ok {
			lisp.Fail("the table has no column %q", name)
		}
		s.columns = append(s.columns, column)
	}
	return s.all(run)
}

// all returns the rows of the current version.
func (s *source) all(run *relation.Run) whole { return s.whole(run.Table(s.current), s.current) }

// changed returns the rows that the latest change has removed or added.
func (s *source) changed(run *relation.Run, sign int) whole {
	if sign == removed {
		return s.whole(run.Listed(s.diff.Removed), s.last)
	}
	return s.whole(run.Listed(s.diff.Added), s.current)
}

func (s *source) whole(rows *relation.Relation, table *shard.Table) whole {
	columns := make([]*relation.Column, len(s.columns))
	for i, column := range s.columns {
		columns[i] = rows.Run.Stored(table, column)
	}
	return newWhole(rows, s.outputs, columns, byOrdinals(ordinals(rows.Run)))
}

func (s *source) changes(t *lisp.Thread, pass receiver) { s.passOn(t, s.advance(t), pass) }

// advance moves on to the next version, and counts the rows that go and come.
func (s *source) advance(t *lisp.Thread) int {
	if s.store != nil {
		s.store.update(t)
		s.next = s.store.table
	}
	s.last, s.current = s.current, s.next
	s.moved = s.compare(s.last)
	return s.moved
}

func (s *source) forgetChange() {
	s.last = nil
	clear(s.diff.Removed)
}

// compare finds the change from some version to the current one, and counts its rows.
func (s *source) compare(from *shard.Table) (rows int) {
	lisp.Check(s.diff.Compare(from, s.current, s.columns))
	for _, side := range [][]shard.Candidate{s.diff.Removed, s.diff.Added} {
		for _, c := range side {
			if rows += len(c.Rows); c.Rows == nil {
				rows += c.Shard.Live()
			}
		}
	}
	return rows
}

// passOn passes on the rows that advance has counted.
func (s *source) passOn(t *lisp.Thread, rows int, pass receiver) {
	spend(t, rows*singleRow)
	s.passChanged(t, pass)
}

func (s *source) passChanged(t *lisp.Thread, pass receiver) {
	for _, c := range s.diff.Removed {
		s.passRows(t, c, removed, pass)
	}
	for _, c := range s.diff.Added {
		s.passRows(t, c, added, pass)
	}
}

func (s *source) passRows(t *lisp.Thread, c shard.Candidate, sign int, pass receiver) {
	for _, row := range rowsOf(c, &s.live) {
		s.fill(t, c.Shard, int(row))
		s.place = appendOrdinal(s.place[:0], c.Shard.Ordinal(int(row)))
		pass(t, s.place, sign)
	}
}

func (s *source) read(t *lisp.Thread, table *shard.Table, ordinal int64) {
	in, row, _ := table.Locate(ordinal)
	s.fill(t, in, row)
}

// fill puts a row into the registers.
func (s *source) fill(t *lisp.Thread, in *shard.Shard, row int) {
	t.Step(1)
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

package delta

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// An update is a row whose values change, from and to those at two places of store.values.
type update struct {
	ordinal  int64
	from, to int
}

// sortOut nets the edits of each place into s.updates, the s.ordinals to delete, and new rows.
// With replace, a changed row is deleted and comes afresh.
func (s *store) sortOut(t *lisp.Thread, replace bool) (fresh []edit) {
	s.ordinals, s.updates = s.ordinals[:0], s.updates[:0]
	for rest, width := s.edits, len(s.inputs); len(rest) > 0; {
		n := 1
		for n < len(rest) && string(rest[n].place) == string(rest[0].place) {
			n++
		}
		first, last := &rest[0], &rest[n-1]
		rest = rest[n:]
		existed, exists := first.sign == removed, last.sign == added
		if existed && exists && !replace {
			if !slices.EqualFunc(s.values[first.values:][:width], s.values[last.values:][:width], identical) {
				s.updates = append(s.updates, update{s.numbering.ordinal(t, last), first.values, last.values})
			}
			continue
		}
		if existed {
			s.ordinals = append(s.ordinals, s.numbering.forget(t, first.place))
		}
		if exists {
			fresh = append(fresh, *last)
		}
	}
	return fresh
}

// applyUpdates writes the columns in which any updated row has changed.
func (s *store) applyUpdates(t *lisp.Thread) {
	if len(s.updates) == 0 {
		return
	}
	s.ordinals, s.columns = s.ordinals[:0], s.columns[:0]
	for _, u := range s.updates {
		s.ordinals = append(s.ordinals, u.ordinal)
	}
	defs := s.revision.Table().Columns()
	for i := range defs {
		if !slices.ContainsFunc(s.updates, func(u update) bool { return !identical(s.values[u.from+i], s.values[u.to+i]) }) {
			continue
		}
		v := &s.vectors[len(s.columns)]
		v.Reset()
		v.Type, s.columns = defs[i].Type, append(s.columns, i)
		for row, u := range s.updates {
			cell.AppendRow(t, v, s.values[u.to+i], &defs[i], row)
		}
	}
	lisp.Check(s.revision.Update(s.ordinals, s.columns, s.vectors[:len(s.columns)]))
}

// insert adds rows, and moves those that have to make room.
func (s *store) insert(t *lisp.Thread, fresh []edit) {
	if len(fresh) == 0 {
		return
	}
	var moved []int64
	fresh = s.numbering.number(t, fresh, func(ordinal int64) (values int) {
		moved = append(moved, ordinal)
		in, row, _ := s.revision.Table().Locate(ordinal)
		return s.fetch(t, in, row)
	})
	lisp.Check(s.revision.Delete(moved))
	s.put(t, fresh)
}

// fetch appends a row of the table to s.values, and returns where it starts.
func (s *store) fetch(t *lisp.Thread, in *shard.Shard, row int) int {
	for column := range s.inputs {
		s.values = append(s.values, valueAt(t, in, column, row))
	}
	return len(s.values) - len(s.inputs)
}

// put adds rows that have their ordinals.
func (s *store) put(t *lisp.Thread, rows []edit) {
	s.ordinals = s.ordinals[:0]
	for _, e := range rows {
		s.ordinals = append(s.ordinals, e.ordinal)
	}
	columns, vectors := s.revision.Table().Columns(), s.vectors
	for i := range vectors {
		t.Step(len(rows))
		vectors[i].Reset()
		vectors[i].Type = columns[i].Type
		vectors[i].Grow(len(rows))
		for row, e := range rows {
			cell.AppendRow(t, &vectors[i], s.values[e.values+i], &columns[i], row)
		}
	}
	lisp.Check(s.revision.Insert(s.ordinals, vectors))
}

// convert goes on with a copy of the table whose columns have other types.
func (s *store) convert(t *lisp.Thread, columns []shard.ColumnDef) {
	old, pending := s.revision.Table(), len(s.values)
	s.revision.Start(emptyTable(columns), s.searchKey())
	for in, rows := range old.Batches(shard.MaxRows) {
		edits := make([]edit, len(rows))
		for i, row := range rows {
			edits[i] = edit{values: s.fetch(t, in, int(row)), ordinal: in.Ordinal(int(row))}
		}
		s.put(t, edits)
		s.values = s.values[:pending]
	}
	clear(s.vectors)
}

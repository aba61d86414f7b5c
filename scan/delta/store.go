package delta

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A store keeps the rows of a chain as a table, in the order of their places.
type store struct {
	input     *chain
	groups    *grouping // the head of input, if it is one
	receive   receiver
	inputs    []register
	declared  []shard.ColumnDef
	table     *shard.Table
	revision  shard.Revision
	numbering *numbering // nil if the places are ordinals already
	census    []census   // by column
	key       []int      // the columns by which the rows strictly ascend, if any

	// The changes that the table has yet to get.
	edits       []edit
	places      []byte
	values      []lisp.Value
	unsorted    bool
	bytes, held int // that they take, and that count against the memory limit

	ordinals []int64
	columns  []int
	vectors  []shard.Vector
	updates  []update
}

// An edit is a row that comes or goes.
type edit struct {
	place    []byte
	sign     int
	values   int // where they start
	ordinal  int64
	bookmark *bookmark
}

func newStore(input *chain, columns []shard.ColumnDef, from registers) *store {
	s := &store{input: input, declared: columns, table: emptyTable(columns), vectors: make([]shard.Vector, len(columns))}
	for _, column := range columns {
		s.inputs = append(s.inputs, from[column.Name])
	}
	if s.groups, _ = input.head.(*grouping); s.groups != nil {
		for _, key := range s.groups.outputs[:len(s.groups.keys)] {
			s.key = append(s.key, slices.Index(s.inputs, key))
		}
	}
	s.receive = s.take
	if slices.Contains(s.key, -1) {
		s.key = nil
	}
	return s
}

func emptyTable(columns []shard.ColumnDef) *shard.Table {
	table, err := shard.NewTable(columns, nil)
	lisp.Check(err)
	return table
}

// load starts afresh.
func (s *store) load(t *lisp.Thread) {
	s.forgetEdits(t)
	var loaded *shard.Table
	inRun(t, func(run *relation.Run) {
		w := s.input.load(t, run)
		var ordinals *relation.Column
		s.numbering, ordinals = newNumbering(t, w)
		loaded = tableOf(t, w.rows, append(w.get(s.inputs...), ordinals))
	})
	columns := slices.Clone(s.declared)
	s.census = make([]census, len(columns))
	for i := range columns {
		eachKind(t, loaded, i, s.census[i].add)
		columns[i].Type = cmp.Or(s.census[i].narrowest(), columns[i].Type)
	}
	var err error
	s.table, err = shard.Numbered(loaded, columns, s.searchKey())
	lisp.Check(err)
	account(t, s.table.Bytes())
	if s.groups != nil && len(s.groups.groups) == s.table.Len() {
		for row := range s.groups.groups {
			s.groups.groups[row].bookmark.ordinal = firstOrdinal(row)
		}
	}
}

func (s *store) update(t *lisp.Thread) {
	s.input.changes(t, s.receive)
	s.flush(t)
}

func (s *store) take(t *lisp.Thread, place []byte, sign int) {
	const editBytes, unheld = 64, 1 << 16
	if n := len(s.edits); n > 0 && string(place) < string(s.edits[n-1].place) {
		s.unsorted = true
	}
	s.places = append(s.places, place...)
	e := edit{place: s.places[len(s.places)-len(place):], sign: sign, values: len(s.values)}
	if s.groups != nil {
		e.bookmark = &s.groups.giving.bookmark
	}
	s.edits, s.bytes = append(s.edits, e), s.bytes+editBytes+len(place)+lisp.ValueSize*len(s.inputs)
	for i, in := range s.inputs {
		s.values = append(s.values, *in)
		if s.census[i].add(*in, sign); in.IsString() {
			s.bytes += len(in.Str())
		}
	}
	if s.bytes > s.held+unheld {
		t.Hold(s.bytes - s.held)
		s.held = s.bytes
	}
}

func (s *store) forgetEdits(t *lisp.Thread) {
	if s.held > 0 {
		t.Release(s.held)
		s.ordinals, s.updates = nil, nil
		clear(s.vectors)
	}
	s.edits, s.places, s.values = emptied(s.edits), emptied(s.places), emptied(s.values)
	s.unsorted, s.bytes, s.held = false, 0, 0
}

// flush makes the next version of the table.
func (s *store) flush(t *lisp.Thread) {
	if len(s.edits) == 0 {
		return
	}
	if s.unsorted {
		slices.SortFunc(s.edits, func(a, b edit) int {
			t.Step(1)
			return cmp.Or(bytes.Compare(a.place, b.place), a.values-b.values)
		})
	}
	columns := s.retyped()
	fresh := s.sortOut(t, columns != nil)
	if len(s.ordinals)+len(s.updates)+len(fresh) > 0 {
		s.revision.Start(s.table, s.searchKey())
		if len(s.ordinals) > 0 {
			lisp.Check(s.revision.Delete(s.ordinals))
		}
		if columns != nil {
			s.convert(t, columns)
		}
		s.applyUpdates(t)
		s.insert(t, fresh)
		if grown := s.revision.Table().Len() - s.table.Len(); grown != 0 {
			account(t, grown*s.bytes/len(s.edits)/4) // about what lives on in the table
		}
		s.table = s.revision.Table()
	}
	s.forgetEdits(t)
}

// retyped returns the columns that the rows call for now, or nil if the table has them.
func (s *store) retyped() (columns []shard.ColumnDef) {
	for i, column := range s.table.Columns() {
		if typ := s.census[i].narrowest(); typ != 0 && typ != column.Type {
			if columns == nil {
				columns = slices.Clone(s.table.Columns())
			}
			columns[i].Type = typ
		}
	}
	return columns
}

// searchKey returns the key, unless it has values that a table's key cannot have.
func (s *store) searchKey() []int {
	for _, column := range s.key {
		c := &s.census[column]
		if typ := c.narrowest(); c.hasNils() || typ == 0 || typ == shard.Any || typ == shard.Float {
			return nil
		}
	}
	return s.key
}

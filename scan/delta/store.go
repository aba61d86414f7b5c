package delta

import (
	"cmp"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// A store keeps the rows of a chain as a table, in the order of their places.
type store struct {
	input     *chain
	groups    *grouping // the head of input, if it is one
	receive   receiver
	inputs    []register
	table     *shard.Table
	revision  shard.Revision
	numbering *numbering // nil if the places are ordinals already
	census    []census   // by column
	key       []int      // the columns by which the rows strictly ascend, if any

	// The changes that the table has yet to get.
	edits    []edit
	values   []lisp.Value
	unsorted bool
	held     int

	ordinals []int64
	columns  []int
	vectors  []shard.Vector
	updates  []update
}

// An edit is a row that comes or goes.
type edit struct {
	place    string
	sign     int
	values   int // where they start
	ordinal  int64
	bookmark *bookmark
}

// A census counts the values of a column by type.
type census [shard.Any + 1]int

func (c *census) add(v lisp.Value, sign int) {
	if one, ok := cell.Of(v); ok {
		c[one.Type] += sign
	} else {
		c[shard.Any] += sign
	}
}

// narrowest returns the type that holds every value as it is, or 0 if all are nil.
func (c *census) narrowest() (typ shard.Type) {
	for other := shard.Int; other.Valid(); other++ {
		if c[other] > 0 && typ != 0 {
			return shard.Any
		} else if c[other] > 0 {
			typ = other
		}
	}
	return typ
}

func newStore(input *chain, columns []shard.ColumnDef, from registers) *store {
	s := &store{input: input, table: emptyTable(columns), census: make([]census, len(columns))}
	for _, column := range columns {
		s.inputs = append(s.inputs, from[column.Name])
	}
	if input.source == nil {
		s.numbering = new(numbering)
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

func (s *store) update(t *lisp.Thread) *shard.Table {
	s.input.changes(t, s.receive)
	s.flush(t)
	return s.table
}

func (s *store) take(t *lisp.Thread, place []byte, sign int) {
	const editBytes = 64
	if n := len(s.edits); n > 0 && string(place) < s.edits[n-1].place {
		s.unsorted = true
	} else if n >= shard.MaxRows && !s.unsorted && s.edits[0].sign == added {
		s.flush(t) // rows that come in order need not wait for the others
	}
	bytes := editBytes + len(place) + lisp.ValueSize*len(s.inputs)
	e := edit{sign: sign, values: len(s.values)}
	if s.groups != nil {
		e.place, e.bookmark = s.groups.giving.key, &s.groups.giving.bookmark
	} else {
		e.place = string(place)
	}
	s.edits = append(s.edits, e)
	for i, in := range s.inputs {
		s.values = append(s.values, *in)
		if s.census[i].add(*in, sign); in.IsString() {
			bytes += len(in.Str())
		}
	}
	t.Hold(bytes)
	account(t, sign*bytes/3) // about what lives on, in the table and the numbering
	s.held += bytes
}

// flush makes the next version of the table.
func (s *store) flush(t *lisp.Thread) {
	if len(s.edits) == 0 {
		return
	}
	if s.unsorted {
		slices.SortFunc(s.edits, func(a, b edit) int {
			t.Step(1)
			return cmp.Or(cmp.Compare(a.place, b.place), a.values-b.values)
		})
	}
	columns := s.retyped()
	fresh := s.sortOut(columns != nil)
	if len(s.ordinals)+len(s.updates)+len(fresh) > 0 {
		s.revision.Start(s.table, s.searchKey())
		lisp.Check(s.revision.Delete(s.ordinals))
		if columns != nil {
			s.convert(t, columns)
		}
		s.applyUpdates(t)
		s.insert(t, fresh)
		s.table = s.revision.Table()
	}
	t.Release(s.held)
	clear(s.values)
	clear(s.edits)
	if s.edits, s.values, s.unsorted, s.held = s.edits[:0], s.values[:0], false, 0; cap(s.edits) > batchRows {
		s.edits, s.values, s.ordinals, s.vectors, s.updates = nil, nil, nil, nil, nil
	}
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
		if typ := c.narrowest(); c[0] > 0 || typ == 0 || typ == shard.Any || typ == shard.Float {
			return nil
		}
	}
	return s.key
}

// An update is a row whose values change, from and to those at two places of store.values.
type update struct {
	ordinal  int64
	from, to int
}

// sortOut nets the edits of each place into s.updates, the s.ordinals to delete, and new rows.
// With replace, a changed row is deleted and comes afresh.
func (s *store) sortOut(replace bool) (fresh []edit) {
	s.ordinals, s.updates = s.ordinals[:0], s.updates[:0]
	for rest, width := s.edits, len(s.inputs); len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].place == rest[0].place {
			n++
		}
		first, last := rest[0], rest[n-1]
		rest = rest[n:]
		existed, exists := first.sign == removed, last.sign == added
		if existed && exists && !replace {
			if !slices.EqualFunc(s.values[first.values:][:width], s.values[last.values:][:width], identical) {
				s.updates = append(s.updates, update{s.numbering.ordinal(&last), first.values, last.values})
			}
			continue
		}
		if existed {
			s.ordinals = append(s.ordinals, s.numbering.forget(first.place))
		}
		if exists {
			fresh = append(fresh, last)
		}
	}
	return fresh
}

// applyUpdates writes the columns in which any updated row has changed.
func (s *store) applyUpdates(t *lisp.Thread) {
	s.ordinals, s.columns = s.ordinals[:0], s.columns[:0]
	for _, u := range s.updates {
		s.ordinals = append(s.ordinals, u.ordinal)
	}
	if s.vectors == nil {
		s.vectors = make([]shard.Vector, len(s.inputs))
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
	lisp.Check(s.revision.Update(s.ordinals, s.columns, s.vectors))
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
		return s.load(t, in, row)
	})
	lisp.Check(s.revision.Delete(moved))
	s.put(t, fresh)
}

// load appends a row of the table to s.values, and returns where it starts.
func (s *store) load(t *lisp.Thread, in *shard.Shard, row int) int {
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
	columns := s.revision.Table().Columns()
	vectors := make([]shard.Vector, len(columns))
	for i := range vectors {
		t.Step(len(rows))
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
			edits[i] = edit{values: s.load(t, in, int(row)), ordinal: in.Ordinal(int(row))}
		}
		s.put(t, edits)
		s.values = s.values[:pending]
	}
}

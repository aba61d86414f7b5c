package shard

import "sync/atomic"

// A Shard is an immutable stretch of up to MaxRows rows of a table, some of
// which may be marked as deleted. Goroutines may share it. Reading values can
// fail only where a column has yet to be loaded.
type Shard struct {
	parts   []*part
	rows    int
	deleted *deletions

	// Row i has the ordinal first+i, unless ordinals lists them.
	first    int64
	ordinals *Column

	heads [2]atomic.Pointer[head] // ascending and descending
}

// NewShard returns a shard of one or more columns of equal length.
func NewShard(columns []*Column) *Shard {
	s := &Shard{parts: make([]*part, len(columns)), rows: columns[0].rows}
	for i, c := range columns {
		if c.rows != s.rows {
			panic("shard: columns differ in length")
		}
		s.parts[i] = &part{source: NewSource(c)}
	}
	return s
}

// successor returns a copy of s to be changed before it is shared.
func (s *Shard) successor() *Shard {
	next := &Shard{parts: s.parts, rows: s.rows, deleted: s.deleted, first: s.first, ordinals: s.ordinals}
	for i := range s.heads {
		if h := s.heads[i].Load(); h != nil {
			next.heads[i].Store(h)
		}
	}
	return next
}

// Len returns the number of rows, deleted ones included.
func (s *Shard) Len() int { return s.rows }

// Live returns the number of rows that are not deleted.
func (s *Shard) Live() int { return s.rows - s.deleted.len() }

// Deleted returns the deleted rows: nil if there are none, and otherwise
// Words(Len()) words.
func (s *Shard) Deleted() Bitmap {
	if s.deleted == nil {
		return nil
	}
	return s.deleted.bitmap()[:Words(s.rows)]
}

func (s *Shard) isTail() bool { return s.parts[0].source.tail != nil }

// Column returns a column with its patches folded in. The first call after an
// update copies the column, so Get and Gather are better for a few rows.
func (s *Shard) Column(column int) (*Column, error) {
	p := s.parts[column]
	if err := p.source.ready(); err != nil {
		return nil, err
	}
	return p.fold(s.rows).view(s.rows), nil
}

// Get returns one value, without folding patches.
func (s *Shard) Get(column, row int) (Cell, error) {
	p := s.parts[column]
	if c := p.source.column.Load(); c != nil && c.typ == Int && !p.patched() && p.source.tail == nil && c.nils == nil {
		return IntCell(c.intAt(row)), nil
	}
	if err := p.source.ready(); err != nil {
		return Cell{}, err
	}
	return p.get(row), nil
}

// Gather is Column.Gather without folding patches.
func (s *Shard) Gather(column int, rows []uint16, scratch *Scratch) (Vector, error) {
	p := s.parts[column]
	if err := p.source.ready(); err != nil {
		return Vector{}, err
	}
	if folded := p.folded.Load(); folded != nil {
		return folded.view(s.rows).Gather(rows, scratch), nil
	}
	if len(rows) <= 8 {
		v := scratch.vector(p.source.typ, len(rows))
		for i, row := range rows {
			scratch.put(&v, i, p.get(int(row)))
		}
		return v, nil
	}
	v := p.source.view(s.rows).Gather(rows, scratch)
	if set := p.patches; set != nil {
		place := 0
		for i, row := range rows {
			if place = seekMark(set.rows, place, row); place < len(set.rows) && set.rows[place] == row {
				scratch.put(&v, i, set.values.Get(place))
			}
		}
	}
	for i := 0; p.log != nil && i < len(rows); i++ {
		if place := p.log.find(int(rows[i]), p.logged); place >= 0 {
			scratch.put(&v, i, p.log.values.get(place))
		}
	}
	return v, nil
}

// Decode is Column.Decode without folding patches.
func (s *Shard) Decode(column, from, to int, scratch *Scratch) (Vector, error) {
	p := s.parts[column]
	if err := p.source.ready(); err != nil {
		return Vector{}, err
	}
	v := p.source.view(s.rows).Gather(everyRow()[from:to], scratch) // a copy, unlike what Decode gives
	if set := p.patches; set != nil {
		for place := seekMark(set.rows, 0, uint16(from)); place < len(set.rows) && int(set.rows[place]) < to; place++ {
			scratch.put(&v, int(set.rows[place])-from, set.values.Get(place))
		}
	}
	for place := range p.logged {
		if row := int(p.log.rows[place]); from <= row && row < to {
			scratch.put(&v, row-from, p.log.values.get(place))
		}
	}
	return v, nil
}

// Bounds returns a summary that covers the column's values, and perhaps some
// that are gone, without loading or folding it. Nils tells only whether there
// may be any.
func (s *Shard) Bounds(column int) Stats { return s.parts[column].stats(s.rows) }

// Ordinal returns the number that a row keeps for life. Ordinals ascend in row order.
func (s *Shard) Ordinal(row int) int64 {
	if s.ordinals == nil {
		return s.first + int64(row)
	}
	return s.ordinals.intAt(row)
}

// rowOf returns the row that has an ordinal of at least s.first, unless it is gone.
func (s *Shard) rowOf(ordinal int64) (int, bool) {
	row := int(min(ordinal-s.first, int64(s.rows)))
	if s.ordinals != nil {
		row = interpolate(s.rows, ordinal, s.ordinals.intAt)
	}
	return row, row < s.rows && s.Ordinal(row) == ordinal && !s.deleted.has(row)
}

// ready loads the given columns.
func (s *Shard) ready(columns []int) error {
	for _, column := range columns {
		if err := s.parts[column].source.ready(); err != nil {
			return err
		}
	}
	return nil
}

package shard

import (
	"errors"
	"iter"
	"slices"
	"sort"
	"strings"
)

// A Table is one immutable version of a table, which goroutines may share.
type Table struct {
	def     *definition
	version uint64
	place   int // in its snapshot
	shards  list[*Shard]
	live    int
	next    int64 // the next row's ordinal

	// keys is nil while the keys ascend in row order, and need no index.
	keys *keyIndex
	// displaced is how much of the key index's list of that name predates this version.
	displaced int
}

// NewTable returns a temporary table, which belongs to no database, has no key
// and never changes. The shards come from NewShard or EncodeShards.
func NewTable(columns []ColumnDef, shards []*Shard) (*Table, error) {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Key = false
	}
	def, err := newDefinition(columns)
	if err != nil {
		return nil, err
	}
	def.budget = new(budget)
	t := &Table{def: def}
	if err := t.checkShards(shards); err != nil {
		return nil, err
	}
	t.addShards(shards)
	return t, nil
}

// checkShards makes sure that new shards suit t's columns.
func (t *Table) checkShards(shards []*Shard) error {
	for _, s := range shards {
		if !slices.EqualFunc(s.parts, t.def.columns, func(p *part, c ColumnDef) bool { return p.source.typ == c.Type }) {
			return errors.New("a shard's columns are not those of the table")
		}
	}
	return nil
}

// addShards numbers the rows of new shards and puts them at the end.
func (t *Table) addShards(shards []*Shard) {
	numbered := make([]*Shard, 0, len(shards))
	for _, s := range shards {
		if s.rows > 0 {
			s = s.successor()
			s.first, s.ordinals = t.next, nil
			t.next, t.live = t.next+int64(s.rows), t.live+s.Live()
			numbered = append(numbered, s)
		}
	}
	t.shards.splice(t.shards.len(), t.shards.len(), numbered...)
}

// Name returns the name of a stored table.
func (t *Table) Name() Name { return t.def.name }

// Temporary reports whether the table belongs to no database.
func (t *Table) Temporary() bool { return t.def.id == 0 }

// ID tells a stored table from all others of its database, even from an earlier
// one of the same name.
func (t *Table) ID() uint64 { return t.def.id }

// Version changes with every write to a stored table, and is never used again.
func (t *Table) Version() uint64 { return t.version }

// Columns describes the columns. Callers must not change the slice, which stays
// the same slice until the table's schema changes.
func (t *Table) Columns() []ColumnDef { return t.def.columns }

// Key returns the places of the key columns, if the table has a key.
func (t *Table) Key() []int { return t.def.key }

// Lookup returns the place of the column that has exactly this name, or else
// of the only one that has it in another letter case.
func (t *Table) Lookup(name string) (int, bool) {
	columns, place, matches := t.def.columns, 0, 0
	for i := range min(len(columns), 12) { // comparing a few names beats hashing one
		if columns[i].Name == name {
			return i, true
		}
	}
	if place, ok := t.def.places[name]; ok {
		return place, true
	}
	for i := range columns {
		if strings.EqualFold(columns[i].Name, name) {
			place, matches = i, matches+1
		}
	}
	return place, matches == 1
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.live }

// NumShards returns the number of shards. None of them is without live rows.
func (t *Table) NumShards() int { return t.shards.len() }

// Shard returns shard i, counted in row order.
func (t *Table) Shard(i int) *Shard { return t.shards.at(i) }

// Shards yields the shards and their places, in row order.
func (t *Table) Shards() iter.Seq2[int, *Shard] { return t.shards.all() }

// Bytes returns about how much memory the loaded columns take.
func (t *Table) Bytes() int {
	n := 0
	for _, s := range t.Shards() {
		for _, p := range s.parts {
			n += p.source.bytes(s.rows)
		}
	}
	return n
}

// Locate returns the shard and row that have an ordinal, unless the row is gone.
func (t *Table) Locate(ordinal int64) (s *Shard, row int, ok bool) {
	i := t.shardOf(ordinal)
	if i < 0 {
		return nil, 0, false
	}
	s = t.Shard(i)
	row, ok = s.rowOf(ordinal)
	return s, row, ok
}

// shardOf returns the place of the last shard that starts at or before the
// ordinal, or -1.
func (t *Table) shardOf(ordinal int64) int {
	n := t.NumShards()
	// Where shards are full and nothing was deleted, the place follows by division.
	if i := int(min(uint64(ordinal)/MaxRows, uint64(n))); i < n {
		if s := t.Shard(i); s.first <= ordinal && ordinal < s.first+int64(s.rows) {
			return i
		}
	}
	return sort.Search(n, func(i int) bool { return t.Shard(i).first > ordinal }) - 1
}

package shard

import (
	"maps"
	"slices"
)

// A Snapshot is an immutable set of tables, which goroutines may share.
type Snapshot struct {
	version uint64
	places  map[Name]int
	tables  list[*Table]
}

// Version returns the version of the last change that the snapshot includes.
func (s *Snapshot) Version() uint64 { return s.version }

// Table returns the table with the given name, or nil.
func (s *Snapshot) Table(name Name) *Table {
	if n := s.tables.len(); n <= 8 { // comparing a few names beats hashing one
		for i := range n {
			if t := s.tables.at(i); t.def.name.Table == name.Table && t.def.name.Schema == name.Schema {
				return t
			}
		}
		return nil
	}
	if i, ok := s.places[name]; ok {
		return s.tables.at(i)
	}
	return nil
}

// Tables returns the tables, sorted by schema and name.
func (s *Snapshot) Tables() []*Table {
	tables := make([]*Table, 0, s.tables.len())
	for _, t := range s.tables.all() {
		tables = append(tables, t)
	}
	slices.SortFunc(tables, func(a, b *Table) int { return a.Name().Compare(b.Name()) })
	return tables
}

// current returns the snapshot's version of a table, or nil.
func (s *Snapshot) current(t *Table) *Table {
	if t.place < s.tables.len() && s.tables.at(t.place).def == t.def {
		return s.tables.at(t.place)
	}
	if other := s.Table(t.Name()); other != nil && other.def.id == t.def.id {
		return other
	}
	return nil
}

// with returns the snapshot that has t, a new table or a new version, in its place.
func (s *Snapshot) with(t *Table) *Snapshot {
	next := &Snapshot{version: t.version, places: s.places, tables: s.tables}
	if t.place < s.tables.len() {
		next.tables.set(t.place, t)
		return next
	}
	next.places = make(map[Name]int, t.place+1)
	maps.Copy(next.places, s.places)
	next.places[t.Name()] = t.place
	next.tables.splice(t.place, t.place, t)
	return next
}

// snapshotOf takes over the slice.
func snapshotOf(version uint64, tables []*Table) *Snapshot {
	s := &Snapshot{version: version, places: make(map[Name]int, len(tables))}
	for i, t := range tables {
		moved := *t
		s.places[t.Name()], moved.place, tables[i] = i, i, &moved
	}
	s.tables = listOf(tables)
	return s
}

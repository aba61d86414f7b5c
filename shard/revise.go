package shard

import (
	"slices"
	"sort"
)

// revisedRows is the size to which a shard is cut once rows go in between its own.
const revisedRows = 1024

// A Revision makes the next version of a temporary table, which shares what it can with
// the last. Unlike a transaction it puts rows anywhere, since the caller chooses their
// ordinals. Ordinals are given in ascending order, and values have the column's type.
// Only one goroutine at a time may revise a table, and only its latest version.
type Revision struct {
	table *Table
	rows  []uint16
}

// Start begins the version that follows t. If key lists any columns, the caller promises that
// the rows will strictly ascend by them and have no nils there, so look-ups can search.
func (r *Revision) Start(t *Table, key []int) {
	r.table = new(Table)
	if *r.table = *t; t.def.shardRows != revisedRows || !slices.Equal(key, t.def.key) {
		def := *t.def
		def.shardRows, def.key, def.keyName = revisedRows, key, "key "+def.newIndex(key).name
		r.table.def = &def
	}
}

// Table returns the new version. It must not be shared until the revision is over.
func (r *Revision) Table() *Table { return r.table }

// Delete removes rows.
func (r *Revision) Delete(ordinals []int64) error {
	_, err := r.table.deleteRows(ordinals, &r.rows)
	return err
}

// Update sets columns of some rows.
func (r *Revision) Update(ordinals []int64, columns []int, values []Vector) error {
	_, err := r.table.updateRows(ordinals, columns, values, &r.rows, false)
	return err
}

// Insert adds rows under ordinals that no row has. There is a vector for each column.
func (r *Revision) Insert(ordinals []int64, values []Vector) error {
	t := r.table
	t.live += len(ordinals)
	if n := t.NumShards(); n > 0 && len(ordinals) < revisedRows/2 && ordinals[0] > t.Shard(n-1).Ordinal(t.Shard(n-1).rows-1) {
		return t.appendNumbered(ordinals, values)
	}
	for to := len(ordinals); to > 0; {
		i, from := max(t.shardOf(ordinals[to-1]), 0), 0
		if i > 0 {
			from, _ = slices.BinarySearch(ordinals[:to], t.Shard(i).first)
		}
		var old []*Shard
		if n := t.NumShards(); n > 0 {
			// Rows that follow all others leave a large last shard alone.
			s := t.Shard(i)
			end := s.Ordinal(s.rows - 1)
			if i == n-1 && s.rows >= revisedRows/2 && !s.isTail() && ordinals[to-1] > end {
				i, from = n, sort.Search(to, func(j int) bool { return ordinals[j] > end })
			} else {
				old = []*Shard{s}
			}
		}
		shards, err := interleaved(old, ordinals, values, from, to)
		if err != nil {
			return err
		}
		if len(shards) == len(old) {
			t.shards.set(i, shards[0])
		} else {
			t.shards.splice(i, i+len(old), shards...)
		}
		to = from
	}
	return nil
}

// appendNumbered adds a few rows to the tail. Its versions share their ordinals as they do their values.
func (t *Table) appendNumbered(ordinals []int64, values []Vector) error {
	if last := t.Shard(t.NumShards() - 1); !last.isTail() || last.rows+len(ordinals) > revisedRows {
		if err := t.startTail(); err != nil {
			return err
		}
	}
	var few [16]*Vector
	columns, place := few[:0], t.NumShards()-1
	for i := range values {
		columns = append(columns, &values[i])
	}
	tail := t.Shard(place)
	var all []int64
	if tail.ordinals != nil {
		all = tail.ordinals.values.Ints
	} else {
		all = make([]int64, 0, revisedRows)
	}
	tail = tail.appended(columns, 0, len(ordinals), revisedRows)
	all = append(all, ordinals...)
	tail.first, tail.ordinals = all[0], Wrap(Vector{Type: Int, Ints: all})
	t.shards.set(place, tail)
	return nil
}

// interleaved returns shards with the live rows of old and the new rows from to to-1.
func interleaved(old []*Shard, ordinals []int64, values []Vector, from, to int) ([]*Shard, error) {
	var room Scratch
	kept := liveOrdinals(old, &room)
	// New row i goes before old row places[i].
	places := make([]int, to-from)
	for i := range places {
		places[i], _ = slices.BinarySearch(kept, ordinals[from+i])
	}
	merge := func(ours, theirs *Vector) Vector {
		out, done := Vector{Type: theirs.Type}, 0
		out.Grow(ours.Len() + len(places))
		for i := 0; i < len(places); {
			run := i + sort.SearchInts(places[i:], places[i]+1)
			out.AppendRange(ours, done, places[i])
			out.AppendRange(theirs, from+i, from+run)
			done, i = places[i], run
		}
		out.AppendRange(ours, done, ours.Len())
		return out
	}
	merged := []Vector{merge(&Vector{Type: Int, Ints: kept}, &Vector{Type: Int, Ints: ordinals})}
	for column := range values {
		ours := Vector{Type: values[column].Type}
		if len(old) > 0 {
			var err error
			if ours, err = liveValues(old, column, &room); err != nil {
				return nil, err
			}
		}
		merged = append(merged, merge(&ours, &values[column]))
	}
	size := MaxRows
	if len(places) < len(kept) {
		size = revisedRows
	}
	return numberedShards(merged, size), nil
}

// numberedShards cuts vectors, the first of which holds the ordinals, into even shards.
func numberedShards(vectors []Vector, size int) []*Shard {
	var shards []*Shard
	if n := vectors[0].Len(); n <= revisedRows {
		columns := make([]*Column, len(vectors))
		for i, v := range vectors {
			columns[i] = Wrap(v)
		}
		shards = []*Shard{NewShard(columns)}
	} else {
		pieces := (n + size - 1) / size
		shards = EncodeShards(vectors, (n+pieces-1)/pieces)
	}
	for _, s := range shards {
		s.takeOrdinals(0)
	}
	return shards
}

// takeOrdinals makes a column of a new shard its ordinals.
func (s *Shard) takeOrdinals(column int) {
	ordinals := s.parts[column].source.view(s.rows)
	s.parts = slices.Delete(s.parts, column, column+1)
	if s.first = ordinals.intAt(0); ordinals.intAt(s.rows-1)-s.first >= int64(s.rows) {
		s.ordinals = ordinals
	}
}

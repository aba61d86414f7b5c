package shard

import (
	"iter"
	"slices"
)

// The methods in this file change a fresh copy of a Table before it is shared.
// They check nothing, and leave the key index to their callers.

// insertRows appends rows to the tail. Columns that are not named are nil.
func (t *Table) insertRows(columns []int, values []Vector) error {
	var few [16]*Vector
	full := append(few[:0], make([]*Vector, len(t.def.columns))...)
	for i, column := range columns {
		full[column] = &values[i]
	}
	limit := t.tailRows()
	for from, n := 0, values[0].Len(); from < n; {
		last := t.NumShards() - 1
		if last < 0 || !t.Shard(last).isTail() || t.Shard(last).rows == limit {
			if err := t.startTail(); err != nil {
				return err
			}
			last = t.NumShards() - 1
		}
		tail := t.Shard(last)
		count := min(n-from, limit-tail.rows)
		t.shards.set(last, tail.appended(full, from, from+count, limit))
		from, t.next, t.live = from+count, t.next+int64(count), t.live+count
	}
	return nil
}

func (t *Table) startTail() error {
	if err := t.seal(); err != nil {
		return err
	}
	tail := &Shard{parts: make([]*part, len(t.def.columns)), first: t.next}
	for i, c := range t.def.columns {
		tail.parts[i] = &part{source: newTail(&Vector{Type: c.Type}, 0)}
	}
	t.shards.splice(t.NumShards(), t.NumShards(), tail)
	return nil
}

// A stretch is the part of a list of ordinals that falls into one shard.
type stretch struct {
	shard    int
	from, to int
}

// stretches divides ascending ordinals by shard, last shard first, so that the
// caller may remove the shard that it is given.
func (t *Table) stretches(ordinals []int64) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		for to := len(ordinals); to > 0; {
			i := t.shardOf(ordinals[to-1])
			if i < 0 {
				return
			}
			from := 0
			if to > 1 {
				from, _ = slices.BinarySearch(ordinals[:to], t.Shard(i).first)
			}
			if !yield(stretch{i, from, to}) {
				return
			}
			to = from
		}
	}
}

// rowsOf returns, in spare, the rows that have the ordinals. If some are gone,
// it also returns the places in ordinals of the others.
func (s *Shard) rowsOf(ordinals []int64, spare *[]uint16) (rows []uint16, kept []int) {
	rows = room(spare, min(len(ordinals), s.rows))[:0]
	for _, ordinal := range ordinals {
		if row, ok := s.rowOf(ordinal); ok {
			rows = append(rows, uint16(row))
		}
	}
	if len(rows) < len(ordinals) {
		for i, ordinal := range ordinals {
			if _, ok := s.rowOf(ordinal); ok {
				kept = append(kept, i)
			}
		}
	}
	return rows, kept
}

// updateRows sets columns of the rows that have the ascending ordinals, and
// returns how many of those rows there still are.
func (t *Table) updateRows(ordinals []int64, columns []int, values []Vector, spare *[]uint16, replaying bool) (int, error) {
	count := 0
	for at := range t.stretches(ordinals) {
		s := t.Shard(at.shard)
		rows, kept := s.rowsOf(ordinals[at.from:at.to], spare)
		if len(rows) == 0 {
			continue
		}
		// A patch on a column that cannot be read could never be folded in, or saved.
		if !replaying {
			if err := s.ready(columns); err != nil {
				return 0, err
			}
		}
		some := values
		if len(rows) < len(ordinals) {
			some = make([]Vector, len(values))
			for i := range values {
				if some[i] = values[i].slice(at.from, at.to); kept != nil {
					some[i] = some[i].pick(kept)
				}
			}
		}
		next, err := s.updated(rows, columns, some)
		if err != nil {
			return 0, err
		}
		t.shards.set(at.shard, next)
		count += len(rows)
	}
	return count, nil
}

// deleteRows deletes the rows that have the ascending ordinals, and returns
// how many of them there still were.
func (t *Table) deleteRows(ordinals []int64, spare *[]uint16) (int, error) {
	before := t.live
	for at := range t.stretches(ordinals) {
		s := t.Shard(at.shard)
		rows, _ := s.rowsOf(ordinals[at.from:at.to], spare)
		if len(rows) == 0 {
			continue
		}
		next, err := s.without(rows)
		if err == nil {
			err = t.replace(at.shard, next)
		}
		if err != nil {
			return 0, err
		}
	}
	return before - t.live, nil
}

// replace puts a later version of shard i in its place, or nothing if s is nil.
func (t *Table) replace(i int, s *Shard) error {
	lost := t.Shard(i).Live()
	if s == nil {
		t.shards.splice(i, i+1)
	} else {
		t.shards.set(i, s)
		lost -= s.Live()
	}
	shrunk := s == nil || lost > 0 && s.deleted == nil
	if t.live -= lost; shrunk {
		// Only many are merged: a few would soon be rebuilt again, if deleting goes on.
		return t.mergeAround(i, MaxRows)
	}
	return nil
}

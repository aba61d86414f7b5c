package shard

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// A Position is where a row lies in one version of a table.
type Position struct {
	Shard *Shard
	Row   int
}

// Ordinal returns the number that the row keeps for life.
func (p Position) Ordinal() int64 { return p.Shard.Ordinal(p.Row) }

// cells appends the row's values in the given columns, which are ready.
func (s *Shard) cells(columns []int, row int, out []Cell) []Cell {
	for _, column := range columns {
		out = append(out, s.parts[column].get(row))
	}
	return out
}

// compareKey compares the row's values in the given columns, which are ready, with key.
func (s *Shard) compareKey(columns []int, row int, key []Cell) int {
	for i, column := range columns {
		var order int
		if p := s.parts[column]; key[i].Type == Int && !p.patched() && !p.source.isNil(row) {
			order = cmp.Compare(p.source.intAt(row), key[i].Int)
		} else {
			order = p.get(row).Compare(key[i])
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// findKey appends the rows that have the key.
func (t *Table) findKey(key []Cell, found []Position) ([]Position, error) {
	if t.keys == nil {
		return t.searchAscending(key, found)
	}
	if err := t.keys.ready(t, 0); err != nil {
		return nil, err
	}
	return t.keys.find(t, key, hashKey(key), found)
}

// appendIfKey appends the row with the ordinal if it has the key and is not yet in found[start:].
func (t *Table) appendIfKey(found []Position, start int, ordinal int64, key []Cell) ([]Position, error) {
	s, row, ok := t.Locate(ordinal)
	if !ok {
		return found, nil
	}
	if err := s.ready(t.def.key); err != nil {
		return nil, err
	}
	if s.compareKey(t.def.key, row, key) == 0 && !slices.Contains(found[start:], Position{s, row}) {
		found = append(found, Position{s, row})
	}
	return found, nil
}

// searchAscending is findKey for a table whose keys ascend.
func (t *Table) searchAscending(key []Cell, found []Position) ([]Position, error) {
	if t.live == 0 {
		return found, nil
	}
	columns, start := t.def.key, len(found)
	var err error
	if first := t.Shard(0); key[0].Type == Int && first.ordinals == nil {
		// Keys that count up one by one tell where their rows are.
		guess := first.first + key[0].Int - first.parts[columns[0]].source.stats(first.rows).Min.Int
		if found, err = t.appendIfKey(found, start, guess, key); err != nil || len(found) > start {
			return found, err
		}
	}
	i := sort.Search(t.NumShards()-1, func(i int) bool {
		s := t.Shard(i + 1)
		if err == nil {
			err = s.ready(columns)
		}
		return err != nil || s.compareKey(columns, 0, key) > 0
	})
	s := t.Shard(i)
	if err == nil {
		err = s.ready(columns)
	}
	if err != nil {
		return nil, err
	}
	var from int
	if p := s.parts[columns[0]]; key[0].Type.UsesInts() && !p.patched() {
		from = interpolate(s.rows, key[0].Int, p.source.intAt)
	} else {
		from = sort.Search(s.rows, func(row int) bool { return s.compareKey(columns, row, key) >= 0 })
	}
	row := from + gallop(s.rows-from, func(i int) bool { return s.compareKey(columns, from+i, key) >= 0 })
	if row < s.rows && s.compareKey(columns, row, key) == 0 && !s.deleted.has(row) {
		found = append(found, Position{s, row})
	}
	return found, nil
}

// stillAscending reports whether the keys of rows about to be added, given by
// key column, carry on the ascent of t's keys.
func (t *Table) stillAscending(keys []*Vector) (bool, error) {
	var few [4]Cell
	if n := t.NumShards(); n > 0 {
		s := t.Shard(n - 1)
		if err := s.ready(t.def.key); err != nil || s.compareKey(t.def.key, s.rows-1, rowOf(keys, 0, few[:0])) >= 0 {
			return false, err
		}
	}
	for i := 1; i < keys[0].Len(); i++ {
		if ints := keys[0].Ints; i < len(ints) && ints[i-1] < ints[i] {
			continue
		}
		order := 0
		for k := 0; order == 0 && k < len(keys); k++ {
			order = keys[k].Get(i - 1).Compare(keys[k].Get(i))
		}
		if order >= 0 {
			return false, nil
		}
	}
	return true, nil
}

// rowOf appends value i of each vector.
func rowOf(vectors []*Vector, i int, out []Cell) []Cell {
	for _, v := range vectors {
		out = append(out, v.Get(i))
	}
	return out
}

// prepareKeys gives t, before its keys change, an index with room for extra more.
func (t *Table) prepareKeys(extra int) error {
	if t.keys != nil {
		if err := t.keys.ready(t, extra); err != nil {
			return err
		}
		lost := (*t.keys.displaced.Load())[t.displaced:]
		if t.keys.hasRoom(extra + len(lost)) {
			return t.restoreKeys(lost)
		}
	}
	t.forgetKeys()
	return t.keys.ready(t, extra)
}

// forgetKeys gives t a key index that has yet to be built.
func (t *Table) forgetKeys() { t.keys, t.displaced = new(keyIndex), 0 }

// restoreKeys enters again the rows whose entries were displaced by writes that
// were then rolled back.
func (t *Table) restoreKeys(lost []uint64) error {
	t.displaced += len(lost)
	for _, entry := range lost {
		if _, err := t.indexRow(ordinalOf(entry)); err != nil {
			return err
		}
	}
	return nil
}

// indexRow enters a row under the key that it has now, unless it is gone.
func (t *Table) indexRow(ordinal int64) (repeated bool, err error) {
	s, row, ok := t.Locate(ordinal)
	if !ok {
		return false, nil
	}
	if err := s.ready(t.def.key); err != nil {
		return false, err
	}
	var few [4]Cell
	key := s.cells(t.def.key, row, few[:0])
	return t.keys.add(t, key, hashKey(key), ordinal)
}

// describeKey spells a key for a message, as in `id = 7`.
func (t *Table) describeKey(key []Cell) string {
	terms := make([]string, len(key))
	for i, column := range t.def.key {
		terms[i] = fmt.Sprintf("%s = %s", t.def.columns[column].Name, key[i])
	}
	return strings.Join(terms, ", ")
}

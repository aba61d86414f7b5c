package shard

import (
	"fmt"
	"math/bits"
	"slices"
)

// Upsert updates the given columns of the rows whose keys are in the table, and
// inserts the others. Of two rows with one key, the later wins.
func (tx *Txn) Upsert(t *Table, columns []int, values []Vector) error {
	t, err := tx.Current(t)
	if err != nil {
		return err
	}
	if err := t.checkUpsert(columns, values); err != nil {
		return err
	}
	var few [4]*Vector
	keys := few[:0]
	for _, column := range t.def.key {
		keys = append(keys, &values[slices.Index(columns, column)])
	}
	m := &tx.db.spare.matching
	if keys[0].Len() > maxTailRows {
		m = new(matching) // too large to keep
	}
	if err := m.match(t, keys); err != nil {
		return err
	}
	fresh := m.fresh
	for column := range t.def.columns {
		if len(fresh) > 0 && t.def.columns[column].NotNull && !slices.Contains(columns, column) {
			return inRow(fresh[0], t.nilValue(column))
		}
	}
	sp := tx.Savepoint()
	err = tx.updateMatches(t, m, columns, values)
	if err == nil && len(fresh) > 0 {
		if len(fresh) < values[0].Len() {
			values = pickAll(values, fresh)
		}
		err = tx.Insert(t, columns, values)
	}
	if err != nil {
		tx.RollbackTo(sp)
	}
	return err
}

func (t *Table) checkUpsert(columns []int, values []Vector) error {
	if t.def.key == nil {
		return fmt.Errorf("table %s has no key to match rows by", t.Name())
	}
	if err := t.checkValues(columns, values); err != nil {
		return err
	}
	for _, column := range t.def.key {
		if !slices.Contains(columns, column) {
			return fmt.Errorf("key column %q of %s is missing", t.def.columns[column].Name, t.Name())
		}
	}
	for i, column := range columns {
		if row := values[i].firstNil(); row >= 0 && t.def.columns[column].required() {
			return inRow(row, t.nilValue(column))
		}
	}
	return nil
}

// A matching sorts the places of some keys by whether a table has them. Only the
// last place of each key is kept.
type matching struct {
	ordinals []int64 // of the rows that match, ascending
	places   []int   // for each of those
	fresh    []int   // of the other keys, by first appearance
	seen     []int   // a hash table of places in fresh, plus one
}

func (m *matching) match(t *Table, keys []*Vector) (err error) {
	n := keys[0].Len()
	m.ordinals, m.places, m.fresh = room(&m.ordinals, n)[:0], room(&m.places, n)[:0], room(&m.fresh, n)[:0]
	m.seen = m.seen[:0]
	if t.keys != nil {
		if err := t.keys.ready(t, n); err != nil {
			return err
		}
	}
	var few [4]Cell
	var room [2]Position
	var hashes keyHasher
	for place := range n {
		key, found := rowOf(keys, place, few[:0]), room[:0]
		if t.keys == nil {
			found, err = t.searchAscending(key, found)
		} else {
			found, err = t.keys.find(t, key, hashes.at(keys, place, t.keys), found)
		}
		if err != nil {
			return err
		}
		for _, row := range found {
			m.ordinals, m.places = append(m.ordinals, row.Ordinal()), append(m.places, place)
		}
		if len(found) == 0 {
			m.addFresh(keys, key, place)
		}
	}
	m.sort()
	return nil
}

func (m *matching) addFresh(keys []*Vector, key []Cell, place int) {
	if len(m.seen) == 0 {
		m.seen = room(&m.seen, 1<<bits.Len(uint((keys[0].Len()-place)*3/2)))
		clear(m.seen)
	}
	var other [4]Cell
	for hash := hashKey(key); ; hash++ {
		seen := &m.seen[hash&uint64(len(m.seen)-1)]
		if *seen == 0 {
			m.fresh = append(m.fresh, place)
			*seen = len(m.fresh)
			return
		}
		if earlier := &m.fresh[*seen-1]; slices.CompareFunc(key, rowOf(keys, *earlier, other[:0]), Cell.Compare) == 0 {
			*earlier = place
			return
		}
	}
}

// sort puts the matches in the order of their rows, and keeps the last for each.
func (m *matching) sort() {
	if len(m.ordinals) < 2 {
		return
	}
	order := lastOfEach(m.ordinals, make([]int, len(m.ordinals)), make([]int, len(m.ordinals)))
	m.ordinals, m.places = appendPicked(nil, m.ordinals, order), appendPicked(nil, m.places, order)
}

// updateMatches writes the columns other than the key's.
func (tx *Txn) updateMatches(t *Table, m *matching, columns []int, values []Vector) error {
	if len(m.ordinals) == 0 || len(columns) == len(t.def.key) {
		return nil
	}
	spare := &tx.db.spare
	c := Change{Kind: UpdateRows, Table: t.Name(), Ordinals: m.ordinals}
	c.Columns, c.Values = room(&spare.columns, len(columns))[:0], room(&spare.values, len(columns))[:0]
	defer clear(spare.values[:len(columns)])
	for i, column := range columns {
		if !t.def.columns[column].Key {
			c.Columns, c.Values = append(c.Columns, column), append(c.Values, values[i])
		}
	}
	if values[0].Len() > 1 || len(m.places) > 1 {
		c.Values = pickAll(c.Values, m.places)
	}
	_, err := tx.apply(t, &c)
	return err
}

func pickAll(values []Vector, places []int) []Vector {
	out := make([]Vector, len(values))
	for i := range values {
		out[i] = values[i].pick(places)
	}
	return out
}

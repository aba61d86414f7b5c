package shard

import (
	"cmp"
	"fmt"
	"hash/maphash"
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
	var fewMatches [1]match
	var fewFresh [1]int
	matches, fresh, err := t.matchKeys(keys, fewMatches[:0], fewFresh[:0])
	if err != nil {
		return err
	}
	for column := range t.def.columns {
		if len(fresh) > 0 && t.def.columns[column].NotNull && !slices.Contains(columns, column) {
			return inRow(fresh[0], t.nilValue(column))
		}
	}
	sp := tx.Savepoint()
	err = tx.updateMatches(t, matches, columns, values)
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

// A match pairs a stored row with the place of its new values.
type match struct {
	ordinal int64
	place   int
}

// matchKeys sorts the places of the keys into those that match a row, by
// ordinal, and those that are new, by first appearance. Only the last place of
// each key is kept.
func (t *Table) matchKeys(keys []*Vector, matches []match, fresh []int) ([]match, []int, error) {
	var key, other [4]Cell
	var found [2]Position
	n := keys[0].Len()
	var seen map[uint64]int // places in fresh, by hash; a collision takes the next hash
	var seed maphash.Seed
	if n > 1 {
		seen, seed = map[uint64]int{}, maphash.MakeSeed()
	}
	for place := range n {
		key := rowOf(keys, place, key[:0])
		rows, err := t.findKey(key, found[:0])
		if err != nil {
			return nil, nil, err
		}
		for _, row := range rows {
			matches = append(matches, match{row.Ordinal(), place})
		}
		if len(rows) > 0 {
			continue
		}
		i := len(fresh)
		if n > 1 {
			for hash := hashKey(seed, key); ; hash++ {
				j, ok := seen[hash]
				if !ok {
					seen[hash] = i
					break
				}
				if slices.CompareFunc(key, rowOf(keys, fresh[j], other[:0]), Cell.Compare) == 0 {
					i = j
					break
				}
			}
		}
		if i == len(fresh) {
			fresh = append(fresh, place)
		}
		fresh[i] = place
	}
	if len(matches) < 2 {
		return matches, fresh, nil
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(a.ordinal, b.ordinal), b.place-a.place) })
	return slices.CompactFunc(matches, func(a, b match) bool { return a.ordinal == b.ordinal }), fresh, nil
}

// updateMatches writes the columns other than the key's.
func (tx *Txn) updateMatches(t *Table, matches []match, columns []int, values []Vector) error {
	if len(matches) == 0 || len(columns) == len(t.def.key) {
		return nil
	}
	spare := &tx.db.spare
	c := Change{Kind: UpdateRows, Table: t.Name(), Columns: room(&spare.columns, len(columns))[:0], Values: room(&spare.values, len(columns))[:0]}
	defer clear(spare.values[:len(columns)])
	if len(matches) <= MaxRows {
		c.Ordinals = room(&spare.ordinals, len(matches))[:0]
	}
	places := make([]int, 0, 1)
	for _, m := range matches {
		c.Ordinals, places = append(c.Ordinals, m.ordinal), append(places, m.place)
	}
	for i, column := range columns {
		if !t.def.columns[column].Key {
			c.Columns, c.Values = append(c.Columns, column), append(c.Values, values[i])
		}
	}
	if values[0].Len() > 1 || len(places) > 1 {
		c.Values = pickAll(c.Values, places)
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

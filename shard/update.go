package shard

import "slices"

// Update sets columns of strictly ascending rows of s, a shard of t, to the
// values. The rows are found again wherever later writes have moved them, and
// the result counts those that are not deleted. Keys and not-null columns are
// checked by Release or Commit.
func (tx *Txn) Update(t *Table, s *Shard, rows []uint16, columns []int, values []Vector) (int, error) {
	return tx.write(t, &Change{Kind: UpdateRows, Ordinals: tx.ordinalsOf(s, rows), Columns: columns, Values: values})
}

// Delete deletes strictly ascending rows of s, a shard of t, and returns how
// many of them were not yet deleted.
func (tx *Txn) Delete(t *Table, s *Shard, rows []uint16) (int, error) {
	return tx.write(t, &Change{Kind: DeleteRows, Ordinals: tx.ordinalsOf(s, rows)})
}

func (tx *Txn) ordinalsOf(s *Shard, rows []uint16) []int64 {
	if tx.ended {
		return nil // the room is another writer's
	}
	ordinals := room(&tx.db.spare.ordinals, len(rows))
	for i, row := range rows {
		ordinals[i] = s.Ordinal(int(row))
	}
	return ordinals
}

func (tx *Txn) update(t *Table, c *Change) (int, error) {
	if c.prepared != nil {
		return t.take(c.prepared)
	}
	ordinals, columns, values := c.Ordinals, c.Columns, c.Values
	rekeys := slices.ContainsFunc(columns, func(column int) bool { return t.def.columns[column].Key })
	if rekeys && tx.replaying {
		t.forgetKeys()
	} else if rekeys {
		if err := t.prepareKeys(len(ordinals)); err != nil {
			return 0, err
		}
	}
	count, err := t.updateRows(ordinals, columns, values, &tx.db.spare.rows, tx.replaying)
	if err != nil || tx.replaying {
		return count, err
	}
	for i, column := range columns {
		if t.def.columns[column].required() {
			for place := range values[i].Nils.All() {
				if place < len(ordinals) {
					tx.doubts = append(tx.doubts, doubt{t, ordinals[place]})
				}
			}
		}
	}
	for i := 0; rekeys && i < len(ordinals); i++ {
		repeated, err := t.indexRow(ordinals[i])
		if err != nil {
			return 0, err
		}
		if repeated {
			tx.doubts = append(tx.doubts, doubt{t, ordinals[i]})
		}
	}
	return count, nil
}

func (tx *Txn) delete(t *Table, c *Change) (count int, err error) {
	if t.keys != nil && tx.replaying {
		t.forgetKeys()
	} else if t.keys != nil {
		// Built after the deletion, the index would fail the versions before it.
		if err := t.keys.ready(t, 0); err != nil {
			return 0, err
		}
	}
	if c.prepared != nil {
		count, err = t.take(c.prepared)
	} else {
		count, err = t.deleteRows(c.Ordinals, &tx.db.spare.rows)
	}
	if t.live == 0 {
		t.keys, t.displaced = nil, 0
	}
	return count, err
}

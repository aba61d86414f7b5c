package shard

import "slices"

// Insert adds a row for each of the values of the given columns. The other
// columns are nil. As in every write, t may be an earlier version of the table.
func (tx *Txn) Insert(t *Table, columns []int, values []Vector) error {
	if len(values) > 0 && values[0].Len() == 0 {
		return nil
	}
	if len(values) == 0 || values[0].Len() < maxTailRows {
		_, err := tx.write(t, &Change{Kind: InsertRows, Columns: columns, Values: values})
		return err
	}
	t, err := tx.Current(t)
	if err != nil {
		return err
	}
	if err := t.checkValues(columns, values); err != nil {
		return err
	}
	shards := EncodeShards(values, t.def.shardRows)
	for _, s := range shards {
		given := s.parts
		s.parts = make([]*part, len(t.def.columns))
		for i, column := range columns {
			s.parts[column] = given[i]
		}
		for column, def := range t.def.columns {
			if s.parts[column] == nil {
				s.parts[column] = &part{source: NewSource(nilColumn(def.Type, s.rows))}
			}
		}
	}
	return tx.Append(t, shards)
}

// Append adds whole shards, which have all of the table's columns.
func (tx *Txn) Append(t *Table, shards []*Shard) error {
	var images []ShardImage
	for _, s := range shards {
		pieces, err := s.pieces(t.def.shardRows)
		if err != nil {
			return err
		}
		for _, piece := range pieces {
			image, err := piece.image()
			if err != nil {
				return err
			}
			images = append(images, ShardImage{Rows: image.Rows, Columns: image.Columns})
		}
	}
	if images == nil {
		return nil
	}
	_, err := tx.write(t, &Change{Kind: AppendShards, Shards: images})
	return err
}

// pieces returns the live rows of s in shards of at most the given size.
func (s *Shard) pieces(rows int) ([]*Shard, error) {
	if s.deleted == nil && s.rows > 0 && s.rows <= rows {
		return []*Shard{s}, nil
	}
	values := make([]Vector, len(s.parts))
	for i := range values {
		var err error
		if values[i], err = liveValues([]*Shard{s}, i, new(Scratch)); err != nil {
			return nil, err
		}
	}
	return EncodeShards(values, rows), nil
}

func (tx *Txn) insert(t *Table, columns []int, values []Vector) error {
	for column := range t.def.columns {
		if !t.def.columns[column].required() {
			continue
		}
		row := 0
		if i := slices.Index(columns, column); i >= 0 {
			row = values[i].firstNil()
		}
		if row >= 0 {
			return inRow(row, t.nilValue(column))
		}
	}
	var few [4]*Vector
	keys, first := few[:0], t.next
	for _, column := range t.def.key {
		keys = append(keys, &values[slices.Index(columns, column)])
	}
	if values[0].Len() == 0 {
		return nil
	}
	indexed, err := tx.expectKeys(t, keys, 0, values[0].Len())
	if err == nil {
		err = t.insertRows(columns, values)
	}
	if err == nil && indexed {
		err = t.addKeys(keys, first, 0)
	}
	return err
}

func (tx *Txn) appendShards(t *Table, images []ShardImage) error {
	shards, err := shardsOf(images)
	if err != nil {
		return err
	}
	if err := t.checkShards(shards); err != nil {
		return err
	}
	if err := t.seal(); err != nil {
		return err
	}
	total, done := liveIn(shards), 0
	if t.def.key == nil && !slices.ContainsFunc(t.def.columns, func(c ColumnDef) bool { return c.NotNull }) {
		t.addShards(shards)
		return nil
	}
	for _, s := range shards {
		if err := tx.appendChecked(t, s, done, total-done); err != nil {
			return err
		}
		done += s.rows
	}
	return nil
}

// appendChecked adds one shard, after done rows of its statement and with left rows to go.
func (tx *Txn) appendChecked(t *Table, s *Shard, done, left int) error {
	var keys []*Vector
	for column, def := range t.def.columns {
		needed := def.Key && (t.keys == nil || !tx.replaying)
		if !needed && (!def.required() || s.Bounds(column).Nils == 0) {
			continue
		}
		c, err := s.Column(column)
		if err != nil {
			return err
		}
		v := c.Decode(0, s.rows, new(Scratch))
		if row := v.firstNil(); row >= 0 {
			return inRow(done+row, t.nilValue(column))
		}
		if needed {
			keys = append(keys, &v)
		}
	}
	first := t.next
	indexed, err := tx.expectKeys(t, keys, done, left)
	if err != nil {
		return err
	}
	t.addShards([]*Shard{s})
	if indexed {
		return t.addKeys(keys, first, done)
	}
	return nil
}

// expectKeys readies t for count new rows, which start with the given keys and
// follow done rows of their statement. It reports whether the keys have to be
// entered in the key index.
func (tx *Txn) expectKeys(t *Table, keys []*Vector, done, count int) (bool, error) {
	if t.def.key == nil {
		return false, nil
	}
	if t.keys == nil {
		if ascending, err := t.stillAscending(keys); ascending || err != nil {
			return false, err
		}
	}
	if tx.replaying {
		t.forgetKeys()
		return false, nil
	}
	if count == 1 {
		// Refusing a row before it is added spares the next insert a copy of the
		// tail, and a table with ascending keys an index that is then thrown away.
		var few [4]Cell
		var room [1]Position
		key := rowOf(keys, 0, few[:0])
		if found, err := t.findKey(key, room[:0]); err != nil {
			return false, err
		} else if len(found) > 0 {
			return false, inRow(done, t.repeatedKey(key))
		}
	}
	return true, t.prepareKeys(count)
}

// addKeys enters the keys of new rows, of which the first has the given ordinal
// and comes after done rows of its statement.
func (t *Table) addKeys(keys []*Vector, first int64, done int) error {
	var few [4]Cell
	var hashes keyHasher
	for i := range keys[0].Len() {
		key := rowOf(keys, i, few[:0])
		repeated, err := t.keys.add(t, key, hashes.at(keys, i, t.keys), first+int64(i))
		if err != nil {
			return err
		}
		if repeated {
			return inRow(done+i, t.repeatedKey(key))
		}
	}
	return nil
}

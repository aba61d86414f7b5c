package shard

import (
	"errors"
	"fmt"
	"slices"
)

// CreateTable adds an empty table and returns it.
func (tx *Txn) CreateTable(name Name, columns []ColumnDef) (*Table, error) {
	if _, err := tx.apply(tx.snapshot.Table(name), &Change{Kind: CreateTable, Table: name, Defs: columns}); err != nil {
		return nil, err
	}
	return tx.snapshot.Table(name), nil
}

// DropTable removes a table.
func (tx *Txn) DropTable(t *Table) error {
	_, err := tx.write(t, &Change{Kind: DropTable})
	return err
}

// AddColumn adds a last column, which is nil in every row.
func (tx *Txn) AddColumn(t *Table, def ColumnDef) error {
	_, err := tx.write(t, &Change{Kind: AddColumn, Defs: []ColumnDef{def}})
	return err
}

// DropColumn removes a column that is not part of the key, and the indexes that use it.
func (tx *Txn) DropColumn(t *Table, column int) error {
	_, err := tx.write(t, &Change{Kind: DropColumn, Columns: []int{column}})
	return err
}

// RenameColumn gives a column another name.
func (tx *Txn) RenameColumn(t *Table, column int, name string) error {
	_, err := tx.write(t, &Change{Kind: RenameColumn, Columns: []int{column}, Defs: []ColumnDef{{Name: name}}})
	return err
}

// CreateIndex asks for an index that is never evicted, unless it is there already.
func (tx *Txn) CreateIndex(t *Table, columns []int) error {
	_, err := tx.write(t, &Change{Kind: CreateIndex, Columns: columns})
	return err
}

// define checks and returns the definition of a stored table.
func (db *DB) define(id uint64, name Name, columns []ColumnDef, indexes [][]int) (*definition, error) {
	if name.Schema == "" || name.Table == "" {
		return nil, errors.New("the name of a schema or table cannot be empty")
	}
	def, err := newDefinition(columns)
	if err != nil {
		return nil, err
	}
	for _, index := range indexes {
		if len(index) == 0 {
			return nil, errors.New("an index needs at least one column")
		}
		if err := checkColumns(columns, index); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(index, func(column int) bool { return columns[column].Type == Any }); i >= 0 {
			return nil, fmt.Errorf("column %q has type any, which cannot be indexed", columns[index[i]].Name)
		}
		def.declared = append(def.declared, def.newIndex(index))
	}
	def.id, def.name, def.shardRows, def.budget = id, name, db.shardRows, &db.budget
	return def, nil
}

// alter applies a schema change to t, a fresh copy.
func (db *DB) alter(t *Table, c *Change) error {
	old := t.def
	columns, indexes, drops := slices.Clone(old.columns), old.declaredColumns(), old.drops
	switch {
	case c.Kind == AddColumn && len(c.Defs) == 1:
		added := c.Defs[0]
		if added.Key {
			return fmt.Errorf("column %q cannot become part of the key of an existing table", added.Name)
		}
		if added.NotNull && t.live > 0 {
			return fmt.Errorf("column %q cannot be not-null: it would be nil in the rows that %s has", added.Name, t.Name())
		}
		columns = append(columns, added)
	case c.Kind == DropColumn && len(c.Columns) == 1:
		if dropped := columns[c.Columns[0]]; dropped.Key {
			return fmt.Errorf("column %q is part of the key of %s and cannot be dropped", dropped.Name, t.Name())
		}
		columns, indexes, drops = slices.Delete(columns, c.Columns[0], c.Columns[0]+1), withoutColumn(indexes, c.Columns[0]), drops+1
	case c.Kind == RenameColumn && len(c.Columns) == 1 && len(c.Defs) == 1:
		columns[c.Columns[0]].Name = c.Defs[0].Name
	case c.Kind == CreateIndex:
		if !slices.ContainsFunc(indexes, func(index []int) bool { return slices.Equal(index, c.Columns) }) {
			indexes = append(indexes, slices.Clone(c.Columns))
		}
	default:
		return fmt.Errorf("a change of kind %d is malformed", c.Kind)
	}
	def, err := db.define(old.id, old.name, columns, indexes)
	if err != nil {
		return err
	}
	if c.Kind == DropColumn {
		// Orders are known by the places of their columns, which now move.
		for column := range old.columns {
			t.dropOrders(column)
		}
	} else {
		def.inheritAutomatic(old)
	}
	def.drops, t.def = drops, def
	if len(columns) != len(old.columns) {
		t.reshapeShards(c)
	}
	return nil
}

// withoutColumn returns the indexes that do not use a dropped column, renumbered.
func withoutColumn(indexes [][]int, dropped int) [][]int {
	var kept [][]int
	for _, index := range indexes {
		if slices.Contains(index, dropped) {
			continue
		}
		index = slices.Clone(index)
		for i, column := range index {
			if column > dropped {
				index[i]--
			}
		}
		kept = append(kept, index)
	}
	return kept
}

// reshapeShards adds or drops a column in every shard.
func (t *Table) reshapeShards(c *Change) {
	shards := make([]*Shard, t.NumShards())
	for i, old := range t.Shards() {
		s := old.successor()
		switch s.parts = slices.Clone(s.parts); {
		case c.Kind == DropColumn:
			s.parts = slices.Delete(s.parts, c.Columns[0], c.Columns[0]+1)
		case old.isTail():
			source := newTail(&Vector{Type: c.Defs[0].Type}, s.rows)
			source.tail.append(nil, 0, s.rows)
			s.parts = append(s.parts, &part{source: source})
		default:
			s.parts = append(s.parts, &part{source: NewSource(nilColumn(c.Defs[0].Type, s.rows))})
		}
		shards[i] = s
	}
	t.shards = listOf(shards)
}

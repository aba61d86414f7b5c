package shard

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

var errEnded = errors.New("the transaction has ended")

// A Txn is the writer's turn. Each of its writes happens whole or not at all,
// and keeps none of the slices that it is given. One goroutine at a time may
// use it; the snapshots that it hands out may be shared.
type Txn struct {
	db        *DB
	ctx       context.Context
	snapshot  *Snapshot
	changes   []Change // kept only for a journal
	doubts    []doubt
	ended     bool
	replaying bool
}

// A doubt is a row that an update left with a repeated key or a forbidden nil,
// which the rest of the statement may still put right.
type doubt struct {
	table   *Table
	ordinal int64
}

// Snapshot returns the tables as the transaction has left them so far.
func (tx *Txn) Snapshot() *Snapshot { return tx.snapshot }

// Current returns the transaction's version of a stored table, of which t may
// be an earlier one.
func (tx *Txn) Current(t *Table) (*Table, error) {
	if t.Temporary() {
		return nil, ErrTemporary
	}
	if tx.ended {
		return nil, errEnded
	}
	current := tx.snapshot.current(t)
	switch {
	case current == nil:
		return nil, fmt.Errorf("table %s was dropped while it was in use", t.Name())
	case current.def.drops != t.def.drops:
		return nil, fmt.Errorf("a column of %s was dropped while the table was in use", t.Name())
	}
	return current, nil
}

// A Savepoint marks the start of a statement or of a nested transaction.
type Savepoint struct {
	snapshot        *Snapshot
	changes, doubts int
}

// Savepoint marks the present state.
func (tx *Txn) Savepoint() Savepoint { return Savepoint{tx.snapshot, len(tx.changes), len(tx.doubts)} }

// RollbackTo undoes the writes since the savepoint.
func (tx *Txn) RollbackTo(sp Savepoint) {
	tx.snapshot = sp.snapshot
	tx.changes = slices.Delete(tx.changes, sp.changes, len(tx.changes))
	tx.doubts = tx.doubts[:sp.doubts]
}

// Release ends the statement that began at the savepoint. If its updates have
// left a repeated key or a forbidden nil, it is undone and an error says so.
func (tx *Txn) Release(sp Savepoint) error {
	for _, d := range tx.doubts[sp.doubts:] {
		if t := tx.snapshot.current(d.table); t != nil {
			if err := t.checkRow(d.ordinal); err != nil {
				tx.RollbackTo(sp)
				return err
			}
		}
	}
	tx.doubts = tx.doubts[:sp.doubts]
	return nil
}

// checkRow makes sure that a row, unless it is gone, keeps the table's rules.
func (t *Table) checkRow(ordinal int64) error {
	s, row, ok := t.Locate(ordinal)
	if !ok {
		return nil
	}
	for column := range t.def.columns {
		if t.def.columns[column].required() {
			if c, err := s.Get(column, row); err != nil {
				return err
			} else if c.IsNil() {
				return t.nilValue(column)
			}
		}
	}
	if t.keys == nil {
		return nil
	}
	key := s.cells(t.def.key, row, nil)
	found, err := t.findKey(key, nil)
	if len(found) > 1 {
		return t.repeatedKey(key)
	}
	return err
}

// Commit ends the transaction and returns once readers see its writes. If it
// fails they never will, though a journal may say that it cannot tell whether
// they were saved.
func (tx *Txn) Commit() error {
	if tx.ended {
		return errEnded
	}
	db := tx.db
	err := tx.Release(Savepoint{snapshot: db.head})
	if err == nil && tx.snapshot != db.head {
		err = tx.advanceHead()
	}
	// Even without writes of its own, it may have read some that are not yet durable.
	head, durable := db.head, db.durable
	tx.Rollback()
	if err == nil && durable != nil && db.Snapshot().version < head.version {
		if err = durable(); err == nil {
			db.publish(head)
		}
	}
	return err
}

func (tx *Txn) advanceHead() error {
	db := tx.db
	if db.Closed() {
		return ErrClosed
	}
	var durable func() error
	if db.journal != nil {
		var err error
		if durable, err = db.journal.Append(tx.ctx, &Commit{tx.snapshot.version, tx.changes, tx.snapshot}); err != nil {
			return err
		}
	}
	db.head, db.durable = tx.snapshot, durable
	if durable == nil {
		db.publish(db.head)
	}
	return nil
}

// Rollback ends the transaction without its writes. After Commit it does nothing.
func (tx *Txn) Rollback() {
	if !tx.ended {
		tx.ended = true
		tx.db.turn.Leave()
	}
}

// write applies a change to the table of which t is a version.
func (tx *Txn) write(t *Table, c *Change) (int, error) {
	t, err := tx.Current(t)
	if err != nil {
		return 0, err
	}
	c.Table = t.Name()
	return tx.apply(t, c)
}

// apply is the one way in which tables change. old is the table that has the
// change's name, or nil. It returns how many rows it found to update or delete.
func (tx *Txn) apply(old *Table, c *Change) (rows int, err error) {
	if tx.ended {
		return 0, errEnded
	}
	version, t := tx.db.clock+1, &Table{place: tx.snapshot.tables.len()}
	switch {
	case old == nil && c.Kind != CreateTable:
		return 0, fmt.Errorf("there is no table %s", c.Table)
	case old != nil && c.Kind == CreateTable:
		return 0, fmt.Errorf("table %s already exists", c.Table)
	case old != nil:
		*t = *old
		if err := t.checkChange(c); err != nil {
			return 0, err
		}
	}
	doubts := len(tx.doubts)
	switch c.Kind {
	case CreateTable:
		t.def, err = tx.db.define(version, c.Table, c.Defs, nil)
	case DropTable:
	case InsertRows:
		err = tx.insert(t, c.Columns, c.Values)
	case AppendShards:
		err = tx.appendShards(t, c.Shards)
	case UpdateRows:
		rows, err = tx.update(t, c)
	case DeleteRows:
		rows, err = tx.delete(t, c)
	default:
		err = tx.db.alter(t, c)
	}
	if err != nil || rows == 0 && (c.Kind == UpdateRows || c.Kind == DeleteRows) {
		tx.doubts = tx.doubts[:doubts]
		return 0, err
	}
	tx.db.clock, t.version = version, version
	if c.Kind == DropTable {
		tx.snapshot = snapshotOf(version, slices.DeleteFunc(tx.snapshot.Tables(), func(u *Table) bool { return u == old }))
	} else {
		tx.snapshot = tx.snapshot.with(t)
	}
	if tx.db.journal != nil {
		tx.changes = append(tx.changes, c.copyFor(t))
	}
	return rows, nil
}

// copyFor returns the change that led to t, in memory of its own.
func (c *Change) copyFor(t *Table) Change {
	values := make([]Vector, len(c.Values))
	for i := range values {
		values[i] = c.Values[i].Clone()
	}
	return Change{
		Kind: c.Kind, Table: t.Name(), Version: t.version, Defs: slices.Clone(c.Defs), Columns: slices.Clone(c.Columns),
		Ordinals: slices.Clone(c.Ordinals), Values: values, Shards: slices.Clone(c.Shards),
	}
}

// checkChange makes sure that a change has the shape that its kind and t call for.
func (t *Table) checkChange(c *Change) error {
	for i := 1; i < len(c.Ordinals); i++ {
		if c.Ordinals[i-1] >= c.Ordinals[i] {
			return errors.New("the rows of a change do not ascend")
		}
	}
	if c.Kind != InsertRows && c.Kind != UpdateRows || c.prepared != nil {
		return checkColumns(t.def.columns, c.Columns)
	}
	if c.Kind == UpdateRows && len(c.Values) > 0 && c.Values[0].Len() != len(c.Ordinals) {
		return errors.New("an update has not as many values as rows")
	}
	return t.checkValues(c.Columns, c.Values)
}

func checkColumns(defs []ColumnDef, columns []int) error {
	var few [1]uint64
	seen := Bitmap(few[:])
	for _, column := range columns {
		if column < 0 || column >= len(defs) {
			return fmt.Errorf("there is no column number %d", column+1)
		}
		if seen.Has(column) {
			return fmt.Errorf("column %q is named twice", defs[column].Name)
		}
		for column/64 >= len(seen) {
			seen = append(seen, 0)
		}
		seen[column/64] |= 1 << (column % 64)
	}
	return nil
}

func (t *Table) checkValues(columns []int, values []Vector) error {
	if len(columns) == 0 || len(values) != len(columns) {
		return errors.New("a write needs at least one column, and values for each")
	}
	if err := checkColumns(t.def.columns, columns); err != nil {
		return err
	}
	for i, column := range columns {
		if def := &t.def.columns[column]; values[i].Type != def.Type || values[i].Len() != values[0].Len() {
			return fmt.Errorf("column %q needs %d values of type %s", def.Name, values[0].Len(), def.Type)
		}
	}
	return nil
}

// NextVersion returns the version that the transaction's next write will have.
func (tx *Txn) NextVersion() uint64 { return tx.db.clock + 1 }

package shard

import (
	"context"
	"testing"
)

// A fixture is a database with the one table tableName, of integer columns.
type fixture struct {
	testing.TB
	db  *DB
	sel Selection
}

// newFixture makes a table (id key, a, b) of the given rows.
func newFixture(tb testing.TB, options Options, rows int, row func(i int) [3]int64) *fixture {
	tb.Helper()
	f := &fixture{TB: tb, db: NewDB(options)}
	values := []Vector{{Type: Int}, {Type: Int}, {Type: Int}}
	for i := range rows {
		for column, v := range row(i) {
			values[column].Ints = append(values[column].Ints, v)
		}
	}
	f.write(func(tx *Txn, _ *Table) error {
		t, err := tx.CreateTable(tableName, []ColumnDef{{Name: "id", Type: Int, Key: true}, {Name: "a", Type: Int}, {Name: "b", Type: Int}})
		if err != nil {
			return err
		}
		return tx.Insert(t, allColumns, values)
	})
	return f
}

var allColumns = []int{0, 1, 2}

// mixed spreads i over 63 bits, one to one.
func mixed(i int) int64 { return int64(uint64(i) * 0x9e3779b97f4a7c15 &^ (1 << 63)) }

func countingKeys(i int) [3]int64 {
	return [3]int64{int64(i), mixed(i) >> 40 % 50_000, mixed(i) >> 30 % 10}
}
func randomKeys(i int) [3]int64 {
	return [3]int64{mixed(i), mixed(i) >> 40 % 50_000, mixed(i) >> 30 % 10}
}

func (f *fixture) must(err error) {
	if err != nil {
		f.Helper()
		f.Fatal(err)
	}
}

func (f *fixture) table() *Table { return f.db.Snapshot().Table(tableName) }

// try runs one transaction.
func (f *fixture) try(body func(tx *Txn, t *Table) error) error {
	return f.db.Transact(context.Background(), func(tx *Txn) error { return body(tx, tx.Snapshot().Table(tableName)) })
}

func (f *fixture) write(body func(tx *Txn, t *Table) error) { f.must(f.try(body)) }

func insertRow(tx *Txn, t *Table, row [3]int64) error {
	return tx.Insert(t, allColumns, []Vector{{Type: Int, Ints: row[:1]}, {Type: Int, Ints: row[1:2]}, {Type: Int, Ints: row[2:]}})
}

// find returns the row with the given key, which must exist.
func (f *fixture) find(t *Table, id int64) Candidate {
	c := Equal(0, IntCell(id))
	f.must(t.Select(context.Background(), &c, &f.sel))
	if len(f.sel.Candidates) != 1 || len(f.sel.Candidates[0].Rows) != 1 {
		f.Fatalf("key %d finds %v", id, f.sel.Candidates)
	}
	return f.sel.Candidates[0]
}

func (f *fixture) get(t *Table, id int64, column int) int64 {
	at := f.find(t, id)
	c, err := at.Shard.Get(column, int(at.Rows[0]))
	f.must(err)
	return c.Int
}

func (f *fixture) set(tx *Txn, t *Table, id int64, column int, value int64) error {
	at := f.find(t, id)
	_, err := tx.Update(t, at.Shard, at.Rows, []int{column}, []Vector{{Type: Int, Ints: []int64{value}}})
	return err
}

func (f *fixture) remove(tx *Txn, t *Table, id int64) error {
	at := f.find(t, id)
	_, err := tx.Delete(t, at.Shard, at.Rows)
	return err
}

// scan counts the rows that meet c as a scan would, and returns how many it read.
func (f *fixture) scan(t *Table, c Condition) (hits, read int) {
	f.must(t.Select(context.Background(), &c, &f.sel))
	for _, candidate := range f.sel.Candidates {
		rows := candidate.Rows
		if rows == nil {
			rows = candidate.Shard.liveRows()
		}
		var cells [3]Cell
		for _, row := range rows {
			if read++; meets(&c, candidate.Shard.cells(allColumns, int(row), cells[:0])) {
				hits++
			}
		}
	}
	t.Observe(&c, &f.sel, hits)
	return hits, read
}

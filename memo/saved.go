package memo

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/memlisp/memlisp/shard"
)

// Schema holds the entries and their results. Scripts never see it.
const Schema = "%memo"

var catalogName = shard.Name{Schema: Schema, Table: "entries"}

// The columns of the catalog's table.
const (
	idColumn = iota
	textColumn
	definitionColumn // JSON, without the text
	stampColumn      // JSON, or empty if no result is saved
)

var catalogColumns = []shard.ColumnDef{
	{Name: "id", Type: shard.Int}, {Name: "text", Type: shard.String},
	{Name: "definition", Type: shard.String}, {Name: "stamp", Type: shard.String},
}

func resultName(id uint64) shard.Name {
	return shard.Name{Schema: Schema, Table: strconv.FormatUint(id, 10)}
}

type savedRow struct {
	shard *shard.Shard
	row   int
}

func eachRow(table *shard.Table, f func(id uint64, row savedRow) error) error {
	for _, s := range table.Shards() {
		ids, err := s.Column(idColumn)
		if err != nil {
			return err
		}
		deleted := s.Deleted()
		for row := range s.Len() {
			if deleted.Has(row) {
				continue
			}
			if err := f(uint64(ids.Get(row).Int), savedRow{s, row}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r savedRow) entry(id uint64, snapshot *shard.Snapshot) (*Entry, error) {
	var cells [stampColumn + 1]shard.Cell
	for column := range cells {
		var err error
		if cells[column], err = r.shard.Get(column, r.row); err != nil {
			return nil, err
		}
	}
	e := &Entry{ID: id}
	if err := json.Unmarshal([]byte(cells[definitionColumn].Str), &e.Definition); err != nil {
		return nil, fmt.Errorf("stored query %d: %w", id, err)
	}
	e.Form.Text = cells[textColumn].Str
	e.touch()
	table := snapshot.Table(resultName(id))
	if table == nil {
		return e, nil
	}
	result := new(Result)
	err := json.Unmarshal([]byte(cells[stampColumn].Str), &result.Stamp)
	if err == nil {
		result.Table, err = shard.NewTable(table.Columns(), shardsOf(table))
	}
	if err != nil {
		return nil, fmt.Errorf("stored result %d: %w", id, err)
	}
	e.latest.Store(result)
	e.saved.Store(result)
	return e, nil
}

func shardsOf(table *shard.Table) []*shard.Shard {
	shards := make([]*shard.Shard, table.NumShards())
	for i, s := range table.Shards() {
		shards[i] = s
	}
	return shards
}

func texts(text string) shard.Vector {
	return shard.Vector{Type: shard.String, Strings: []string{text}}
}

// insertRow returns the new entry's ID. That is the version of a write, so it is never used again.
func insertRow(tx *shard.Txn, d *Definition) (uint64, error) {
	withoutText := *d
	withoutText.Form.Text = ""
	definition, err := json.Marshal(&withoutText)
	if err != nil {
		return 0, err
	}
	table := tx.Snapshot().Table(catalogName)
	if table == nil {
		if table, err = tx.CreateTable(catalogName, catalogColumns); err != nil {
			return 0, err
		}
	}
	id := tx.NextVersion()
	return id, tx.Insert(table, []int{idColumn, textColumn, definitionColumn, stampColumn}, []shard.Vector{
		{Type: shard.Int, Ints: []int64{int64(id)}}, texts(d.Form.Text), texts(string(definition)), texts(""),
	})
}

// changeRow drops the saved result of an entry, and calls f on its row unless that is gone.
func changeRow(tx *shard.Txn, id uint64, f func(table *shard.Table, s *shard.Shard, rows []uint16) (int, error)) error {
	if result := tx.Snapshot().Table(resultName(id)); result != nil {
		if err := tx.DropTable(result); err != nil {
			return err
		}
	}
	table := tx.Snapshot().Table(catalogName)
	if table == nil {
		return nil
	}
	return eachRow(table, func(other uint64, r savedRow) (err error) {
		if other == id {
			_, err = f(table, r.shard, []uint16{uint16(r.row)})
		}
		return err
	})
}

func saveResult(tx *shard.Txn, id uint64, r *Result) error {
	stamp, err := json.Marshal(&r.Stamp)
	if err != nil {
		return err
	}
	return changeRow(tx, id, func(catalog *shard.Table, s *shard.Shard, rows []uint16) (int, error) {
		table, err := tx.CreateTable(resultName(id), slices.Clone(r.Table.Columns()))
		if err == nil {
			err = tx.Append(table, shardsOf(r.Table))
		}
		if err != nil {
			return 0, err
		}
		return tx.Update(catalog, s, rows, []int{stampColumn}, []shard.Vector{texts(string(stamp))})
	})
}

package exchange

import (
	"slices"
	"strings"

	"github.com/memlisp/memlisp/shard"
)

// A Field is the name and type of a column.
type Field struct {
	Name string
	Type shard.Type
}

// A Table is what was read: for each shard, one column for each field.
type Table struct {
	Fields []Field
	// Place rewords an error about one of the rows, to say where that is in the
	// files. They must still be open.
	Place func(*shard.RowError) error

	shards [][]*shard.Column
}

// NewTable returns the table whose field i has the given column in each shard.
func NewTable(fields []Field, columns func(i int) []*shard.Column) *Table {
	t := &Table{Fields: fields}
	for i := range fields {
		for s, column := range columns(i) {
			if i == 0 {
				t.shards = append(t.shards, make([]*shard.Column, len(fields)))
			}
			t.shards[s][i] = column
		}
	}
	return t
}

// Defs returns the columns of a table that can hold what was read.
func (t *Table) Defs() []shard.ColumnDef {
	defs := make([]shard.ColumnDef, len(t.Fields))
	for i, f := range t.Fields {
		defs[i] = shard.ColumnDef{Name: f.Name, Type: f.Type}
	}
	return defs
}

// ShardsFor returns the rows as shards of a table with the given columns, which
// include those that were read. The others are nil.
func (t *Table) ShardsFor(defs []shard.ColumnDef) []*shard.Shard {
	places := make(map[string]int, len(t.Fields))
	for i, f := range t.Fields {
		places[f.Name] = i
	}
	shards := make([]*shard.Shard, len(t.shards))
	for s, read := range t.shards {
		columns := make([]*shard.Column, len(defs))
		for i, def := range defs {
			if place, found := places[def.Name]; found {
				columns[i] = read[place]
			} else {
				columns[i] = nils(def.Type, read[0].Len())
			}
		}
		shards[s] = shard.NewShard(columns)
	}
	return shards
}

func nils(t shard.Type, rows int) *shard.Column {
	v := shard.Vector{Type: t}
	v.Grow(rows)
	for range rows {
		v.AppendNil()
	}
	return shard.Encode(v)
}

// FieldsOf returns the columns of a table, or nil if there is no table.
func FieldsOf(t *shard.Table) (fields []Field) {
	if t == nil {
		return nil
	}
	for _, def := range t.Columns() {
		fields = append(fields, Field{def.Name, def.Type})
	}
	return fields
}

// FindField returns the place of the field with exactly that name, or else of
// the first with that name in another letter case, or -1.
func FindField(fields []Field, name string) int {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// Names returns the names of the fields.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

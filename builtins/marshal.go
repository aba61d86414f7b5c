package builtins

import (
	"fmt"
	"slices"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/codec"
	"github.com/memlisp/memlisp/shard"
)

// Marshal encodes v for another interpreter, with the tables, queries and records in it.
func Marshal(t *lisp.Thread, v lisp.Value) []byte { return codec.EncodeWith(t, v, new(freight)) }

// Unmarshal undoes Marshal.
func Unmarshal(t *lisp.Thread, data []byte) lisp.Value {
	return codec.DecodeWith(t, string(data), new(freight))
}

// freight is the codec.Extension for records and tables.
//
//	label                  parts
//	"type[field field]"    the fields of a record
//	((name . type) …)      the bytes of each column of each shard of a table
type freight struct {
	recordTypes map[string]*lisp.RecordType // by label; nil for one that two types have
}

func (f *freight) Split(t *lisp.Thread, v lisp.Value) (label lisp.Value, parts []lisp.Value) {
	switch {
	case IsTable(v) || IsQuery(v):
		return splitTable(t, SessionOf(t).Source(t, v))
	case !v.IsRecord():
		panic(lisp.Expected("data, a record or a table", v))
	}
	name := recordLabel(v.RecordType())
	if f.recordType(t, name) != v.RecordType() {
		failRecordType(name)
	}
	return lisp.String(name), v.RecordFields()
}

func (f *freight) Join(t *lisp.Thread, label lisp.Value, parts []lisp.Value) lisp.Value {
	if !label.IsString() {
		return TableValue(t, joinTable(label, parts))
	}
	record := lisp.NewRecord(f.recordType(t, label.Str()))
	requireIntact(len(parts) == len(record.RecordFields()))
	copy(record.RecordFields(), parts)
	return record
}

func requireIntact(ok bool) {
	if !ok {
		lisp.Check(datum.ErrDamaged)
	}
}

func recordLabel(rt *lisp.RecordType) string { return fmt.Sprintf("%s%v", rt.Name, rt.Fields) }

func failRecordType(label string) {
	lisp.Fail("the record type %s must be defined once, at the top level", label)
}

// recordType finds a type among the values of the global variables.
func (f *freight) recordType(t *lisp.Thread, label string) *lisp.RecordType {
	if f.recordTypes == nil {
		f.recordTypes = map[string]*lisp.RecordType{}
		for _, name := range t.Interp().Names() {
			var v lisp.Value
			_ = t.Try(func() { v = t.Lookup(name) }) // a macro has no value
			if rt, ok := v.Object().(*lisp.RecordType); ok {
				key := recordLabel(rt)
				if other, seen := f.recordTypes[key]; seen && other != rt {
					rt = nil
				}
				f.recordTypes[key] = rt
			}
		}
	}
	if f.recordTypes[label] == nil {
		failRecordType(label)
	}
	return f.recordTypes[label]
}

func splitTable(t *lisp.Thread, table *shard.Table) (label lisp.Value, parts []lisp.Value) {
	var columns []lisp.Value
	for _, def := range table.Columns() {
		columns = append(columns, t.Cons(lisp.String(def.Name), lisp.String(def.Type.String())))
	}
	var scratch shard.Scratch
	for s, rows := range table.Batches(shard.MaxRows) {
		for column := range columns {
			t.Step(len(rows))
			values, err := s.Gather(column, rows, &scratch)
			lisp.Check(err)
			parts = append(parts, lisp.Bytevector(slices.Concat(shard.Encode(values).Sections()...)))
		}
	}
	return lisp.List(columns...), parts
}

func joinTable(label lisp.Value, parts []lisp.Value) *shard.Table {
	var defs []shard.ColumnDef
	for _, column := range label.AsList() {
		requireIntact(column.IsPair())
		name := column.Car().AsString()
		defs = append(defs, shard.ColumnDef{Name: name, Type: ColumnType(name, column.Cdr())})
	}
	requireIntact(len(defs) > 0 && len(parts)%len(defs) == 0)
	var shards []*shard.Shard
	for encoded := range slices.Chunk(parts, len(defs)) {
		columns := make([]*shard.Column, len(defs))
		for i, part := range encoded {
			var err error
			columns[i], err = shard.UnmarshalColumn(part.As(lisp.KindBytevector).Bytevector())
			lisp.Check(err)
			requireIntact(columns[i].Len() > 0 && columns[i].Len() == columns[0].Len())
		}
		shards = append(shards, shard.NewShard(columns))
	}
	table, err := shard.NewTable(defs, shards)
	lisp.Check(err)
	return table
}

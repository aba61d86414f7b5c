package bind

import (
	"reflect"
	"unsafe"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// Structs meet tables a column at a time. Where a field plainly suits its column
// it is copied through its offset; any other pairing, and any value that does not
// fit, goes by way of a Scheme value, under the rules of Encode, As and package cell.

// columnType returns the type of column that suits a Go type.
func columnType(typ reflect.Type) shard.Type {
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	switch zero := reflect.Zero(typ); {
	case typ == timeType:
		return shard.Timestamp
	case typ == durationType:
		return shard.Duration
	case zero.CanInt() || zero.CanUint():
		return shard.Int
	case zero.CanFloat():
		return shard.Float
	case typ.Kind() == reflect.String:
		return shard.String
	case typ.Kind() == reflect.Bool:
		return shard.Bool
	}
	return shard.Any
}

// in returns the field of the struct at record.
func (f *Field) in(record unsafe.Pointer) reflect.Value {
	return reflect.NewAt(f.Type, unsafe.Add(record, f.Offset)).Elem()
}

// read appends the field of each record to out.
func (f *Field) read(t *lisp.Thread, records []unsafe.Pointer, out *shard.Vector, column *shard.ColumnDef) {
	if c := f.copier; c != nil && c.suits(out.Type) {
		records = records[c.read(f, records, out):]
	}
	for _, record := range records {
		row := out.Len()
		cell.AppendRow(t, out, encoder{t: t}.encode(f.in(record), place{field: f.Name, row: row + 1}), column, row)
	}
}

// write stores values in the field of each record. done rows came before them.
func (f *Field) write(t *lisp.Thread, records []unsafe.Pointer, values *shard.Vector, done int) {
	i := 0
	if c := f.copier; c != nil && c.suits(values.Type) {
		i = c.write(f, records, values)
	}
	for ; i < len(records); i++ {
		new(decoder).decode(cell.At(t, values, i), f.in(records[i]), place{field: f.Name, row: done + i + 1})
	}
}

// recordType returns the struct type that typ is or points to, or nil.
func recordType(typ reflect.Type) reflect.Type {
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	if !isRecord(typ) {
		return nil
	}
	return typ
}

// addresses appends where the structs are that rows holds or points to.
func addresses[T any](out []unsafe.Pointer, rows []T) []unsafe.Pointer {
	indirect := reflect.TypeFor[T]().Kind() == reflect.Pointer
	for i := range rows {
		record := unsafe.Pointer(&rows[i])
		if indirect {
			record = *(*unsafe.Pointer)(record)
		}
		out = append(out, record)
	}
	return out
}

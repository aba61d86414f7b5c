package bind

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// Structs meet tables a column at a time. Where a field's memory is just what
// the column holds it is copied through its offset; any other pairing goes by
// way of a Scheme value, under the rules of Encode, As and package cell.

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

// sameLayout reports whether f holds exactly what a vector of the type does.
func (f *Field) sameLayout(typ shard.Type) bool {
	switch f.Type.Kind() {
	case reflect.Int, reflect.Int64:
		return typ == shard.Int && f.Type.Size() == 8 && f.Type != durationType
	case reflect.Float64:
		return typ == shard.Float
	case reflect.String:
		return typ == shard.String
	default:
		return false
	}
}

// in returns the field of the struct at record.
func (f *Field) in(record unsafe.Pointer) reflect.Value {
	return reflect.NewAt(f.Type, unsafe.Add(record, f.Offset)).Elem()
}

func appendField[E any](out []E, records []unsafe.Pointer, offset uintptr) []E {
	for _, record := range records {
		out = append(out, *(*E)(unsafe.Add(record, offset)))
	}
	return out
}

func setField[E any](records []unsafe.Pointer, offset uintptr, values []E) {
	for i, record := range records {
		*(*E)(unsafe.Add(record, offset)) = values[i]
	}
}

// read appends the field of each record to out.
func (f *Field) read(t *lisp.Thread, records []unsafe.Pointer, out *shard.Vector, column *shard.ColumnDef) {
	switch {
	case !f.sameLayout(out.Type):
		for _, record := range records {
			row := out.Len()
			cell.AppendRow(t, out, f.encode(t, record, row), column, row)
		}
	case out.Type == shard.Int:
		out.Ints = appendField(out.Ints, records, f.Offset)
	case out.Type == shard.Float:
		out.Floats = appendField(out.Floats, records, f.Offset)
	default:
		out.Strings = appendField(out.Strings, records, f.Offset)
	}
}

func (f *Field) encode(t *lisp.Thread, record unsafe.Pointer, row int) lisp.Value {
	at := place{field: f.Name, row: row + 1}
	if f.Type == timeType { // reflection would put each one on the heap
		return encodeTime(*(*time.Time)(unsafe.Add(record, f.Offset)), at)
	}
	return encoder{t: t}.encode(f.in(record), at)
}

// write stores values in the field of each record. done rows came before them.
func (f *Field) write(t *lisp.Thread, records []unsafe.Pointer, values *shard.Vector, done int) {
	switch {
	case values.Nils == nil && values.Type == shard.Timestamp && f.Type == timeType:
		for i, record := range records {
			*(*time.Time)(unsafe.Add(record, f.Offset)) = calendar.Timestamp(values.Ints[i]).Time()
		}
	case values.Nils != nil || !f.sameLayout(values.Type):
		for i, record := range records {
			new(decoder).decode(cell.At(t, values, i), f.in(record), place{field: f.Name, row: done + i + 1})
		}
	case values.Type == shard.Int:
		setField(records, f.Offset, values.Ints)
	case values.Type == shard.Float:
		setField(records, f.Offset, values.Floats)
	default:
		setField(records, f.Offset, values.Strings)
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

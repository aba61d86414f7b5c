package bind

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// BatchRows is how many rows are converted at a time, to stay in the cache.
const BatchRows = 512

// RowFields returns the fields of T, a struct or a pointer to one.
func RowFields[T any]() []Field {
	typ := recordType(reflect.TypeFor[T]())
	if typ == nil {
		lisp.Fail("rows must be structs or pointers to structs, not %v", reflect.TypeFor[T]())
	}
	return fieldsOf(typ)
}

// ColumnDefs returns the columns of a new table for the fields.
func ColumnDefs(fields []Field) []shard.ColumnDef {
	defs := make([]shard.ColumnDef, len(fields))
	for i, f := range fields {
		defs[i] = shard.ColumnDef{Name: f.Name, Type: columnType(f.Type), Key: f.Key}
	}
	return defs
}

// A Mapping pairs the fields of a struct with the places of a table's columns.
type Mapping struct {
	Table   *shard.Table
	Fields  []Field
	Columns []int
}

// Vectors returns the values of rows, a vector for each field. It reuses the
// memory of room.
func Vectors[T any](t *lisp.Thread, m *Mapping, rows []T, room []shard.Vector) []shard.Vector {
	defs, values := m.Table.Columns(), slices.Grow(room[:0], len(m.Fields))[:len(m.Fields)]
	for i, column := range m.Columns {
		values[i].Reset()
		values[i].Type = defs[column].Type
		values[i].Grow(len(rows))
	}
	records := make([]unsafe.Pointer, 0, 4)
	for done := 0; done < len(rows); done += len(records) {
		records = addresses(records[:0], rows[done:min(done+BatchRows, len(rows))])
		if i := slices.Index(records, nil); i >= 0 {
			lisp.Fail("row %d is a nil pointer", done+i+1)
		}
		t.Step(len(records))
		for i, column := range m.Columns {
			m.Fields[i].read(t, records, &values[i], &defs[column])
		}
	}
	return values
}

// A Reader makes values of type T from the rows of a table.
type Reader[T any] struct {
	Mapping // with no fields unless T is a struct or points to one

	scratch shard.Scratch
	records []unsafe.Pointer
	batch   []T
	done    int
}

// IsRow reports whether T is a struct or a pointer to one.
func IsRow[T any]() bool { return recordType(reflect.TypeFor[T]()) != nil }

// Read converts the next rows. It reuses the slice that it returns.
func (r *Reader[T]) Read(t *lisp.Thread, s *shard.Shard, rows []uint16) []T {
	t.Step(len(rows))
	r.batch = append(r.batch[:0], make([]T, len(rows))...)
	if r.Fields == nil {
		r.readValues(t, s, rows)
	} else {
		r.readStructs(t, s, rows)
	}
	r.done += len(rows)
	return r.batch
}

func (r *Reader[T]) gather(s *shard.Shard, column int, rows []uint16) shard.Vector {
	values, err := s.Gather(column, rows, &r.scratch)
	lisp.Check(err)
	return values
}

func (r *Reader[T]) readStructs(t *lisp.Thread, s *shard.Shard, rows []uint16) {
	if typ := reflect.TypeFor[T](); typ.Kind() == reflect.Pointer {
		for i := range r.batch {
			reflect.ValueOf(&r.batch[i]).Elem().Set(reflect.New(typ.Elem()))
		}
	}
	r.records = addresses(r.records[:0], r.batch)
	for i, column := range r.Columns {
		values := r.gather(s, column, rows)
		r.Fields[i].write(t, r.records, &values, r.done)
	}
}

// readValues fills a map by name, a slice or array by position, and anything
// else from the only column.
func (r *Reader[T]) readValues(t *lisp.Thread, s *shard.Shard, rows []uint16) {
	defs, typ := r.Table.Columns(), reflect.TypeFor[T]()
	cells := make([]lisp.Value, len(rows)*len(defs))
	for column := range defs {
		values := r.gather(s, column, rows)
		for i := range rows {
			cells[i*len(defs)+column] = cell.At(t, &values, i)
		}
	}
	for i := range r.batch {
		row := cells[i*len(defs):][:len(defs)]
		v := row[0]
		switch kind := typ.Kind(); {
		case kind == reflect.Map || kind == reflect.Interface:
			items := make([]lisp.Value, 0, 2*len(row))
			for column, value := range row {
				items = append(items, lisp.String(defs[column].Name), value)
			}
			v = lisp.HashTableOf(items).Value()
		case kind == reflect.Slice || kind == reflect.Array:
			v = lisp.Vector(row)
		case len(row) > 1:
			lisp.Fail("a row of %d columns does not fit in a Go %v; use a struct, a map or a slice", len(row), typ)
		}
		new(decoder).decode(v, reflect.ValueOf(&r.batch[i]).Elem(), place{row: r.done + i + 1})
	}
}

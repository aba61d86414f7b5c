package memlisp

import (
	"cmp"
	"context"
	"iter"
	"reflect"
	"slices"
	"sync"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/internal/bind"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/shard"
)

// Insert adds rows, which are structs or pointers to them, to a table: all or
// none. Each field needs a column, and other columns are nil. If the table does
// not exist, it is created with a column for each field. An empty schema is "main".
//
// With the context that a host function was given, it joins the transaction of
// the script that called. With any other, it waits for that to end.
func Insert[T any](ctx context.Context, db *DB, schema, table string, rows []T) error {
	return write(ctx, db, schema, table, rows, false)
}

// Upsert is like Insert, but a row whose key is in the table already has its
// fields stored there. The key is the fields tagged as in `lisp:"id,key"`.
func Upsert[T any](ctx context.Context, db *DB, schema, table string, rows []T) error {
	return write(ctx, db, schema, table, rows, true)
}

func write[T any](ctx context.Context, db *DB, schema, name string, rows []T, upsert bool) error {
	c := converters.Get().(*converter)
	defer c.release()
	return builtins.Write(ctx, db.tables, func(tx *shard.Txn) error {
		return c.Do(ctx, func(t *lisp.Thread) {
			typ, m := reflect.TypeFor[T](), &c.mapping
			if c.typ != typ {
				c.defs, c.typ = nil, nil
				m.Fields, c.typ = bind.RowFields[T](), typ
			}
			m.Table = db.tableFor(tx, shard.Name{Schema: cmp.Or(schema, builtins.DefaultSchema), Table: name}, m.Fields)
			if defs := &m.Table.Columns()[0]; c.defs != defs {
				*m = mapFields(m.Table, m.Fields)
				c.defs = defs
			}
			c.values = bind.Vectors(t, m, rows, c.values)
			if upsert {
				checkKey(m)
				lisp.Check(tx.Upsert(m.Table, m.Columns, c.values))
			} else {
				lisp.Check(tx.Insert(m.Table, m.Columns, c.values))
			}
		})
	})
}

func (db *DB) tableFor(tx *shard.Txn, name shard.Name, fields []bind.Field) *shard.Table {
	if name.Schema == memo.Schema {
		lisp.Fail("the schema %q is reserved", name.Schema)
	}
	if table := tx.Snapshot().Table(name); table != nil {
		return table
	}
	lisp.Check(builtins.CheckNotView(&db.memo, tx, name))
	table, err := tx.CreateTable(name, bind.ColumnDefs(fields))
	lisp.Check(err)
	return table
}

func mapFields(table *shard.Table, fields []bind.Field) bind.Mapping {
	columns := make([]int, len(fields))
	for i := range fields {
		columns[i] = builtins.ColumnOf(table, lisp.String(fields[i].Name))
	}
	return bind.Mapping{Table: table, Fields: fields, Columns: columns}
}

// checkKey keeps an upsert from matching rows by other fields than the tagged ones.
func checkKey(m *bind.Mapping) {
	for i, column := range m.Columns {
		def := &m.Table.Columns()[column]
		if def.Key != m.Fields[i].Key && slices.ContainsFunc(m.Fields, func(f bind.Field) bool { return f.Key }) {
			lisp.Fail("the fields tagged as the key are not the key of %s: they differ in column %q", m.Table.Name(), def.Name)
		}
	}
}

// Rows streams the rows of a table or a query, from a snapshot taken when the loop
// starts. It ends after the first error. A table does not need the interpreter that
// it came from. A query runs in it before the first row, as a call of Eval would.
//
// If T is a struct or a pointer to one, each field needs a column, and other
// columns are not read. A map gets every column by name and a slice by
// position; any other type needs a table of one column. If v is a list or a
// vector, each of its elements is converted as by [As].
func Rows[T any](ctx context.Context, v Value) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		read := readList[T]
		if builtins.IsTable(v) || builtins.IsQuery(v) {
			read = readTable[T]
		}
		if err := read(ctx, v, yield); err != nil {
			yield(*new(T), err)
		}
	}
}

func readTable[T any](ctx context.Context, v Value, yield func(T, error) bool) error {
	var reader bind.Reader[T]
	err := convert(ctx, func(t *lisp.Thread) {
		if reader.Table = builtins.TableAt(t, v); bind.IsRow[T]() {
			reader.Mapping = mapFields(reader.Table, bind.RowFields[T]())
		}
	})
	if err != nil {
		return err
	}
	for s, rows := range reader.Table.Batches(bind.BatchRows) {
		var batch []T
		if err := convert(ctx, func(t *lisp.Thread) { batch = reader.Read(t, s, rows) }); err != nil {
			return err
		}
		for i := range batch {
			if !yield(batch[i], nil) {
				return nil
			}
		}
	}
	return nil
}

func readList[T any](ctx context.Context, v Value, yield func(T, error) bool) error {
	items := v.Items()
	if v.IsVector() {
		items = slices.Values(v.Vector())
	} else if _, ok := v.ListLength(); !ok {
		return lisp.Expected("a table or a list of rows", v)
	}
	for item := range items {
		row, err := As[T](item)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil || !yield(row, nil) {
			return err
		}
	}
	return nil
}

// A converter is an interpreter that runs no script. It lends a thread to the
// conversion of rows, which belongs to no script's budget.
type converter struct {
	*lisp.Interp
	// The next small write can use the last one's room and, if it is of the same
	// type and for the same columns, its mapping.
	values  []shard.Vector
	mapping bind.Mapping
	typ     reflect.Type
	defs    *shard.ColumnDef
}

var converters = sync.Pool{New: func() any { return &converter{Interp: standard().NewInterp(lisp.Config{})} }}

func (c *converter) release() {
	c.mapping.Table = nil
	if len(c.values) > 0 && c.values[0].Len() > bind.BatchRows {
		c.values = nil
	}
	converters.Put(c)
}

func convert(ctx context.Context, f func(t *lisp.Thread)) error {
	c := converters.Get().(*converter)
	defer c.release()
	return c.Do(ctx, f)
}

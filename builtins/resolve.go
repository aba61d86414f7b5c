package builtins

import (
	"strings"

	"github.com/memlisp/memlisp/internal/suggest"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/shard"
)

// DefaultSchema is what nil stands for.
const DefaultSchema = "main"

// A tableValue is a table as scripts hold it: the name of a stored table, which
// is looked up at each use, or a temporary table.
type tableValue struct {
	db        *shard.DB
	entries   *memo.Store
	name      shard.Name
	temporary *shard.Table
	bytes     int

	// A table that memo-get gives stands for the present result of an entry.
	entry  *memo.Entry
	interp *lisp.Interp
}

func (*tableValue) TypeName() string { return "table" }

func (v *tableValue) String() string {
	if v.entry != nil {
		return "#<table " + entryPath(v.entry) + ">"
	}
	if v.temporary != nil {
		return "#<table (" + strings.Join(columnNames(v.temporary), " ") + ")>"
	}
	return "#<table " + v.name.String() + ">"
}

func (v *tableValue) Holds(func(lisp.Value)) int64 { return int64(v.bytes) }

// TableValue returns a temporary table as a Scheme value and counts its memory,
// or a live reference to a stored table.
func TableValue(t *lisp.Thread, table *shard.Table) lisp.Value {
	if !table.Temporary() {
		return SessionOf(t).reference(table.Name())
	}
	v := &tableValue{temporary: table, bytes: table.Bytes()}
	t.Alloc(v.bytes)
	return lisp.NewObject(v)
}

// IsTable reports whether v is a table.
func IsTable(v lisp.Value) bool {
	_, ok := v.Object().(*tableValue)
	return ok
}

// TableAt returns the present version of the table v, for a host. It does not
// use the session that v came from, which may be running.
// A query is run, though, in the interpreter that made it.
func TableAt(t *lisp.Thread, v lisp.Value) (table *shard.Table) {
	ctx := t.Context()
	if q, ok := v.Object().(*queryValue); ok {
		lisp.Check(q.interp.Do(ctx, func(t *lisp.Thread) { table = SessionOf(t).Source(t, v) }))
		return table
	}
	value := lisp.AsObject[*tableValue](v, "a table")
	if value.temporary != nil {
		return value.temporary
	}
	if value.entry != nil {
		lisp.Check(value.interp.Do(ctx, func(t *lisp.Thread) { table = SessionOf(t).Source(t, v) }))
		return table
	}
	if value.db.Closed() {
		lisp.Check(shard.ErrClosed)
	}
	if table = Snapshot(ctx, value.db).Table(value.name); table == nil {
		s := &Session{DB: value.db, Memo: value.entries}
		reader := t.Interp().Environment().NewInterp(lisp.Config{Host: s})
		lisp.Check(reader.Do(ctx, func(t *lisp.Thread) { table = s.Stored(t, value.name) }))
	}
	return table
}

// Name returns the name of the stored table that a pair of arguments stands for,
// whether or not it exists. The second is a name or a live reference.
func (s *Session) Name(schema, table lisp.Value) shard.Name {
	name := shard.Name{Schema: DefaultSchema}
	if v, ok := table.Object().(*tableValue); ok {
		if v.temporary != nil || v.entry != nil {
			lisp.Check(shard.ErrTemporary)
		}
		name = v.name
	} else {
		if !schema.IsNil() {
			name.Schema = schema.AsName()
		}
		name.Table = table.AsName()
	}
	s.checkSchema(name.Schema)
	return name
}

func (s *Session) checkSchema(schema string) {
	if !s.Allows(schema) {
		s.noteReads(memo.Untracked)
		lisp.Fail("schema %q is not open to this interpreter", schema)
	}
}

// Stored returns the present version of a stored table or a view, or raises an error
// that offers the nearest name.
func (s *Session) Stored(t *lisp.Thread, name shard.Name) *shard.Table {
	table := s.Snapshot(t).Table(name)
	if table == nil {
		table, _, _ = s.readView(t, name)
		return table
	}
	s.noteReads(memo.Dependency{Name: name, Version: table.Version()})
	return table
}

// Table returns the present version of what a pair of arguments stands for. The
// second is a name, a table, a query or a list of rows such as (("a" 1 "b" 2) ("a" 3)).
// A list gets the wanted columns even if no row has them, and a query may get only those.
func (s *Session) Table(t *lisp.Thread, schema, table lisp.Value, wanted ...string) *shard.Table {
	switch v, ok := table.Object().(*tableValue); {
	case ok && v.temporary != nil:
		return v.temporary
	case ok && v.entry != nil:
		return s.rowsOf(t, v.entry)
	case IsQuery(table):
		return s.queryTable(t, table, wanted)
	case table.IsPair() || table.IsEmpty():
		return tableOfList(t, table, wanted)
	case !ok && !table.IsString() && !table.IsSymbol():
		panic(lisp.Expected("a table, its name, a query or a list of rows", table))
	}
	return s.Stored(t, s.Name(schema, table))
}

// Source returns the present version of a table, a query or a list of rows.
func (s *Session) Source(t *lisp.Thread, source lisp.Value) *shard.Table {
	if source.IsString() || source.IsSymbol() {
		lisp.Fail("expected a table, got the name %v; write (table schema name)", source)
	}
	return s.Table(t, lisp.Nil, source)
}

// tableOfArgs returns the table that is given as one value, or as a schema and a name.
func tableOfArgs(t *lisp.Thread, args []lisp.Value) *shard.Table {
	if len(args) == 1 {
		return SessionOf(t).Table(t, lisp.Nil, args[0])
	}
	return SessionOf(t).Table(t, args[0], args[1])
}

// ColumnOf returns the place of the column that v names, or raises an error
// that offers the nearest name.
func ColumnOf(table *shard.Table, v lisp.Value) int {
	name := v.AsName()
	column, ok := table.Lookup(name)
	if !ok {
		where := "the table"
		if !table.Temporary() {
			where = table.Name().String()
		}
		failNoColumn(where, name, columnNames(table))
	}
	return column
}

func failNoColumn(where, name string, names []string) {
	hint := suggest.Hint(name, names)
	if hint == "" {
		const shown = 20
		if len(names) > shown {
			names = append(names[:shown:shown], "…")
		}
		hint = "; its columns are " + strings.Join(names, ", ")
	}
	lisp.Fail("%s has no column %q%s", where, name, hint)
}

// columnsOf appends the places of the columns that a list names.
func columnsOf(table *shard.Table, names lisp.Value, places []int) []int {
	if _, ok := names.ListLength(); !ok {
		panic(lisp.Expected("a list of column names", names))
	}
	for name := range names.Items() {
		places = append(places, ColumnOf(table, name))
	}
	return places
}

func columnNames(table *shard.Table) []string {
	names := make([]string, len(table.Columns()))
	for i, column := range table.Columns() {
		names[i] = column.Name
	}
	return names
}

package builtins

import (
	"strings"

	"github.com/memlisp/memlisp/internal/suggest"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

const writes = lisp.ReadsTables | lisp.WritesTables

var schemaBuiltins = []lisp.Builtin{
	{
		Name: "create-table", Params: "schema name columns", Effects: writes,
		Doc: "Creates an empty table. Each column is (name type), then perhaps key or not-null.",
		Fn3: createTable,
	},
	{
		Name: "drop-table", Params: "schema table", Effects: writes,
		Doc: "Removes a table and its rows.",
		Fn: alter(func(t *lisp.Thread, tx *shard.Txn, table *shard.Table, _ []lisp.Value) error {
			SessionOf(t).checkUnread(t, table.Name())
			SessionOf(t).removeReaders(t, table.Name())
			return tx.DropTable(table)
		}),
	},
	{
		Name: "add-column", Params: "schema table column [type]", Effects: writes,
		Doc: "Adds a column that is nil in every row. It is given as (name type), or as a name and a type.",
		Fn: alter(func(t *lisp.Thread, tx *shard.Txn, table *shard.Table, args []lisp.Value) error {
			column := args[0]
			if len(args) == 2 {
				column = lisp.List(args...)
			}
			return SessionOf(t).keepingViews(t, table.Name(), func() error { return tx.AddColumn(table, columnDef(column)) })
		}),
	},
	{
		Name: "drop-column", Params: "schema table column", Effects: writes,
		Doc: "Removes a column that is not part of the key.",
		Fn: alter(func(t *lisp.Thread, tx *shard.Txn, table *shard.Table, args []lisp.Value) error {
			return tx.DropColumn(table, unreadColumn(t, table, args[0]))
		}),
	},
	{
		Name: "rename-column", Params: "schema table column name", Effects: writes,
		Doc: "Gives a column another name.",
		Fn: alter(func(t *lisp.Thread, tx *shard.Txn, table *shard.Table, args []lisp.Value) error {
			column := unreadColumn(t, table, args[0])
			return SessionOf(t).keepingViews(t, table.Name(), func() error { return tx.RenameColumn(table, column, args[1].AsName()) })
		}),
	},
	{
		Name: "create-index", Params: "schema table columns", Effects: writes,
		Doc: "Keeps an index on the columns, without waiting for scans to pay for one.",
		Fn: alter(func(_ *lisp.Thread, tx *shard.Txn, table *shard.Table, args []lisp.Value) error {
			return tx.CreateIndex(table, columnsOf(table, args[0], nil))
		}),
	},
}

// alter makes a builtin of a change to the table that the first two arguments name.
func alter(change func(t *lisp.Thread, tx *shard.Txn, table *shard.Table, args []lisp.Value) error) func(*lisp.Thread, []lisp.Value) lisp.Value {
	return func(t *lisp.Thread, args []lisp.Value) lisp.Value {
		s := SessionOf(t)
		name := s.Name(args[0], args[1])
		s.Write(t, func(tx *shard.Txn) { lisp.Check(change(t, tx, s.writable(t, name), args[2:])) })
		return lisp.Unspecified
	}
}

func createTable(t *lisp.Thread, schema, table, columns lisp.Value) lisp.Value {
	const columnBytes = 256
	s := SessionOf(t)
	name := s.Name(schema, table)
	var defs []shard.ColumnDef
	for _, column := range columns.AsList() {
		defs = append(defs, columnDef(column))
	}
	s.Write(t, func(*shard.Txn) {
		s.Charge(t, len(defs)*columnBytes)
		s.createTable(name, defs)
	})
	return lisp.Unspecified
}

// columnDef reads (name type option …).
func columnDef(v lisp.Value) shard.ColumnDef {
	if n, ok := v.ListLength(); !ok || n < 2 {
		panic(lisp.Expected("a column such as (qty int) or (id int key)", v))
	}
	words := v.AsList()
	def := shard.ColumnDef{Name: words[0].AsName()}
	def.Type = ColumnType(def.Name, words[1])
	for _, word := range words[2:] {
		switch option := word.AsName(); option {
		case "key":
			def.Key = true
		case "not-null":
			def.NotNull = true
		default:
			lisp.Fail("column %q: unknown option %s; the options are key and not-null", def.Name, option)
		}
	}
	return def
}

// ColumnType returns the type that v names for a column.
func ColumnType(column string, v lisp.Value) shard.Type {
	typ, ok := shard.ParseType(v.AsName())
	if !ok {
		var names []string
		for typ := shard.Int; typ.Valid(); typ++ {
			names = append(names, typ.String())
		}
		hint := suggest.Hint(v.AsName(), names)
		if hint == "" {
			hint = "; the types are " + strings.Join(names, ", ")
		}
		lisp.Fail("column %q: unknown type %s%s", column, v.AsName(), hint)
	}
	return typ
}

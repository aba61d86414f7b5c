package builtins

import (
	"slices"
	"strings"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

var tableBuiltins = []lisp.Builtin{
	{
		Name: "table", Params: "schema name", Effects: lisp.ReadsTables,
		Doc: "Returns a live reference to a stored table or a view: each use sees the rows that it has then.",
		Fn2: func(t *lisp.Thread, schema, name lisp.Value) lisp.Value {
			s := SessionOf(t)
			stored := s.Name(schema, name)
			s.checkExists(t, stored)
			return s.reference(stored)
		},
	},
	{
		Name: "table?", Params: "x",
		Doc: "Tells whether x is a table.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Bool(IsTable(x)) },
	},
	{
		Name: "make-table", Params: "columns rows", Effects: lisp.Fresh,
		Doc: "Returns a temporary table with the named columns, whose types are inferred from the rows.",
		Fn2: makeTable,
	},
	{
		Name: "row-count", Params: "table [name]", Effects: lisp.ReadsTables,
		Doc: "Returns the number of rows in a query or a table, which may be given as a schema and a name.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			if last := args[len(args)-1]; IsQuery(last) {
				return count(SessionOf(t).rowCount(t, last))
			}
			return count(tableOfArgs(t, args).Len())
		},
	},
	{
		Name: "tables", Params: "[schema]", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns a table that lists the stored tables and views: schema, name, and numbers of rows and columns.",
		Fn:  listTables,
	},
	{
		Name: "describe", Params: "table [name]", Effects: lisp.Shared | lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns a table with a row for each column: its type, number of nils, encodings, bytes and indexes.",
		Fn:  describe,
	},
}

func count(n int) lisp.Value { return lisp.Int(int64(n)) }

func listTables(t *lisp.Thread, args []lisp.Value) lisp.Value {
	s, schema := SessionOf(t), ""
	if len(args) > 0 {
		schema = s.Name(args[0], lisp.String("")).Schema
	}
	list := newDraft("schema", "name", "rows", "columns")
	s.Listing(t, schema, func(name shard.Name, table *shard.Table) {
		rows, columns := lisp.Nil, lisp.Nil
		if table != nil {
			rows, columns = count(table.Len()), count(len(table.Columns()))
		}
		list.add(lisp.String(name.Schema), lisp.String(name.Table), rows, columns)
	})
	return TableValue(t, list.table(t))
}

func describe(t *lisp.Thread, args []lisp.Value) lisp.Value {
	table := tableOfArgs(t, args)
	list := newDraft("column", "type", "nils", "encodings", "bytes", "indexes")
	for column, def := range table.Columns() {
		t.Step(table.NumShards())
		info, err := table.Describe(column)
		lisp.Check(err)
		var indexes []string
		for _, index := range table.Indexes() {
			if index.Automatic {
				index.Name = "automatic " + index.Name
			}
			if slices.Contains(index.Columns, column) {
				indexes = append(indexes, index.Name)
			}
		}
		list.add(lisp.String(def.Name), lisp.String(def.Type.String()), count(info.Nils),
			lisp.String(strings.Join(info.Encodings, ", ")), count(info.Bytes), lisp.String(strings.Join(indexes, ", ")))
	}
	return TableValue(t, list.table(t))
}

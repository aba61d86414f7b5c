package builtins

import (
	"slices"
	"strings"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/query"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

var queryBuiltins = []lisp.Builtin{
	{
		Name: "%query", Params: "base spec planner", Effects: lisp.Fresh,
		Doc: "Returns a query. Given it and the wanted columns, planner returns a pair of a program and a vector of slots.",
		Fn3: func(t *lisp.Thread, base, spec, planner lisp.Value) lisp.Value {
			t.Alloc(4 * lisp.ValueSize)
			return lisp.NewObject(&queryValue{t.Interp(), base, spec, planner})
		},
	},
	{
		Name: "%query-spec", Params: "query",
		Doc: "Returns what the planner keeps in a query.",
		Fn1: func(_ *lisp.Thread, q lisp.Value) lisp.Value { return asQuery(q).spec },
	},
	{
		Name: "%query-program", Params: "steps", Effects: lisp.Fresh,
		Doc: "Returns the program for the steps that a planner has made.",
		Fn1: func(_ *lisp.Thread, steps lisp.Value) lisp.Value { return lisp.NewObject(query.Parse(steps)) },
	},
	{
		Name: "query?", Params: "x",
		Doc: "Tells whether x is a query.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value { return lisp.Bool(IsQuery(x)) },
	},
	{
		Name: "query-base", Params: "query",
		Doc: "Returns the table that a query starts from.",
		Fn1: func(_ *lisp.Thread, q lisp.Value) lisp.Value { return asQuery(q).base },
	},
	{
		Name: "rows", Params: "source", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns the rows of a query or a table, each as a list of its values.",
		Fn1: func(t *lisp.Thread, source lisp.Value) (rows lisp.Value) {
			SessionOf(t).Consume(t, source, allColumns, func(result *relation.Result) { rows = result.Lists(t) })
			return rows
		},
	},
	{
		Name: "columns", Params: "source", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns the names of the columns of a query or a table, as strings.",
		Fn1: func(t *lisp.Thread, source lisp.Value) lisp.Value {
			var names []lisp.Value
			for _, name := range SessionOf(t).columnNames(t, source) {
				names = append(names, lisp.String(name))
			}
			return t.List(names...)
		},
	},
	{
		Name: "column", Params: "source name", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns the values of one column of a query or a table, as a list.",
		Fn2: column,
	},
	{
		Name: "materialize", Params: "source [schema name]", Effects: lisp.ReadsTables | lisp.WritesTables | lisp.Fresh,
		Doc: "Runs a query now and returns its result as a table: a temporary one, or a new stored one if it is given a name.",
		Fn:  materialize,
	},
}

// A queryValue is a query as scripts hold it. What it asks is the planner's business.
type queryValue struct {
	interp              *lisp.Interp
	base, spec, planner lisp.Value
}

func (*queryValue) TypeName() string { return "query" }

func (q *queryValue) Holds(visit func(lisp.Value)) int64 {
	visit(q.base)
	visit(q.spec)
	return 4 * lisp.ValueSize
}

// IsQuery reports whether v is a query.
func IsQuery(v lisp.Value) bool {
	_, ok := v.Object().(*queryValue)
	return ok
}

func asQuery(v lisp.Value) *queryValue { return lisp.AsObject[*queryValue](v, "a query") }

func column(t *lisp.Thread, source, name lisp.Value) (values lisp.Value) {
	s, wanted := SessionOf(t), name.AsName()
	s.Consume(t, source, lisp.List(name), func(result *relation.Result) {
		i := slices.Index(result.Names, wanted)
		if folded := func(other string) bool { return strings.EqualFold(other, wanted) }; i < 0 {
			if i = slices.IndexFunc(result.Names, folded); i < 0 || slices.ContainsFunc(result.Names[i+1:], folded) {
				failNoColumn("the "+describeSource(source), wanted, s.columnNames(t, source))
			}
		}
		values = result.Rows.List(t, result.Columns[i])
	})
	return values
}

func describeSource(source lisp.Value) string {
	if IsQuery(source) {
		return "query"
	}
	return "table"
}

func materialize(t *lisp.Thread, args []lisp.Value) (stored lisp.Value) {
	s, source := SessionOf(t), args[0]
	if len(args) == 2 {
		lisp.Fail("expected both a schema and a name after the query")
	}
	if len(args) == 1 {
		return TableValue(t, s.tabulated(t, source, allColumns))
	}
	name := s.Name(args[1], args[2])
	s.Write(t, func(tx *shard.Txn) {
		result := s.tabulated(t, source, allColumns)
		s.Charge(t, result.Bytes())
		table := s.createTable(name, result.Columns())
		var shards []*shard.Shard
		for _, added := range result.Shards() {
			shards = append(shards, added)
		}
		lisp.Check(tx.Append(table, shards))
		stored = TableValue(t, table)
	})
	return stored
}

package builtins

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

// What the matcher in the standard library needs to know about single entries.
var memoSearchBuiltins = []lisp.Builtin{
	{
		Name: "%memo-applies?", Params: "base ops", Effects: lisp.ReadsTables,
		Doc: "Tells whether memoization is on, and some entry starts from the base of a query or of one of its operands.",
		Fn2: func(t *lisp.Thread, base, ops lisp.Value) lisp.Value {
			some := false
			SessionOf(t).eachGroup(t, base, ops, func(*memo.Group) { some = true })
			return lisp.Bool(some && memoEnabled.Get(t).Truthy() && matching.Get(t).Truthy())
		},
	},
	{
		Name: "%memo-read", Params: "entry count?", Effects: lisp.ReadsTables,
		Doc: "Returns the present result of an entry as a temporary table, or the message of the error that computing it raises.",
		Fn2: readEntry,
	},
	{
		Name: "%memo-entry?", Params: "x",
		Doc: "Tells whether x is an entry.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value {
			v, ok := x.Object().(*tableValue)
			return lisp.Bool(ok && v.entry != nil)
		},
	},
	{
		Name: "%any-columns", Params: "table", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns the names of the columns of type any.",
		Fn1: func(t *lisp.Thread, table lisp.Value) lisp.Value {
			var names []lisp.Value
			for _, column := range SessionOf(t).Source(t, table).Columns() {
				if column.Type == shard.Any {
					names = append(names, columnSymbol(column.Name))
				}
			}
			return t.List(names...)
		},
	},
	{
		Name: "%memo-query", Params: "entry", Effects: lisp.Fresh,
		Doc: "Returns (base op ...) for an entry.",
		Fn1: func(t *lisp.Thread, entry lisp.Value) lisp.Value {
			return SessionOf(t).openForm(t, asEntry(entry).Form)
		},
	},
	entryField("%memo-rules", "the added rules that it was computed under, or nil", func(e *memo.Entry) lisp.Value { return e.Rules }),
	entryField("%memo-label", "its ops as text", func(e *memo.Entry) lisp.Value { return lisp.String(e.Label) }),
	entryField("%memo-path", "the name that tells it from the others", func(e *memo.Entry) lisp.Value { return lisp.String(entryPath(e)) }),
	entryField("%memo-view?", "whether it is a view", func(e *memo.Entry) lisp.Value { return lisp.Bool(e.IsView()) }),
}

func entryField(name, doc string, get func(*memo.Entry) lisp.Value) lisp.Builtin {
	return lisp.Builtin{
		Name: name, Params: "entry", Doc: "Returns, of an entry, " + doc + ".",
		Fn1: func(_ *lisp.Thread, entry lisp.Value) lisp.Value { return get(asEntry(entry)) },
	}
}

func asEntry(v lisp.Value) *memo.Entry {
	e := lisp.AsObject[*tableValue](v, "a stored result").entry
	if e == nil {
		panic(lisp.Expected("a stored result", v))
	}
	return e
}

// eachGroup visits the groups of entries that start from the tables of a query.
func (s *Session) eachGroup(t *lisp.Thread, base, ops lisp.Value, visit func(*memo.Group)) {
	shared, private := s.catalog(t), s.memo.shelf.Catalog()
	if len(shared.Entries())+len(private.Entries()) == 0 {
		return
	}
	eachBase(base, ops, func(v *tableValue) {
		name := v.name
		if v.entry != nil {
			name = v.entry.Base
		}
		for _, g := range [...]*memo.Group{shared.On(name), private.On(name)} {
			if g != nil {
				visit(g)
			}
		}
	})
}

// eachBase visits the base of a query and those of its operands, which are a table or (query table op …).
func eachBase(base, ops lisp.Value, visit func(*tableValue)) {
	if v, ok := base.Object().(*tableValue); ok {
		visit(v)
	}
	for op := range ops.Items() {
		if !op.IsPair() || !op.Cdr().IsPair() {
			continue
		}
		if base, ops := splitSource(op.Cdr().Car()); IsTable(base) {
			eachBase(base, ops, visit)
		}
	}
}

func splitSource(source lisp.Value) (base, ops lisp.Value) {
	if source.IsPair() && source.Cdr().IsPair() {
		return source.Cdr().Car(), source.Cdr().Cdr()
	}
	return source, lisp.Empty
}

// rowsOf returns the present result of an entry that the session may see.
func (s *Session) rowsOf(t *lisp.Thread, e *memo.Entry) *shard.Table {
	result := s.current(t, e)
	if !s.sees(e, result) {
		lisp.Fail("the stored result reads a schema that is not open to this interpreter")
	}
	return result.Table
}

func readEntry(t *lisp.Thread, entry, counts lisp.Value) lisp.Value {
	var rows *shard.Table
	e := asEntry(entry)
	if err := t.Try(func() { rows = SessionOf(t).rowsOf(t, e) }); err != nil {
		scan.CheckNotFatal(err)
		return t.String(err.Error())
	}
	if counts.Truthy() {
		e.Hit()
	}
	return frozen(rows)
}

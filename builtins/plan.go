package builtins

import (
	"slices"
	"sync"

	"github.com/memlisp/memlisp/internal/suggest"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// What the query language needs to know about tables, constants and procedures.
var planBuiltins = []lisp.Builtin{
	{
		Name: "%table-columns", Params: "table", Effects: lisp.ReadsTables,
		Doc: "Returns (name type key?) for each column of a table, or of the placeholder for one.",
		Fn1: tableColumns,
	},
	{
		Name: "%column-name", Params: "name",
		Doc: "Returns the symbol that stands for a column in ops.",
		Fn1: func(_ *lisp.Thread, name lisp.Value) lisp.Value { return columnSymbol(name.AsName()) },
	},
	{
		Name: "%ascending?", Params: "table name", Effects: lisp.ReadsTables,
		Doc: "Tells whether the shards know that a column ascends through the table.",
		Fn2: isAscending,
	},
	{
		Name: "%never-nil?", Params: "table name", Effects: lisp.ReadsTables,
		Doc: "Tells whether the shards know that a column has no nil.",
		Fn2: func(t *lisp.Thread, table, name lisp.Value) lisp.Value {
			return everyShard(t, table, name, func(stats shard.Stats) bool { return stats.Nils == 0 })
		},
	},
	{
		Name: "%constant-type", Params: "constant",
		Doc: "Returns the column type of a constant expression, or else null or procedure.",
		Fn1: constantType,
	},
	{
		Name: "%standard-procedure", Params: "name",
		Doc: "Returns the standard procedure of that name, whatever the program has redefined, or #f.",
		Fn1: func(t *lisp.Thread, name lisp.Value) lisp.Value {
			if v, _ := t.Standard(name.AsSymbol()); v.IsProcedure() {
				return v
			}
			return lisp.False
		},
	},
	{
		Name: "%eval-standard", Params: "expression", Effects: lisp.Unknown,
		Doc: "Evaluates a datum among the standard names.",
		Fn1: (*lisp.Thread).EvalStandard,
	},
	{
		Name: "%standard-name", Params: "x",
		Doc: "Returns the standard name of a builtin, or #f.",
		Fn1: func(t *lisp.Thread, x lisp.Value) lisp.Value {
			if b := x.Builtin(); b != nil && b.IsStandard() {
				if v, _ := t.Standard(b.Name); v == x {
					return lisp.Symbol(b.Name)
				}
			}
			return lisp.False
		},
	},
	{
		Name: "%call-effects", Params: "procedure arguments",
		Doc: "Returns the cause of an effect of calling procedure on that many arguments, or #f, and then the places of those that it may call. Arguments may be #f.",
		Fn2: callEffects,
	},
	{
		Name: "%name-hint", Params: "name names",
		Doc: "Returns the end of a message that offers the nearest of names, or an empty string.",
		Fn2: func(t *lisp.Thread, name, names lisp.Value) lisp.Value {
			var candidates []string
			for other := range names.Items() {
				candidates = append(candidates, other.AsName())
			}
			return t.String(suggest.Hint(name.AsName(), candidates))
		},
	},
	{
		// Without it, whatever builds a query would seem to have the effects of the planner's caches.
		Name: "%call-as-pure", Params: "procedure argument ...", Effects: lisp.ReadsTables,
		Doc: "Calls one of the procedures that build queries, which have no effect that a program could notice.",
		Fn:  callAsPure,
	},
}

func callAsPure(t *lisp.Thread, args []lisp.Value) lisp.Value {
	if !args[0].IsStandardProcedure() || !slices.Contains([]string{"build-query", "as-operand"}, args[0].Lambda().Name) {
		panic(lisp.Expected("one of the procedures that build queries", args[0]))
	}
	return t.Call(args[0], args[1:]...)
}

var quoteColumn = sync.OnceValue(func() lisp.Value { return lisp.FreshSymbol("quote") })

// columnSymbol keeps a list that starts with the column quote apart from a quotation.
func columnSymbol(name string) lisp.Value {
	if name == "quote" {
		return quoteColumn()
	}
	return lisp.Symbol(name)
}

func tableColumns(t *lisp.Thread, table lisp.Value) lisp.Value {
	list := lisp.Empty
	for _, column := range slices.Backward(SessionOf(t).Source(t, constantValue(table)).Columns()) {
		list = t.Cons(t.List(columnSymbol(column.Name), lisp.Symbol(column.Type.String()), lisp.Bool(column.Key)), list)
	}
	return list
}

func everyShard(t *lisp.Thread, source, name lisp.Value, holds func(shard.Stats) bool) lisp.Value {
	table := SessionOf(t).Source(t, source)
	column := ColumnOf(table, name)
	for _, s := range table.Shards() {
		if !holds(s.Bounds(column)) {
			return lisp.False
		}
	}
	return lisp.True
}

func isAscending(t *lisp.Thread, table, name lisp.Value) lisp.Value {
	var last shard.Cell
	return everyShard(t, table, name, func(stats shard.Stats) bool {
		follows := stats.Sorted && !stats.Min.IsNil() && (last.IsNil() || last.Compare(stats.Min) <= 0)
		last = stats.Max
		return follows
	})
}

func constantType(_ *lisp.Thread, constant lisp.Value) lisp.Value {
	v := constantValue(constant)
	var inference cell.Inference
	switch {
	case v.IsNil():
		return lisp.Symbol("null")
	case v.IsProcedure():
		return lisp.Symbol("procedure")
	}
	inference.Add(v)
	return lisp.Symbol(inference.Type().String())
}

type callSignature struct {
	lambda  *lisp.Lambda
	builtin *lisp.Builtin
	args    int
}

func callEffects(t *lisp.Thread, proc, arguments lisp.Value) lisp.Value {
	key := callSignature{lambda: proc.AsProcedure().Lambda(), builtin: proc.Builtin(), args: 3}
	if arguments.Truthy() {
		key.args = arguments.AsCount()
	} else if key.lambda != nil && key.lambda.Rest == nil {
		key.args = len(key.lambda.Params)
	}
	summary, called := planCaches.Get(t).summary(t, proc, key), lisp.Empty
	for i := key.args - 1; i >= 0; i-- {
		if summary.Called&effects.Arg(i) != 0 {
			called = t.Cons(count(i), called)
		}
	}
	const ordered = lisp.Shared | lisp.Random | lisp.Unknown | lisp.WritesTables
	switch {
	case summary.Effects&ordered != 0:
		return t.Cons(t.String(summary.Cause(ordered)), called)
	case summary.Mutated != 0:
		return t.Cons(t.String("a procedure that changes its argument"), called)
	}
	return t.Cons(lisp.False, called)
}

func (c *planCache) summary(t *lisp.Thread, proc lisp.Value, key callSignature) *effects.Summary {
	c.mu.RLock()
	summary := c.summaries[key]
	c.mu.RUnlock()
	if summary != nil {
		var room [16]lisp.Value
		if _, holds := summary.Read(t, proc, room[:0]); holds {
			return summary
		}
	}
	summary, _ = effects.Analyze(t, proc, key.args)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.summaries == nil || len(c.summaries) >= maxShapes {
		c.summaries = map[callSignature]*effects.Summary{}
	}
	c.summaries[key] = summary
	return summary
}

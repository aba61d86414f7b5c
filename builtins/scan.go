package builtins

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

var scanBuiltins = []lisp.Builtin{
	{
		// It takes any number of arguments, to tell those of scan_order by name.
		Name: "scan", Params: "schema table filterColumns filter mapColumns map [reduce neutral reduce2 isOuter ...]",
		Effects: lisp.ReadsTables | lisp.Calls3 | lisp.Calls0<<5 | lisp.Calls0<<6 | lisp.Calls0<<8,
		Doc: "Calls map on the mapColumns of each row whose filterColumns pass filter, and folds the results with reduce, " +
			"starting from neutral. With reduce2, each shard is folded by itself and reduce2 folds those results. " +
			"If isOuter is true and no row passes, one row of nils does. The column \"$update\" gives map a procedure " +
			"that deletes the row or, given names and values, changes it.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			call := scanCall(args)
			return SessionOf(t).scan(t, args[0], args[1], &call)
		},
	},
	{
		Name: "scan_order", Params: "schema table filterColumns filter sortcols sortdirs offset limit mapColumns map [reduce neutral isOuter]",
		Effects: lisp.ReadsTables | lisp.Calls3 | lisp.Calls0<<4 | lisp.Calls0<<9 | lisp.Calls0<<10,
		Doc: "Like scan, but maps and folds the rows in sorted order, from offset on and at most limit of them; a negative " +
			"limit is none. Each of sortcols is a name, or a lambda whose parameters name columns; true in sortdirs is descending.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			call := scanOrderCall(args)
			return SessionOf(t).scan(t, args[0], args[1], &call)
		},
	},
	{
		Name: "by-key", Params: "procedure", Effects: lisp.Fresh,
		Doc: "Returns a reducer that folds (key . value) pairs into a hash table with procedure. It serves both stages of a scan and needs no neutral.",
		Fn1: func(_ *lisp.Thread, f lisp.Value) lisp.Value { return scan.ByKey(f) },
	},
}

func scanCall(args []lisp.Value) scan.Call {
	const most, leastSorted = 10, 10
	if _, isList := args[5].ListLength(); isList && len(args) >= leastSorted {
		lisp.Fail("these are the arguments of scan_order, with sort columns, directions, offset and limit; call scan_order")
	}
	call := scan.Call{FilterColumns: args[2], Filter: args[3], MapColumns: args[4]}
	rest := args[5:]
	if len(args) < 7 || args[6].IsProcedure() || args[6].IsNil() {
		call.Map, rest = args[5], args[6:]
	}
	if len(rest) > 4 {
		lisp.Fail("expected at most %d arguments, got %d", most+len(args)-6-len(rest), len(args))
	}
	call.Reduce, call.Neutral = lisp.Optional(rest, 0, lisp.Nil), lisp.Optional(rest, 1, lisp.Nil)
	call.Reduce2, call.Outer = lisp.Optional(rest, 2, lisp.Nil), lisp.Optional(rest, 3, lisp.Nil).Truthy()
	return call
}

func scanOrderCall(args []lisp.Value) scan.Call {
	call := scan.Call{
		FilterColumns: args[2], Filter: args[3], MapColumns: args[8], Map: args[9],
		Reduce: lisp.Optional(args, 10, lisp.Nil), Neutral: lisp.Optional(args, 11, lisp.Nil),
		Outer:  lisp.Optional(args, 12, lisp.Nil).Truthy(),
		Sorted: true, Limit: -1,
	}
	keys, directions := args[4], args[5]
	if n, m := keys.AsListLength(), directions.AsListLength(); n != m {
		lisp.Fail("there are %d sort columns but %d directions", n, m)
	}
	for key := range keys.Items() {
		direction := directions.Car()
		if directions = directions.Cdr(); !direction.IsBool() && !direction.IsNil() {
			panic(lisp.Expected("true (descending) or false as a sort direction", direction))
		}
		call.SortKeys = append(call.SortKeys, scan.SortKey{Key: key, Descending: direction.Truthy()})
	}
	if !args[6].IsNil() {
		call.Offset = args[6].AsCount()
	}
	if !args[7].IsNil() {
		call.Limit = int(min(args[7].AsInt(), math.MaxInt))
	}
	return call
}

func (s *Session) scan(t *lisp.Thread, schema, table lisp.Value, call *scan.Call) (result lisp.Value) {
	prepared := s.Scans.Prepare(t, call)
	run := func() { result = prepared.Run(t, (*scanHost)(s), s.scanned(t, schema, table, prepared)) }
	if prepared.MayWrite() {
		s.MayWrite(t, run)
	} else {
		s.Read(t, run)
	}
	return result
}

// scanned returns the table that a scan is to read.
func (s *Session) scanned(t *lisp.Thread, schema, table lisp.Value, prepared *scan.Scan) *shard.Table {
	var wanted []string
	if table.IsPair() || table.IsEmpty() || IsQuery(table) {
		wanted = append([]string{}, prepared.ColumnNames()...) // not nil, which would mean all
	}
	return s.Table(t, schema, table, wanted...)
}

// A scanHost is a Session as a scan.Host.
type scanHost Session

func (*scanHost) Column(table *shard.Table, name lisp.Value) int { return ColumnOf(table, name) }

func (h *scanHost) Txn(t *lisp.Thread, bytes int) *shard.Txn {
	s := (*Session)(h)
	s.CheckWritable()
	s.Charge(t, bytes)
	return s.tx
}

func (h *scanHost) Postpone(t *lisp.Thread, f func()) (apply func()) {
	s, later := (*Session)(h), new(Inserts)
	s.CheckWritable()
	s.Defer(t, later, f)
	return func() { s.Apply(later) }
}

func (h *scanHost) Insert(t *lisp.Thread, target [3]lisp.Value, fill func([]shard.Vector, []*shard.ColumnDef)) {
	later, _ := h.deferred.Load(t)
	later.(*Inserts).addColumns(t, (*Session)(h), target[:], fill)
}

// Rewrites returns the rewrites that the builtins need from the expander.
func Rewrites() []lisp.Rewrite {
	return []lisp.Rewrite{{Name: scan.UpdaterName, Fn: evaluateChanges}}
}

// evaluateChanges turns ($update '("qty" (+ qty 1))) into ($update `("qty" ,(+ qty 1))).
func evaluateChanges(call lisp.Value) lisp.Value {
	quoted, ok := operandOf(call)
	if !ok {
		return call
	}
	changes, ok := operandOf(quoted)
	if _, isList := changes.ListLength(); !ok || !isList || !quoted.Car().IsSymbol() || quoted.Car().SymbolName() != "quote" {
		return call
	}
	items := changes.AsList()
	for i := 1; i < len(items); i += 2 {
		items[i] = lisp.List(lisp.Symbol("unquote"), items[i])
	}
	return lisp.List(call.Car(), lisp.List(lisp.Symbol("quasiquote"), lisp.List(items...)))
}

// operandOf returns the second element of a list of two.
func operandOf(form lisp.Value) (lisp.Value, bool) {
	if n, ok := form.ListLength(); !ok || n != 2 {
		return lisp.Nil, false
	}
	return form.Cdr().Car(), true
}

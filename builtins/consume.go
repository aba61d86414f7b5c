package builtins

import (
	"sync"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/query"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// allColumns asks for all columns of a query, where a list would name some.
var allColumns = lisp.True

// Consume runs a query on one snapshot, and calls f with its result. That has at least
// the columns in the list wanted, or all for #t. The source may also be a table or a list of rows.
func (s *Session) Consume(t *lisp.Thread, source, wanted lisp.Value, f func(result *relation.Result)) {
	s.planned(t, source, wanted, func(program *query.Program, slots []lisp.Value, engine *scan.Engine) {
		run := relation.NewRun(engine)
		defer run.Close(t)
		var result relation.Result
		if program == nil {
			result = run.Whole(s.Source(t, source))
		} else {
			result = program.Run(t, run, slots, func(table lisp.Value) *shard.Table { return s.Source(t, table) })
		}
		f(&result)
	})
}

// planned calls f, within one snapshot, with the program of a query or with nil for another source.
func (s *Session) planned(t *lisp.Thread, source, wanted lisp.Value, f func(*query.Program, []lisp.Value, *scan.Engine)) {
	q, ok := source.Object().(*queryValue)
	s.Read(t, func() {
		engine := &s.Scans
		if !ok {
			f(nil, nil, engine)
			return
		}
		if q.interp != t.Interp() {
			lisp.Fail("a query runs only in the interpreter that made it")
		}
		if t.IsFork() {
			defer s.forked.enter(t)()
			engine = &s.forked.engine
		}
		plan := t.Call2(q.planner, source, wanted)
		defer t.Drop(t.Keep(plan))
		program := lisp.AsObject[*query.Program](plan.Car(), "a query program")
		if program.Effects && t.IsFork() {
			lisp.Fail("a query with effects cannot run inside a pure callback or expression")
		}
		f(program, plan.Cdr().Vector(), engine)
	})
}

// forkedQueries lets the workers of a scan run queries one at a time, since the planner has state.
type forkedQueries struct {
	mu     sync.Mutex
	holder atomic.Pointer[lisp.Thread]
	engine scan.Engine // it has one worker, so whatever is nested stays on the holder's thread
}

func (f *forkedQueries) enter(t *lisp.Thread) (leave func()) {
	if f.holder.Load() == t {
		return func() {}
	}
	f.mu.Lock()
	f.holder.Store(t)
	f.engine.Pool = parallel.Pool{Workers: 1}
	return func() {
		f.holder.Store(nil)
		f.mu.Unlock()
	}
}

// tabulated returns the result of a query, or a copy of another source, as a temporary table.
func (s *Session) tabulated(t *lisp.Thread, source, wanted lisp.Value) (table *shard.Table) {
	s.Consume(t, source, wanted, func(result *relation.Result) { table = result.Table(t, s.DB.ShardRows()) })
	return table
}

// columnNames returns those of a source. It runs a query only if they depend on its rows.
func (s *Session) columnNames(t *lisp.Thread, source lisp.Value) (names []string) {
	if source.IsEmpty() {
		return nil // as a table it would get a column
	}
	s.planned(t, source, allColumns, func(program *query.Program, _ []lisp.Value, _ *scan.Engine) {
		if program == nil {
			names = columnNames(s.Source(t, source))
		} else if names = program.Names; names == nil {
			s.Consume(t, source, allColumns, func(result *relation.Result) { names = result.Names })
		}
	})
	return names
}

// rowCount counts the rows of a query.
func (s *Session) rowCount(t *lisp.Thread, q lisp.Value) (n int) {
	s.Consume(t, q, lisp.Empty, func(result *relation.Result) { n = result.Rows.Len(t) })
	return n
}

// head returns a table that starts with the first n rows of a source, and counts all of its rows.
func (s *Session) head(t *lisp.Thread, source lisp.Value, n int) (table *shard.Table, rows int) {
	if !IsQuery(source) {
		table = s.Source(t, source)
		return table, table.Len()
	}
	s.Consume(t, source, allColumns, func(result *relation.Result) {
		rows, result.Rows = result.Rows.Len(t), result.Rows.Slice(t, 0, n)
		table = result.Table(t, shard.MaxRows)
	})
	return table, rows
}

// queryTable returns the result of a query, with at least the wanted columns, or all if none is named.
func (s *Session) queryTable(t *lisp.Thread, q lisp.Value, wanted []string) *shard.Table {
	if wanted == nil {
		return s.tabulated(t, q, allColumns)
	}
	names := make([]lisp.Value, len(wanted))
	for i, name := range wanted {
		names[i] = lisp.String(name)
	}
	table := s.tabulated(t, q, lisp.List(names...))
	for _, name := range wanted {
		if _, ok := table.Lookup(name); !ok {
			failNoColumn("the query", name, s.columnNames(t, q))
		}
	}
	return table
}

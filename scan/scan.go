package scan

import (
	"sync"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/shard"
)

// A Call holds the arguments of scan or scan_order, beside the table. Nil stands for
// an omitted procedure; for Map, that is the identity.
type Call struct {
	FilterColumns, Filter lisp.Value
	MapColumns, Map       lisp.Value
	Reduce, Reduce2       lisp.Value
	Neutral               lisp.Value
	Outer                 bool

	// Sorted makes it a scan_order. A negative Limit is none.
	Sorted        bool
	SortKeys      []SortKey
	Offset, Limit int

	memory Memory
}

// A SortKey is a column's name, or a lambda whose parameters are named for columns.
type SortKey struct {
	Key        lisp.Value
	Descending bool
}

// A Scan is a Call that has been checked and analyzed. It runs once.
type Scan struct {
	call            Call
	engine          *Engine
	filter          filter
	mapper          callback
	reduce, reduce2 reducer
	keys            []callback

	host       Host
	table      *shard.Table
	report     Report
	selections []Selection
	sifter     sifter
	batcher    Batcher
	state      lisp.Value // a pair for the fold
	turn       turn

	resumed bool             // it was idle, and its callbacks are as they were
	bound   *shard.ColumnDef // the first of the columns that they were bound to
}

var scans = sync.Pool{New: func() any { return &Scan{state: lisp.Cons(lisp.Nil, lisp.Nil)} }}

// Prepare checks and analyzes a call. The scan must be run before the script goes on.
func (e *Engine) Prepare(t *lisp.Thread, call *Call) *Scan {
	mapper := call.Map
	if mapper.IsNil() {
		mapper = identity
	}
	s := e.placeOf(call).Swap(nil)
	if s == nil {
		s = scans.Get().(*Scan)
	} else if s.resumed = s.resume(t, call, mapper); !s.resumed {
		s.forget()
	}
	if s.call, s.engine = *call, e; !s.resumed {
		s.prepareCallbacks(t, mapper)
	}
	s.keys = append(s.keys[:0], make([]callback, len(call.SortKeys))...)
	for i, key := range call.SortKeys {
		s.keys[i].prepareKey(t, e, key.Key)
	}
	return s
}

func (s *Scan) prepareCallbacks(t *lisp.Thread, mapper lisp.Value) {
	e, call := s.engine, &s.call
	s.filter.engine, s.filter.report = e, &s.report
	s.filter.prepare(t, e, "filter", call.Filter, call.FilterColumns, false)
	if call.Map.IsNil() && call.MapColumns.AsListLength() != 1 {
		lisp.Fail("without a map there must be one map column, not %v", call.MapColumns)
	}
	s.mapper.prepare(t, e, "map", mapper, call.MapColumns, true)
	s.reduce.prepare(t, e, "reduce", call.Reduce)
	s.reduce2.prepare(t, e, "second reduce", call.Reduce2)
	if s.reduce.byKey || s.reduce2.byKey {
		call.Neutral = lisp.Copy(t, call.Neutral) // by-key changes its table in place
	}
}

func (s *Scan) callbacks() [4]*callback {
	return [...]*callback{&s.filter.callback, &s.mapper, &s.reduce.callback, &s.reduce2.callback}
}

// effects returns those of the callbacks that follow the filter, as far as they can be seen from outside.
func (s *Scan) effects() lisp.Effects {
	all := s.mapper.InOneRun() | s.reduce.effects() | s.reduce2.effects()
	if s.mapper.updater != noUpdater {
		all |= lisp.WritesTables
	}
	return all
}

// MayWrite reports whether the scan has to run in a transaction.
func (s *Scan) MayWrite() bool {
	all := s.filter.Effects | s.effects()
	for i := range s.keys {
		all |= s.keys[i].Effects
	}
	return all&(lisp.WritesTables|lisp.Unknown) != 0
}

// ColumnNames returns the names of the columns that the scan reads.
func (s *Scan) ColumnNames() (names []string) {
	for _, c := range append([]callback{s.filter.callback, s.mapper}, s.keys...) {
		for _, name := range c.names {
			names = append(names, name.AsName())
		}
	}
	return names
}

// Run runs the scan on a table and returns its result.
func (s *Scan) Run(t *lisp.Thread, host Host, table *shard.Table) (result lisp.Value) {
	completed := false
	defer func() { s.release(completed) }()
	defer t.Drop(t.Keep(s.state))
	var start time.Time
	observe := s.engine.Observe
	if observe != nil {
		start = time.Now()
	}
	s.host, s.table, s.report.Table = host, table, table
	if defs := &table.Columns()[0]; s.bound != defs {
		s.filter.bind(host, table)
		s.mapper.bind(host, table)
		s.bound, s.filter.points = defs, s.filter.points[:0]
	}
	for i := range s.keys {
		s.keys[i].bind(host, table)
	}
	if !s.filter.movePoints() {
		s.filter.plan(t, table)
		s.filter.notePoints(table)
	}
	if s.call.Sorted {
		result = s.runSorted(t)
	} else {
		result = s.runUnsorted(t)
	}
	if observe != nil {
		r := &s.report
		r.Time, r.Map.Idle = time.Since(start), r.Hits == 0 && !s.call.Outer
		r.Filter.Idle = r.Rows == 0 || !s.call.Sorted && (s.filter.compiled != nil && len(s.filter.conjuncts) == 0 || s.filter.settled())
		observe(t, &s.report)
	}
	completed = true
	return result
}

// release ends the scan and keeps its memory for another.
func (s *Scan) release(completed bool) {
	s.turn.end()
	place, idles := s.engine.placeOf(&s.call), completed && s.mayIdle()
	*s.state.Pair() = lisp.Pair{}
	clear(s.keys)
	clear(s.selections)
	s.call = Call{FilterColumns: s.call.FilterColumns, MapColumns: s.call.MapColumns}
	s.report, s.selections, s.engine, s.host, s.table = Report{}, s.selections[:0], nil, nil, nil
	if idles {
		s.idle(place)
	} else {
		s.forget()
		scans.Put(s)
	}
}

// forget drops what s has prepared.
func (s *Scan) forget() {
	for _, c := range s.callbacks() {
		c.forget()
	}
	s.filter.found.Release()
	s.call, s.filter.engine, s.resumed, s.bound = Call{}, nil, false, nil
}

func (s *Scan) runUnsorted(t *lisp.Thread) lisp.Value {
	if s.call.memory != nil {
		if result, ok := s.runIncrementally(t); ok {
			return result
		}
	}
	rows := 0
	if s.report.Filter.Serial = s.whyFilterWaits(); s.report.Filter.Serial == "" {
		if rows = s.filter.prune(t, s.table); s.foundFew(rows) {
			return s.foldFew(t)
		}
	}
	f := s.newFold()
	if s.report.Filter.Serial != "" {
		s.report.Map.Serial = s.report.Filter.Serial
		s.interleave(t, &f, nil, 0)
		return f.finish(t)
	}
	var err error
	s.selections, err = s.filter.run(t, s.table, rows, s.selections, &s.sifter)
	rest := s.selections
	if s.report.Map.Serial = s.whyMapWaits(); err == nil && s.report.Map.Serial == "" && len(rest) > 0 && !s.engine.few(s.report.Hits) {
		rest = s.inParallel(t, &f)
	}
	if s.inOrder(t, &f, rest) {
		lisp.Check(err)
	}
	return f.finish(t)
}

// whyFilterWaits names what keeps the filter from running ahead of the map, if anything does.
// That the map assigns a variable of the filter is noticed when it happens.
func (s *Scan) whyFilterWaits() string {
	later := s.effects()
	switch {
	case !s.filter.inAnyOrder():
		return s.filter.Cause(ordered)
	case s.filter.Effects&lisp.ReadsTables != 0 && later&(lisp.WritesTables|lisp.Unknown) != 0:
		return "the filter reads tables that the scan may write"
	case s.filter.readsChangeable() && s.mayChangeData():
		return "the filter reads data that the scan may change"
	}
	return ""
}

// mayChangeData reports whether map or reduce may change data that existed before the scan.
func (s *Scan) mayChangeData() bool {
	return s.effects()&lisp.Unknown != 0 || s.mapper.Mutated&effects.Outside != 0 || s.reduceEscapes()
}

// whyMapWaits names what keeps map and reduce in row order, if anything does.
func (s *Scan) whyMapWaits() string {
	m, reduceEffects := &s.mapper, s.reduce.effects()
	writes := m.updater != noUpdater || m.Effects&lisp.WritesTables != 0
	switch {
	case m.InOneRun()&(ordered&^lisp.WritesTables) != 0:
		return m.Cause(ordered &^ lisp.WritesTables)
	case reduceEffects&ordered != 0:
		return s.reduce.cause()
	case s.reduceEscapes() && (m.readsChangeable() || s.reduce2.isSet()):
		return "the reduce may change shared data"
	case !writes:
		return ""
	case (m.Effects|reduceEffects)&lisp.ReadsTables != 0:
		return "it both reads and writes tables"
	case len(m.Writers) > 1 || len(m.Writers) == 1 && m.Writers[0] != "insert":
		return m.Writers[len(m.Writers)-1]
	case m.updater != noUpdater && m.Result&effects.Arg(m.updater) != 0:
		return "the map's result may hold " + UpdaterName
	}
	return ""
}

// reduceEscapes reports whether the reduce may change data that is not private to a shard.
func (s *Scan) reduceEscapes() bool {
	r := &s.reduce
	if !r.isSet() || r.Mutated == 0 {
		return false
	}
	shared := effects.Outside
	if s.mapper.Result&effects.Outside != 0 {
		shared |= effects.Arg(1)
	}
	if r.Result&shared != 0 || r.byKey && shared&effects.Arg(1) != 0 || !s.reduce2.isSet() {
		shared |= effects.Arg(0) // without a second stage, it starts as the caller's neutral
	}
	return r.Mutated&shared != 0
}

// readsChangeable reports whether c reads outer data that a builtin could change.
func (c *callback) readsChangeable() bool {
	for _, x := range c.inputs {
		if b := x.Builtin(); !effects.IsAtom(x) && !x.IsConstant() && x.Lambda() == nil && (b == nil || !b.IsStandard() && b.Accepts(0)) {
			return true
		}
	}
	return false
}

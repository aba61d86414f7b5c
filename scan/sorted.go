package scan

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/shard"
)

// prepareKey readies c as a sort key: a name, or a lambda whose parameters name columns.
func (c *callback) prepareKey(t *lisp.Thread, e *Engine, key lisp.Value) {
	c.updater = noUpdater
	if l := key.Lambda(); l != nil {
		for _, param := range l.Params {
			c.names = append(c.names, lisp.String(param.Name))
		}
	} else if key.IsString() || key.IsSymbol() {
		c.names, key = append(c.names, key), identity
	} else {
		panic(lisp.Expected("a column's name or a lambda as a sort column", key))
	}
	c.prepareFor(t, e, "sort column", key, len(c.names))
}

// A ranking is rows in sorted order. Their positions number the shards in its list.
type ranking struct {
	shards    []*shard.Shard
	positions []order.Position
}

func (s *Scan) runSorted(t *lisp.Thread) lisp.Value {
	wanted := math.MaxInt
	if s.call.Limit >= 0 {
		wanted = s.call.Offset + min(s.call.Limit, math.MaxInt-s.call.Offset)
	}
	held := 0
	defer func() { t.Release(held) }()
	// Even with a limit of 0, an outer scan has to know whether any row passes.
	r := s.rank(t, max(wanted, 1), &held)
	f, last := s.newFold(), min(wanted, len(r.positions))
	r.positions = r.positions[min(s.call.Offset, last):last]
	s.foldSorted(t, &f, r)
	return f.finish(t)
}

func (s *Scan) directions() []bool {
	descending := make([]bool, len(s.keys))
	for i := range descending {
		descending[i] = s.call.SortKeys[i].Descending
	}
	return descending
}

// rank returns at least the first wanted rows that pass the filter. It adds to held the memory that it has counted.
func (s *Scan) rank(t *lisp.Thread, wanted int, held *int) ranking {
	if !s.filter.inAnyOrder() {
		s.report.Filter.Serial = s.filter.Cause(ordered)
	}
	for i := range s.keys {
		if s.keys[i].function(t) == nil && s.report.Filter.Serial == "" {
			s.report.Filter.Serial = "a sort column uses " + s.keys[i].Cause(ordered)
		}
	}
	if s.report.Filter.Serial == "" {
		if r, ok := s.rankByIndex(t, wanted); ok {
			return r
		}
		var r ranking
		if s.attempt(t, func() { r = s.rankInParallel(t, wanted, held) }) {
			return r
		}
	}
	var r ranking
	rows := order.NewRows(s.directions())
	s.report.Hits = 0
	var computed lisp.Hoard
	defer computed.Release(t)
	s.filterInOrder(t, nil, 0, func(_ int, in *shard.Shard, row int) {
		if len(r.shards) == 0 || r.shards[len(r.shards)-1] != in {
			r.shards = append(r.shards, in)
			hold(t, held, rows.Bytes()-*held)
		}
		computed.Start(t)
		keys := s.keysOf(t, in, row)
		if slices.ContainsFunc(keys, func(key lisp.Value) bool { return key.IsString() || !effects.IsAtom(key) }) {
			computed.AddAll(t)
		}
		rows.Add(t, order.At(len(r.shards)-1, row), keys)
	})
	r.positions = rows.Sorted(t, s.engine.Pool)
	return r
}

func hold(t *lisp.Thread, held *int, bytes int) {
	t.Hold(bytes)
	*held += bytes
}

// keysOf interprets the sort keys for one row.
func (s *Scan) keysOf(t *lisp.Thread, in *shard.Shard, row int) []lisp.Value {
	values := make([]lisp.Value, len(s.keys))
	for i := range s.keys {
		values[i] = t.Call(s.keys[i].proc, s.keys[i].cells(t, in, row, nil)...)
	}
	return values
}

// firstColumn returns the column that is the first sort key, if one is.
func (s *Scan) firstColumn(t *lisp.Thread) (int, bool) {
	if len(s.keys) > 0 {
		if i, ok := s.keys[0].function(t).root.Column(); ok {
			column := s.keys[0].columns[i]
			return column, s.table.Columns()[column].Type != shard.Any
		}
	}
	return 0, false
}

// rankByIndex walks an index in the order of the first key. It gives up if there is
// none, or if that takes many more rows than are wanted.
func (s *Scan) rankByIndex(t *lisp.Thread, wanted int) (r ranking, ok bool) {
	const maxWanted, maxSteps = 1000, 4000
	column, ok := s.firstColumn(t)
	if !ok || wanted > maxWanted {
		return r, false
	}
	walk := s.table.Ordered(t.Context(), &s.filter.condition, column, s.call.SortKeys[0].Descending)
	if walk == nil {
		return r, false
	}
	var found []shard.Position
	var last shard.Cell
	var cells []lisp.Value
	steps := 0
	for len(found) < wanted || len(s.keys) > 1 { // later keys decide among the ties of the first
		p, more := walk.Next()
		if !more {
			break
		}
		first, err := p.Shard.Get(column, p.Row)
		lisp.Check(err)
		if len(found) >= wanted && first.Compare(last) != 0 {
			break
		}
		if steps++; steps > maxSteps {
			return r, false
		}
		t.Step(1)
		if cells = s.filter.cells(t, p.Shard, p.Row, cells); t.Call(s.filter.proc, cells...).Truthy() {
			found, last = append(found, p), first
		}
	}
	lisp.Check(walk.Err())
	s.report.Index, s.report.Rows, s.report.Hits = walk.Index, steps, len(found)
	for i, p := range found {
		r.shards, r.positions = append(r.shards, p.Shard), append(r.positions, order.At(i, p.Row))
	}
	if len(s.keys) > 1 {
		rows := order.NewRows(s.directions())
		for i, p := range found {
			rows.Add(t, r.positions[i], s.keysOf(t, p.Shard, p.Row))
		}
		r.positions = rows.Sorted(t, s.engine.Pool)
	}
	return r, true
}

package scan_test

import (
	"math"
	"slices"
	"sync"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
	"github.com/memlisp/memlisp/stdlib"
)

var environment = sync.OnceValue(func() *lisp.Environment {
	return lisp.NewEnvironment(lisp.Definitions{
		Builtins: slices.Concat(library.Builtins(), builtins.Builtins()), Rewrites: builtins.Rewrites(), Libraries: stdlib.Files,
	})
})

// A model is a table as plain rows, and the scans as the manual words them.
type model struct {
	table   *shard.Table
	rows    []modelRow
	updated bool
	scale   float64 // of the greatest number that a map gave
}

type modelRow struct {
	shard   int
	old     []shard.Cell
	cells   []shard.Cell // as updated
	deleted bool
}

func newModel(table *shard.Table) *model {
	m := &model{table: table}
	for number, s := range table.Shards() {
		for row := range s.Len() {
			cells := make([]shard.Cell, len(table.Columns()))
			for i := range cells {
				cells[i], _ = s.Get(i, row)
			}
			if !s.Deleted().Has(row) {
				m.rows = append(m.rows, modelRow{shard: number, old: cells, cells: slices.Clone(cells)})
			}
		}
	}
	return m
}

// shards returns the shard of each row.
func (m *model) shards() (numbers []int) {
	for _, row := range m.rows {
		numbers = append(numbers, row.shard)
	}
	return numbers
}

// matches reports whether a table has the model's rows, as updated.
func (m *model) matches(table *shard.Table) bool {
	live := slices.DeleteFunc(slices.Clone(m.rows), func(r modelRow) bool { return r.deleted })
	return slices.EqualFunc(live, newModel(table).rows, func(a, b modelRow) bool {
		return slices.EqualFunc(a.cells, b.cells, func(x, y shard.Cell) bool { return x.Identical(y) || x.IsNaN() && y.IsNaN() })
	})
}

// call calls proc on the named columns of a row, or on nils if row is nil.
func (m *model) call(t *lisp.Thread, proc, names lisp.Value, row *modelRow) lisp.Value {
	args := names.AsList()
	for i, name := range args {
		switch {
		case name.AsName() == "$update":
			args[i] = lisp.NewBuiltin(lisp.Builtin{Params: "[changes]", Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
				return lisp.Bool(row != nil && m.update(t, row, args))
			}})
		case row == nil:
			args[i] = lisp.Nil
		default:
			args[i] = cell.Value(t, row.old[builtins.ColumnOf(m.table, name)])
		}
	}
	return t.Call(proc, args...)
}

func (m *model) update(t *lisp.Thread, row *modelRow, args []lisp.Value) (changed bool) {
	if m.updated = true; len(args) == 0 {
		changed, row.deleted = !row.deleted, true
		return changed
	}
	before := slices.Clone(row.cells)
	for pair := range slices.Chunk(args[0].AsList(), 2) {
		column := builtins.ColumnOf(m.table, pair[0])
		row.cells[column] = cell.Convert(t, pair[1], &m.table.Columns()[column])
	}
	return !row.deleted && !slices.EqualFunc(before, row.cells, shard.Cell.Identical)
}

func (m *model) measure(x lisp.Value) lisp.Value {
	switch {
	case x.IsPair():
		m.measure(x.Car())
		m.measure(x.Cdr())
	case x.IsVector():
		m.measure(lisp.List(x.Vector()...))
	case x.IsNumber() && math.Abs(x.AsFloat()) <= math.MaxFloat64:
		m.scale = max(m.scale, math.Abs(x.AsFloat()))
	}
	return x
}

func reduce(t *lisp.Thread, proc, acc, x lisp.Value) lisp.Value {
	b := proc.Builtin()
	switch {
	case proc.IsNil():
		return acc
	case b == nil || !slices.Contains([]string{"+", "*", "min", "max"}, b.Name):
		return t.Call(proc, acc, x)
	case x.IsNil():
		return acc
	case acc.IsNil():
		return t.Call(proc, x)
	}
	return t.Call(proc, acc, x)
}

// scan takes all ten arguments.
func (m *model) scan(t *lisp.Thread, args []lisp.Value) lisp.Value {
	args = slices.Clone(args)
	neutral, twoStages := args[7], !args[8].IsNil()
	accs, last, hits := []lisp.Value{neutral}, -1, 0
	feed := func(row *modelRow, shard int) {
		if hits++; twoStages && shard != last {
			accs, last = append(accs, lisp.Copy(t, neutral)), shard
		}
		accs[len(accs)-1] = reduce(t, args[6], accs[len(accs)-1], m.measure(m.call(t, args[5], args[4], row)))
	}
	for i := range m.rows {
		if m.call(t, args[3], args[2], &m.rows[i]).Truthy() {
			feed(&m.rows[i], m.rows[i].shard)
		}
	}
	if hits == 0 && args[9].Truthy() {
		feed(nil, 0)
	}
	for _, partial := range accs[1:] {
		accs[0] = reduce(t, args[8], accs[0], partial)
	}
	return accs[0]
}

// scanOrder takes all thirteen arguments.
func (m *model) scanOrder(t *lisp.Thread, args []lisp.Value) lisp.Value {
	args = slices.Clone(args)
	var hits []*modelRow
	keys := map[*modelRow][]lisp.Value{}
	for i := range m.rows {
		if row := &m.rows[i]; m.call(t, args[3], args[2], row).Truthy() {
			hits = append(hits, row)
			for key := range args[4].Items() {
				keys[row] = append(keys[row], m.sortKey(t, key, row))
			}
		}
	}
	directions := args[5].AsList()
	slices.SortStableFunc(hits, func(a, b *modelRow) int {
		for i, descending := range directions {
			x, y := keys[a][i], keys[b][i]
			if descending.Truthy() && !x.IsNil() && !y.IsNil() {
				x, y = y, x
			}
			if order := lisp.SortCompare(x, y); order != 0 {
				return order
			}
		}
		return 0
	})
	chosen := hits[min(args[6].AsCount(), len(hits)):]
	if limit := int(args[7].AsInt()); limit >= 0 {
		chosen = chosen[:min(limit, len(chosen))]
	}
	if len(hits) == 0 && args[12].Truthy() {
		chosen = []*modelRow{nil}
	}
	acc := args[11]
	for _, row := range chosen {
		acc = reduce(t, args[10], acc, m.call(t, args[9], args[8], row))
	}
	return acc
}

func (m *model) sortKey(t *lisp.Thread, key lisp.Value, row *modelRow) lisp.Value {
	if !key.IsProcedure() {
		return m.call(t, t.Lookup("values"), lisp.List(key), row)
	}
	var names []lisp.Value
	for _, param := range key.Lambda().Params {
		names = append(names, lisp.String(param.Name))
	}
	return m.call(t, key, lisp.List(names...), row)
}

// alike reports whether two values print alike, but for floats within a tolerance.
func alike(a, b lisp.Value, tolerance float64) bool {
	for a.IsPair() && b.IsPair() && alike(a.Car(), b.Car(), tolerance) {
		a, b = a.Cdr(), b.Cdr()
	}
	switch {
	case a.Kind() != b.Kind() || a.IsPair():
		return false
	case a.IsVector():
		return alike(lisp.List(a.Vector()...), lisp.List(b.Vector()...), tolerance)
	case a.IsRecord():
		return alike(lisp.List(a.RecordFields()...), lisp.List(b.RecordFields()...), tolerance)
	case a.IsHashTable():
		// The parts of a key may differ as 1 does from 1.0.
		keysA, valuesA := entries(a)
		keysB, valuesB := entries(b)
		return lisp.Equal(keysA, keysB) && alike(valuesA, valuesB, tolerance)
	case a.IsFloat() && tolerance > 0 && (tolerance > 1e290 || math.Abs(a.Float()-b.Float()) <= tolerance):
		return true
	}
	return a.String() == b.String()
}

func entries(table lisp.Value) (keys, values lisp.Value) {
	keys, values = lisp.Empty, lisp.Empty
	for key, value := range table.HashTable().All {
		keys, values = lisp.Cons(key, keys), lisp.Cons(value, values)
	}
	return keys, values
}

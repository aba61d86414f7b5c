package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/parallel"
)

// result returns what folding the tally's rows would make of start, which it changes if the reduce would.
func (a *aggregation) result(t *lisp.Thread, s *Scan, tally *tally, start lisp.Value) lisp.Value {
	var e edit
	switch {
	case a.byKey && start.IsNil():
		return a.newTable(t, tally).Value()
	case a.byKey:
		return s.reduce.apply(t, lisp.Copy(t, start), a.newTable(t, tally).Value())
	case a.table == expr.HashTable:
		a.addToTable(t, tally, start.HashTable())
	case a.table == expr.Bins:
		bins, index := start.Vector(), make([]lisp.Value, 1)
		for g := range tally.keys.Len() {
			if tally.keys.Key(g, index); start.IsConstant() || uint64(index[0].Int()) >= uint64(len(bins)) {
				decline()
			}
			bin := &bins[index[0].Int()]
			e.set(bin, a.update(t, &e, tally, g, *bin))
		}
	default:
		start = a.update(t, &e, tally, 0, start)
	}
	e.apply()
	return start
}

// update returns old with a group folded in.
func (a *aggregation) update(t *lisp.Thread, e *edit, tally *tally, g int, old lisp.Value) lisp.Value {
	t.Step(1)
	leaves := a.shape.appendLeaves(tally.room[:0], old)
	for i := range leaves {
		switch part := &a.aggregates[i]; {
		case a.trusts && !leaves[i].Truthy():
			decline()
		case part.reset:
			leaves[i], _ = part.start.Literal()
		default:
			leaves[i] = part.result(t, tally.accumulators[i], g, leaves[i:i+1])
		}
	}
	tally.room = leaves
	return e.replace(t, a.shape, old, leaves)
}

// newEntry returns the entry of a group whose key is new.
func (a *aggregation) newEntry(t *lisp.Thread, tally *tally, g int) lisp.Value {
	leaves := tally.room[:0]
	for i := range a.aggregates {
		var start []lisp.Value
		if a.aggregates[i].start != nil {
			start = tally.starts[i : i+1]
		}
		leaves = append(leaves, a.aggregates[i].result(t, tally.accumulators[i], g, start))
	}
	tally.room = leaves
	return a.shape.value(t, leaves)
}

// entries returns the key of each group, and then the value that entry gives it.
func (a *aggregation) entries(t *lisp.Thread, tally *tally, entry func(g int, key lisp.Value) lisp.Value) []lisp.Value {
	t.AllocN(tally.keys.Len(), lisp.HashEntrySize)
	items, parts := make([]lisp.Value, 2*tally.keys.Len()), make([]lisp.Value, len(a.keys))
	for from, to := range parallel.Spans(t, tally.keys.Len()) {
		for g := from; g < to; g++ {
			tally.keys.Key(g, parts)
			items[2*g] = a.keyShape.value(t, parts)
			items[2*g+1] = entry(g, items[2*g])
		}
	}
	return items
}

func (a *aggregation) newTable(t *lisp.Thread, tally *tally) *lisp.HashTable {
	return lisp.HashTableOf(a.entries(t, tally, func(g int, _ lisp.Value) lisp.Value { return a.newEntry(t, tally, g) }))
}

func (a *aggregation) addToTable(t *lisp.Thread, tally *tally, table *lisp.HashTable) {
	var e edit
	items := a.entries(t, tally, func(g int, key lisp.Value) lisp.Value {
		if old, present := table.Get(key); present {
			return a.update(t, &e, tally, g, old)
		}
		return a.newEntry(t, tally, g)
	})
	if e.apply(); table.Len() == 0 {
		table.Adopt(items)
		return
	}
	for from, to := range parallel.Spans(t, len(items)) {
		for i := from; i < to; i += 2 {
			table.Set(items[i], items[i+1])
		}
	}
}

// result returns the fold of a group's values, after the one value in start if there is one.
func (part *aggregate) result(t *lisp.Thread, a *group.Accumulator, g int, start []lisp.Value) lisp.Value {
	if part.op == group.Collect {
		return appendAll(t, slices.Concat(start, a.Items(g)))
	}
	result := a.Result(t, g)
	switch {
	case part.strict && (a.Nils().Has(g) || len(start) > 0 && start[0].IsNil()):
		return lisp.Nil
	case len(start) > 0:
		return part.op.Combine(t, start[0], result)
	}
	return result
}

// appendAll is append on one or more lists, in linear time.
func appendAll(t *lisp.Thread, lists []lisp.Value) lisp.Value {
	result := lists[len(lists)-1]
	for i := len(lists) - 2; i >= 0; i-- {
		items := lists[i].AsList()
		t.AllocN(len(items), lisp.PairSize)
		t.Step(1)
		result = lisp.ListOnto(items, result)
	}
	return result
}

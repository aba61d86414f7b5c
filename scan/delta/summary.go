package delta

import (
	"runtime"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// A summary is the groups of many rows, in the order of their keys.
type summary struct {
	rows    []int64
	keys    []*relation.Array
	results []*relation.Array // of the aggregates that have keepers
	slots   slots
}

func (g *grouping) load(t *lisp.Thread, run *relation.Run) whole {
	w := g.input.load(t, run)
	sum := g.summarize(t, w)
	n, all := len(sum.rows), run.Rows(len(sum.rows))
	g.directory, g.groups, g.vacant, g.slots = newDirectory(), make([]group, n), nil, sum.slots
	g.touched, g.spellings, g.values = nil, nil, nil
	for id, rows := range sum.rows {
		g.setKeys(t, &sum, id)
		g.key = appendKeys(g.key[:0], g.keys)
		account(t, g.groupBytes())
		g.groups[id] = group{rows: rows, form: formOf(g.keys)}
		g.directory.add(g.key, int32(id), n-id)
	}
	var columns []*relation.Column
	for _, key := range sum.keys {
		columns = append(columns, all.Spread(key))
	}
	for i := range g.aggregates {
		a := &g.aggregates[i]
		if a.keeper != nil {
			a.keeper.load(t, w, w.get(g.keys...), w.get(a.input)[0])
			account(t, n*lisp.ValueSize)
			a.results = make([]lisp.Value, n)
			for id := range a.results {
				a.results[id] = sum.results[0].At(id)
			}
			sum.results = sum.results[1:]
		}
		columns = append(columns, all.Spread(run.Boxed(t, n, func(id int) lisp.Value { return g.result(t, a, int32(id)) })))
	}
	return newWhole(all, g.outputs, columns, placing{columns: columns[:len(g.keys)], spell: appendValues})
}

// absorb takes in the latest change of a source, a group at a time.
func (g *grouping) absorb(t *lisp.Thread, s *source, rows int) {
	spend(t, rows)
	for _, sign := range []int{removed, added} {
		inRun(t, func(run *relation.Run) {
			sum := g.summarize(t, g.input.applyAll(t, s.changed(run, sign)))
			spend(t, singleRow*len(sum.rows))
			for from, rows := range sum.rows {
				g.setKeys(t, &sum, from)
				id := int(g.touch(t))
				g.groups[id].rows += int64(sign) * rows
				for i := range g.width {
					g.slots.merge(t, id*g.width+i, &sum.slots, from*g.width+i, sign)
				}
			}
		})
	}
}

// setKeys puts the keys of a group into the registers.
func (g *grouping) setKeys(t *lisp.Thread, sum *summary, id int) {
	t.Step(1)
	for i, key := range g.keys {
		*key = sum.keys[i].At(id)
	}
}

func (g *grouping) summarize(t *lisp.Thread, w whole) (sum summary) {
	keys, inputs := w.get(g.keys...), make([]*relation.Column, len(g.aggregates))
	var calls []tabulate.Call
	var kept []*relation.Column
	for i, a := range g.aggregates {
		if a.input != nil {
			inputs[i] = w.get(a.input)[0]
		}
		if a.keeper != nil {
			calls, kept = append(calls, tabulate.Call{Name: a.name, Inputs: inputs[i : i+1]}), append(kept, inputs[i])
		}
	}
	reads := slices.DeleteFunc(slices.Concat(keys, inputs), func(c *relation.Column) bool { return c == nil })
	w.rows.Share(t, keys, reads, kept)
	groups := tabulate.By(t, w.rows, keys)
	calls = append(calls, tabulate.Call{Name: "count"}, tabulate.Call{Name: "min", Inputs: []*relation.Column{groups.Column}})
	rows, columns := tabulate.Table(t, w.rows, keys, calls)
	arrays := rows.ValuesOf(t, columns)
	last := len(arrays) - 2
	sum.keys, sum.results, sum.rows = arrays[:len(keys)], arrays[len(keys):last], arrays[last].Ints
	ids := relation.Allocate[uint32](t, w.rows.Run, groups.Count)
	for id, number := range arrays[last+1].Ints {
		ids[number] = uint32(id)
	}
	sum.slots = g.addUp(t, w.rows, &sum, keys, inputs, ids)
	return sum
}

// addUp fills the slots of a summary's groups, in parallel. Ids has the place among them of each number.
func (g *grouping) addUp(t *lisp.Thread, rows *relation.Relation, sum *summary, keys, inputs []*relation.Column, ids []uint32) slots {
	groups := tabulate.By(t, rows, keys)
	walk := rows.Walk(t, append(slices.Concat(keys, inputs), groups.Column)...)
	const rowsPerGroup = 8 // each stretch has the slots of all groups
	stretches := walk.Stretches(min(runtime.GOMAXPROCS(0), 1+rows.Len(t)/rowsPerGroup/max(len(sum.rows), 1)))
	partials := make([]slots, max(len(stretches), 1))
	rows.Run.Hold(t, len(partials)*len(sum.rows)*g.width*slotBytes)
	for i := range partials {
		partials[i].grow(len(sum.rows) * g.width)
	}
	walk.Tasks(t, len(stretches), func(r *relation.Reader, task int) {
		number, places := groups.Numberer(), make([]int, min(expr.BatchSize, rows.Len(t)))
		for part := range stretches[task] {
			for n := range r.Batches(&stretches[task][part]) {
				numbers := number(r)[:n]
				for i, key := range keys {
					checkKeys(r, key, sum.keys[i], numbers, ids)
				}
				for i, number := range numbers {
					places[i] = int(ids[number]) * g.width
				}
				for i, a := range g.aggregates {
					if a.tally != nil {
						a.tally.addBatch(r.Thread, &partials[task], places[:n], a.offset, r.Read(inputs[i]))
					}
				}
			}
		}
	})
	for i := range partials[1:] {
		for at := range partials[0].all {
			t.Step(1)
			partials[0].merge(t, at, &partials[1+i], at, added)
		}
	}
	return partials[0]
}

// checkKeys makes sure that each row of a batch has the very key that its group shows.
func checkKeys(r *relation.Reader, key *relation.Column, shown *relation.Array, numbers, ids []uint32) {
	exact := func(typ shard.Type) bool { return typ != shard.Float && typ != shard.Any }
	if key.Type != 0 && exact(key.Type) || exact(shown.Type) && r.Read(key).Type == shown.Type {
		return
	}
	for i, v := range r.Read(key).Values() {
		if v.IsNumber() && !identical(v, shown.At(int(ids[numbers[i]]))) {
			lisp.Fail(blurredKeys)
		}
	}
}

package tabulate

import (
	"math"
	"runtime"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A numbering numbers the keys of a stretch of rows: unboxed until a second type turns up.
type numbering struct {
	from, to int // the rows
	typed    *group.Typed
	boxed    *group.Index // its numbers follow those of typed
	held     int
}

// add numbers a batch.
func (n *numbering) add(in *relation.Reader, v *expr.Vec, out []uint32) {
	plain := v.Type != shard.Any && !v.Exact.Any()
	if n.typed == nil && n.boxed == nil && plain && v.Type != 0 {
		n.typed = group.NewTyped(v.Type, n.to-n.from)
	}
	if n.boxed == nil && plain && n.typed != nil && (v.Type == 0 || v.Type == n.typed.Values.Type) {
		n.typed.NumberAll(v, out, n.to-in.First)
		return
	}
	if n.boxed == nil {
		n.boxed = group.NewIndex(n.to - n.from)
	}
	n.boxed.NumberAll(v, in.Live, out)
	for i, first := 0, uint32(n.values().Len()); i < len(out); i++ {
		out[i] += first
	}
}

func (n *numbering) values() *shard.Vector {
	if n.typed == nil {
		return new(shard.Vector)
	}
	return &n.typed.Values
}

func (n *numbering) others() []lisp.Value {
	if n.boxed == nil {
		return nil
	}
	return n.boxed.Values()
}

func (n *numbering) charge(t *lisp.Thread, run *relation.Run) {
	bytes := 0
	if n.typed != nil {
		bytes = n.typed.Bytes()
	}
	if n.boxed != nil {
		bytes += n.boxed.Bytes()
	}
	if bytes > n.held {
		run.Hold(t, bytes-n.held)
		n.held = bytes
	}
}

// codeByHashing codes any key by its rank among the distinct ones, which does not depend on how the work is cut.
func codeByHashing(t *lisp.Thread, r *relation.Relation, key *relation.Column) *code {
	run, w := r.Run, r.Walk(t, key)
	stretches := w.Stretches(run.Engine.Pool.Size(runtime.GOMAXPROCS(0), r.Len(t)*key.Cost()))
	run.Hold(t, 4*r.Len(t))
	numbers, numberings := make([]uint32, r.Len(t)), make([]numbering, len(stretches))
	w.Tasks(t, len(stretches), func(in *relation.Reader, task int) {
		parts, n := stretches[task], &numberings[task]
		n.from, n.to = parts[0].First, parts[len(parts)-1].First+parts[len(parts)-1].Count
		for i := range parts {
			for count := range in.Batches(&parts[i]) {
				n.add(in, in.Read(key), numbers[in.First:][:count])
				n.charge(in.Thread, run)
			}
		}
	})
	all := concatenated(t, run, numberings)
	blurred := all.Type == shard.Any || slices.ContainsFunc(all.Floats, func(x float64) bool { return x == 0 && math.Signbit(x) }) ||
		slices.ContainsFunc(numberings, func(n numbering) bool { return n.boxed != nil })
	distinct, ranks := rank(t, run, all)
	for _, n := range numberings {
		run.Release(t, n.held)
		run.Engine.Pool.EachSpan(t, n.to-n.from, func(_ *lisp.Thread, from, to int) {
			span := numbers[n.from+from : n.from+to]
			relation.LookUp(span, ranks, span)
		})
		ranks = ranks[n.values().Len()+len(n.others()):]
	}
	c := &relation.Code{Size: max(distinct.Len(), 1), NilLast: distinct.Len() > 0 && distinct.Nils.Has(distinct.Len()-1)}
	c.Open = func() func(*relation.Reader, []uint32) {
		locator := r.Locator()
		return func(in *relation.Reader, out []uint32) {
			first, rows := locator.Locate(in)
			if rows == nil {
				copy(out, numbers[first:])
			}
			for i, row := range rows {
				out[i] = numbers[row]
			}
		}
	}
	return &code{c, func(numbers *relation.Column) []*relation.Column {
		values := run.Lookup(distinct, numbers)
		if values.Type == 0 {
			values.Type = key.Type
		}
		return []*relation.Column{values}
	}, blurred}
}

// concatenated returns the values of one numbering after the other.
func concatenated(t *lisp.Thread, run *relation.Run, numberings []numbering) *relation.Array {
	var pieces []*relation.Array
	for i := range numberings {
		t.Poll()
		n := &numberings[i]
		if values := n.values(); values.Type.UsesInts() && values.Len() > 0 {
			pieces = append(pieces, relation.Ints(values.Type, values.Ints, values.Nils))
		} else if values.Len() > 0 {
			pieces = append(pieces, &relation.Array{Vector: *values})
		}
		if others := n.others(); len(others) > 0 {
			pieces = append(pieces, run.Boxed(t, len(others), func(i int) lisp.Value { return others[i] }))
		}
	}
	return run.Concat(t, pieces)
}

// rank returns the distinct values in order, each as it first appears, and the place there of each value.
func rank(t *lisp.Thread, run *relation.Run, all *relation.Array) (distinct *relation.Array, ranks []uint32) {
	n, pool := all.Len(), run.Engine.Pool
	run.Hold(t, 28*n)
	defer run.Release(t, 28*n)
	sorted := order.Sort(t, pool, []order.Column{{Vector: all.Vector, Boxed: all.Boxed}})
	if sorted == nil {
		sorted = relation.Counting(n, 1)
	}
	t.Poll()
	ranks = make([]uint32, n)
	if all.Type == shard.Any {
		// Unequal values may tie in a sort, so equal ones need not lie side by side.
		index := group.NewIndex(n)
		for _, i := range sorted {
			t.Step(1)
			ranks[i] = index.Number(all.Boxed[i])
		}
		return run.Boxed(t, len(index.Values()), func(i int) lisp.Value { return index.Values()[i] }), ranks
	}
	distinct, byPlace := run.Pick(t, all, sorted), make([]uint32, n)
	present := n - distinct.Nils.Count()
	switch all.Type {
	case shard.Float:
		distinct.Floats = compact(t, distinct.Floats, present, byPlace, func(a, b float64) bool { return a == b || math.IsNaN(a) })
	case shard.String:
		distinct.Strings = compact(t, distinct.Strings, present, byPlace, func(a, b string) bool { return a == b })
	default:
		distinct.Ints = compact(t, distinct.Ints, present, byPlace, func(a, b int64) bool { return a == b })
	}
	if distinct.Nils = nil; present < n {
		distinct.Nils.Set(distinct.Len() - 1)
	}
	pool.EachSpan(t, n, func(_ *lisp.Thread, from, to int) {
		for place := from; place < to; place++ {
			ranks[sorted[place]] = byPlace[place]
		}
	})
	return distinct, ranks
}

// compact drops the repeats among sorted values, of which those from present on are nils, and sets where each has gone.
func compact[T any](t *lisp.Thread, values []T, present int, places []uint32, same func(earlier, later T) bool) []T {
	kept := 0
	for from, to := range parallel.Spans(t, len(values)) {
		for i := from; i < to; i++ {
			if i == 0 || i == present || i < present && !same(values[kept-1], values[i]) {
				values[kept] = values[i]
				kept++
			}
			places[i] = uint32(kept - 1)
		}
	}
	return values[:kept]
}

package tabulate

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// witnesses marks the groups that have a value of the wanted truth.
type witnesses struct {
	x      *relation.Column
	wanted bool
	found  shard.Bitmap
}

func (w *witnesses) add(r *relation.Reader, groups []uint32) {
	var hits expr.Mask
	if v := r.Condition(w.x); w.wanted {
		hits.And(r.Live, v.Truth())
	} else {
		hits.Without(present(r, v, &hits), v.Truth())
	}
	for i := range hits.All() {
		g := groupAt(groups, i)
		w.found[g/64] |= 1 << (g % 64)
	}
}

func (w *witnesses) merge(_ *lisp.Thread, later tally) {
	for i, word := range later.(*witnesses).found {
		w.found[i] |= word
	}
}

// witnessing returns the aggregate that gives wanted if some value has that truth.
func witnessing(wanted bool) aggregate {
	return func(j *job, call Call) func() *relation.Array {
		tally := need(j, tallyKey{kind: call.Name, x: call.Inputs[0]}, 1, func() *witnesses {
			return &witnesses{call.Inputs[0], wanted, make(shard.Bitmap, shard.Words(j.groups.Count))}
		})
		return func() *relation.Array {
			j.run.Hold(j.t, 8*j.groups.Count)
			a := &relation.Array{Type: shard.Bool, Ints: make([]int64, j.groups.Count), Max: 1}
			found := tally().found
			for g := range a.Ints {
				if found.Has(g) == wanted {
					a.Ints[g] = 1
				}
			}
			return a
		}
	}
}

var anyTrue, allTrue = witnessing(true), witnessing(false)

// ends keeps the first or last value of each group that is not nil.
type ends struct {
	x      *relation.Column
	last   bool
	values []lisp.Value
	places []uint16 // for the last: where it lies in the batch
}

func (e *ends) add(r *relation.Reader, groups []uint32) {
	v := r.Read(e.x)
	live := present(r, v, new(expr.Mask))
	if !e.last {
		for i := range live.All() {
			if g := groupAt(groups, i); e.values[g].IsNil() {
				e.values[g] = v.At(i)
			}
		}
		return
	}
	for i := range live.All() {
		e.places[groupAt(groups, i)] = uint16(i)
	}
	for i := range live.All() {
		if g := groupAt(groups, i); int(e.places[g]) == i {
			e.values[g] = v.At(i)
		}
	}
}

func (e *ends) merge(_ *lisp.Thread, later tally) {
	for g, x := range later.(*ends).values {
		if !x.IsNil() && (e.last || e.values[g].IsNil()) {
			e.values[g] = x
		}
	}
}

func ending(last bool) aggregate {
	return func(j *job, call Call) func() *relation.Array {
		n := j.groups.Count
		tally := need(j, tallyKey{kind: call.Name, x: call.Inputs[0]}, lisp.ValueSize+2, func() *ends {
			return &ends{call.Inputs[0], last, make([]lisp.Value, n), make([]uint16, n)}
		})
		return func() *relation.Array {
			values := tally().values
			return j.run.Boxed(j.t, n, func(g int) lisp.Value { return values[g] })
		}
	}
}

var first, last = ending(false), ending(true)

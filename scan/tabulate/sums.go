package tabulate

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// counts counts the rows of each group, or those in which x is not nil.
type counts struct {
	x      *relation.Column
	counts []uint32
}

const fewGroups = 64

func (c *counts) add(r *relation.Reader, groups []uint32) {
	var room expr.Mask
	if groups == nil {
		live := r.Live
		if c.x != nil {
			live = present(r, r.Read(c.x), &room)
		}
		c.counts[0] += uint32(live.Count())
		return
	}
	if c.x != nil {
		nils := room.And(r.Live, r.Read(c.x).Nils)
		if 2*nils.Count() > len(groups) {
			for i := range room.Without(r.Live, nils).All() {
				c.counts[groups[i]]++
			}
			return
		}
		for i := range nils.All() {
			c.counts[groups[i]]--
		}
	}
	if g, ok := group.Prevailing(groups, &room); ok {
		c.counts[g] += uint32(len(groups) - room.Count())
		for i := range room.All() {
			c.counts[groups[i]]++
		}
		return
	}
	if len(c.counts) <= fewGroups {
		// With four counts for each group, a row need not wait for its neighbour's.
		var ways [fewGroups][4]uint32
		for ; len(groups) >= 4; groups = groups[4:] {
			ways[groups[0]%fewGroups][0]++
			ways[groups[1]%fewGroups][1]++
			ways[groups[2]%fewGroups][2]++
			ways[groups[3]%fewGroups][3]++
		}
		for g := range c.counts {
			c.counts[g] += ways[g][0] + ways[g][1] + ways[g][2] + ways[g][3]
		}
	}
	counts := c.counts
	for _, g := range groups {
		counts[g]++
	}
}

func (c *counts) merge(_ *lisp.Thread, later tally) {
	for g, n := range later.(*counts).counts {
		c.counts[g] += n
	}
}

// count asks for the number of rows or, if x is set, of its values.
func (j *job) count(x *relation.Column) func() *counts {
	if x != nil && !mayBeNil(j.t, j.rows, x) {
		x = nil
	}
	result := need(j, tallyKey{kind: "count", x: x}, 4, func() *counts { return &counts{x, make([]uint32, j.groups.Count)} })
	if x == nil {
		j.touched = func() shard.Bitmap {
			touched := make(shard.Bitmap, shard.Words(j.groups.Count))
			for g, n := range result().counts {
				touched[g/64] |= uint64(min(n, 1)) << (g % 64)
			}
			return touched
		}
	}
	return result
}

func mayBeNil(t *lisp.Thread, r *relation.Relation, c *relation.Column) bool {
	_, stored := c.Stored()
	return !stored || r.Bounds(t, c).Nils > 0
}

func count(j *job, call Call) func() *relation.Array {
	var x *relation.Column
	if len(call.Inputs) > 0 {
		x = call.Inputs[0]
	}
	result := j.count(x)
	return func() *relation.Array { return j.naturals(result().counts) }
}

func (j *job) naturals(counts []uint32) *relation.Array {
	j.run.Hold(j.t, 8*len(counts))
	a := &relation.Array{Type: shard.Int, Ints: make([]int64, len(counts)), Max: int64(j.rows.Len(j.t))}
	j.run.Engine.Pool.EachSpan(j.t, len(counts), func(_ *lisp.Thread, from, to int) { kernel.Widen(counts[from:to], 0, a.Ints[from:to]) })
	return a
}

// folds keeps a sum, product, minimum or maximum for each group.
type folds struct {
	*group.Accumulator
	x       *relation.Column
	count   int
	numeric bool // true counts as 1
	room    *expr.Vec
}

func (f *folds) add(r *relation.Reader, groups []uint32) {
	v := r.Read(f.x)
	if f.numeric && !v.IsNumber() {
		if f.room == nil {
			f.room = new(expr.Vec)
		}
		v = AsNumbers(v, r.Live, f.room)
	}
	f.Add(r.Thread, group.Batch{Values: v, Live: r.Live, Groups: groups, Count: f.count})
}

func (f *folds) merge(t *lisp.Thread, later tally) {
	f.Merge(t, later.(*folds).Accumulator, nil, f.count)
}

// AsNumbers returns v with 1 for true and 0 for false, in room if it has any.
func AsNumbers(v *expr.Vec, live *expr.Mask, room *expr.Vec) *expr.Vec {
	switch v.Type {
	case shard.Bool:
		room.View(shard.Vector{Type: shard.Int, Ints: v.Ints()}, 0, 1)
		room.Nils = v.Nils
		return room
	case shard.Any:
		values := room.NewValues(v.Len())
		for i := range live.All() {
			if values[i] = v.At(i); values[i] == lisp.True {
				values[i] = lisp.Int(1)
			} else if values[i] == lisp.False {
				values[i] = lisp.Int(0)
			}
		}
		return room.SetValues(values, live)
	}
	return v
}

func (j *job) fold(op group.Op, x *relation.Column) func() *folds {
	result := need(j, tallyKey{kind: string(rune(op)), x: x}, 9, func() *folds {
		f := &folds{Accumulator: group.NewAccumulator(op), x: x, count: j.groups.Count, numeric: op == group.Sum || op == group.Product}
		f.Expect(f.count)
		return f
	})
	if j.touched == nil {
		j.touched = func() shard.Bitmap { return result().Touched() }
	}
	return result
}

func folding(op group.Op) aggregate {
	empty := map[group.Op]lisp.Value{group.Sum: lisp.Int(0), group.Product: lisp.Int(1)}[op]
	return func(j *job, call Call) func() *relation.Array {
		result := j.fold(op, call.Inputs[0])
		return func() *relation.Array {
			f := result()
			if a := f.typed(op); a != nil {
				return a
			}
			// A group without rows must not bring in a second type.
			touched := f.Touched()
			return j.run.Boxed(j.t, f.count, func(g int) lisp.Value {
				if x := f.Result(j.t, g); !x.IsNil() || f.count > 1 && !touched.Has(g) {
					return x
				}
				return empty
			})
		}
	}
}

// typed returns the results without boxing them, or nil if they have several types.
func (f *folds) typed(op group.Op) *relation.Array {
	values, used, ok := f.Typed()
	if !ok {
		return nil
	}
	for g := 0; op != group.Sum && g < len(used); g++ {
		if !used[g] {
			values.Nils.Set(g)
		}
	}
	for g := range f.Nils().All() {
		if op == group.Sum && !used[g] && values.Type != shard.Int {
			return nil
		}
	}
	if values.Type == shard.Float {
		return relation.Floats(values.Floats, values.Nils)
	}
	return relation.Ints(values.Type, values.Ints, values.Nils)
}

func average(j *job, call Call) func() *relation.Array {
	sums, counts := j.fold(group.Sum, call.Inputs[0]), j.count(call.Inputs[0])
	return func() *relation.Array {
		f, n := sums(), counts().counts
		switch totals, _, _ := f.Typed(); totals.Type {
		case shard.Float:
			return j.floats(func(g int) (float64, bool) { return totals.Floats[g] / float64(n[g]), n[g] > 0 })
		case shard.Int:
			return j.floats(func(g int) (float64, bool) { return float64(totals.Ints[g]) / float64(n[g]), n[g] > 0 })
		}
		return j.run.Boxed(j.t, f.count, func(g int) lisp.Value {
			switch total := f.Result(j.t, g); {
			case total.IsNil():
				return total
			case total.IsNumber():
				return lisp.Float(total.AsFloat() / float64(n[g]))
			default:
				return lisp.Div(j.t, total, lisp.Int(int64(n[g])))
			}
		})
	}
}

// floats returns the array of each group's result, which is nil unless ok. It calls result in parallel.
func (j *job) floats(result func(g int) (x float64, ok bool)) *relation.Array {
	floats, nils := relation.Allocate[float64](j.t, j.run, j.groups.Count), j.run.NewMarks(j.t, j.groups.Count)
	j.run.Engine.Pool.EachSpan(j.t, len(floats), func(_ *lisp.Thread, from, to int) {
		for first := from; first < to; first += expr.BatchSize {
			var missing expr.Mask
			some := floats[first:min(first+expr.BatchSize, to)]
			for i := range some {
				if x, ok := result(first + i); ok {
					some[i] = x
				} else {
					missing.Set(i)
				}
			}
			nils.Put(first, len(some), &missing)
		}
	})
	return relation.Floats(floats, nils.Bitmap())
}

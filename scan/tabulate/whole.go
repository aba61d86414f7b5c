package tabulate

import (
	"math"
	"math/bits"
	"reflect"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// The aggregates in this file need all values of a group at once.

// A copier is a tally that writes each batch to its place in something that all stretches share.
type copier func(r *relation.Reader, groups []uint32)

func (c copier) add(r *relation.Reader, groups []uint32) { c(r, groups) }
func (copier) merge(*lisp.Thread, tally)                 {}

// values asks for the value of x in each row.
func (j *job) values(x *relation.Column) func() *relation.Array {
	j.packed = true
	b := j.run.NewBuilder(j.rows.Len(j.t))
	need(j, tallyKey{kind: "values", x: x, unique: len(j.makers) + 1}, 0, func() copier {
		return func(r *relation.Reader, _ []uint32) { b.Put(r.Thread, r.First, r.Read(x)) }
	})
	return func() *relation.Array { return b.Array(j.t) }
}

// bucket asks for the group of each row.
func (j *job) bucket() {
	if j.byRow == nil {
		j.run.Hold(j.t, 4*j.rows.Len(j.t))
		j.byRow, j.packed = make([]int32, j.rows.Len(j.t)), true
		need(j, tallyKey{kind: "groups"}, 0, func() copier {
			return func(r *relation.Reader, groups []uint32) {
				out := j.byRow[r.First:][:len(groups)]
				for i, g := range groups {
					out[i] = int32(g)
				}
			}
		})
	}
}

// byGroup returns each group's values in row order, as a function of its number.
// They are the caller's to change. Rows in skipped are left out.
func byGroup[T any](j *job, values []T, skipped shard.Bitmap) func(g int) []T {
	t, pool, count := j.t, j.run.Engine.Pool, j.groups.Count
	working := 4*len(values) + group.LayoutBytes(len(values), count)
	j.run.Hold(t, working+int(reflect.TypeFor[T]().Size())*len(values))
	defer j.run.Release(t, working)
	groups := slices.Clone(j.byRow)
	for row := range skipped.All() {
		groups[row] = int32(count) // one more group takes them
	}
	layout, out := group.NewLayout(t, pool, groups, count+1), make([]T, len(values))
	pool.EachSpan(t, len(values), func(_ *lisp.Thread, from, to int) {
		for row := from; row < to; row++ {
			out[layout.Places[row]] = values[row]
		}
	})
	starts := layout.Starts
	return func(g int) []T { return out[starts[g]:starts[g+1]] }
}

// eachGroup calls do for ranges of groups, in parallel.
func (j *job) eachGroup(do func(t *lisp.Thread, from, to int)) {
	const mostTasks = 16
	n := j.groups.Count
	tasks := min(n, mostTasks)
	parallel.Each(j.t, j.run.Engine.Pool.Size(tasks, j.rows.Len(j.t)), tasks, func(t *lisp.Thread, task int) {
		do(t, task*n/tasks, (task+1)*n/tasks)
	})
}

func boxed(j *job, a *relation.Array) []lisp.Value {
	if a.Type == shard.Any {
		return a.Boxed
	}
	j.run.Hold(j.t, lisp.ValueSize*a.Len())
	values := make([]lisp.Value, a.Len())
	for i := range values {
		values[i] = a.At(i)
	}
	return values
}

func list(j *job, call Call) func() *relation.Array {
	j.bucket()
	values := j.values(call.Inputs[0])
	var keep func() *relation.Array
	if len(call.Inputs) > 1 {
		keep = j.values(call.Inputs[1])
	}
	return func() *relation.Array {
		var skipped shard.Bitmap
		if keep != nil {
			kept := keep()
			for row := range kept.Len() {
				if !kept.At(row).Truthy() {
					skipped.Set(row)
				}
			}
		}
		items := byGroup(j, boxed(j, values()), skipped)
		return j.run.Boxed(j.t, j.groups.Count, func(g int) lisp.Value { return j.t.List(items(g)...) })
	}
}

func fold(j *job, call Call) func() *relation.Array {
	j.bucket()
	rows := j.count(nil)
	values, proc, neutral := j.values(call.Inputs[0]), call.Params[0].AsProcedure(), call.Params[1]
	return func() *relation.Array {
		a, counts := values(), rows().counts
		items := byGroup(j, boxed(j, a), a.Nils)
		return j.run.Boxed(j.t, j.groups.Count, func(g int) lisp.Value {
			if counts[g] == 0 && len(counts) > 1 {
				return lisp.Nil
			}
			result := lisp.Copy(j.t, neutral)
			for _, x := range items(g) {
				result = j.t.Call2(proc, result, x)
			}
			return result
		})
	}
}

func quantile(j *job, call Call) func() *relation.Array {
	p := 0.5
	if len(call.Params) > 0 {
		if p = call.Params[0].AsFloat(); !(0 <= p && p <= 1) {
			panic(lisp.Expected("a quantile from 0 to 1", call.Params[0]))
		}
	}
	j.bucket()
	values := j.values(call.Inputs[0])
	return func() *relation.Array {
		switch a := values(); a.Type {
		case shard.Float:
			return quantiles(j, byGroup(j, a.Floats, a.Nils), p)
		case shard.Int:
			return quantiles(j, byGroup(j, a.Ints, a.Nils), p)
		default:
			items := byGroup(j, boxed(j, a), a.Nils)
			return j.run.Boxed(j.t, j.groups.Count, func(g int) lisp.Value { return boxedQuantile(j.t, items(g), p) })
		}
	}
}

// placeOf returns where a quantile of n sorted values lies: at a place, and some of the way to the next.
func placeOf(p float64, n int) (int, float64) {
	place, fraction := math.Modf(p * float64(n-1))
	return int(place), fraction
}

func between(low, high, fraction float64) float64 {
	if fraction == 0 || low == high {
		return low
	}
	if gap := high - low; !math.IsInf(gap, 0) {
		return low + float64(gap*fraction)
	}
	return float64(low*(1-fraction)) + float64(high*fraction)
}

func quantiles[T int64 | float64](j *job, items func(g int) []T, p float64) *relation.Array {
	results := make([]float64, j.groups.Count)
	j.eachGroup(func(t *lisp.Thread, from, to int) {
		for g := from; g < to; g++ {
			all := items(g)
			if len(all) == 0 {
				continue
			}
			place, fraction := placeOf(p, len(all))
			ordered := slices.DeleteFunc(all, func(x T) bool { return math.IsNaN(float64(x)) }) // NaN sorts last
			if results[g] = math.NaN(); place < len(ordered) && (fraction == 0 || place+1 < len(ordered)) {
				selectPlace(t, ordered, place)
				if results[g] = float64(ordered[place]); fraction > 0 {
					results[g] = between(results[g], float64(slices.Min(ordered[place+1:])), fraction)
				}
			}
		}
	})
	return j.floats(func(g int) (float64, bool) { return results[g], len(items(g)) > 0 })
}

// selectPlace puts the value at a place that sorting would put there, and none that is less behind it.
func selectPlace[T int64 | float64](t *lisp.Thread, values []T, place int) {
	const few = 12
	for tries := 2 * bits.Len(uint(len(values))); len(values) > few && tries > 0; tries-- {
		t.Poll()
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		less := partition(values, func(x T) bool { return x < pivot })
		if place < less {
			values = values[:less]
			continue
		}
		if less == 0 {
			if less = partition(values, func(x T) bool { return x == pivot }); place < less {
				return
			}
		}
		values, place = values[less:], place-less
	}
	slices.Sort(values)
}

// partition moves the values that pass to the front, without branches, and counts them.
func partition[T any](values []T, passes func(T) bool) (n int) {
	for i, x := range values {
		values[i], values[n] = values[n], x
		step := 0
		if passes(x) {
			step = 1
		}
		n += step
	}
	return n
}

// boxedQuantile serves numbers of several types, dates, timestamps and durations.
func boxedQuantile(t *lisp.Thread, values []lisp.Value, p float64) lisp.Value {
	if len(values) == 0 {
		return lisp.Nil
	}
	slices.SortFunc(values, func(a, b lisp.Value) int { t.Step(1); return lisp.SortCompare(a, b) })
	place, fraction := placeOf(p, len(values))
	low, high := values[place], values[min(place+1, len(values)-1)]
	switch {
	case low.IsDate() && high.IsDate():
		return lisp.Date(low.Date() + int64(float64(high.Date()-low.Date())*fraction))
	case low.IsTimestamp(), low.IsDuration():
		return lisp.Add(t, low, lisp.Mul(t, lisp.Sub(t, high, low), lisp.Float(fraction)))
	}
	return lisp.Float(between(low.AsFloat(), high.AsFloat(), fraction))
}

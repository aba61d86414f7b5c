package tabulate

import (
	"math"
	"math/bits"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

func quantile(j *job, call Call) func() *relation.Array {
	p := 0.5
	if len(call.Params) > 0 {
		if p = call.Params[0].AsFloat(); !(0 <= p && p <= 1) {
			panic(lisp.Expected("a quantile from 0 to 1", call.Params[0]))
		}
	}
	return func() *relation.Array {
		a, results := j.layOut(call.Inputs[0]), relation.Allocate[lisp.Value](j.t, j.run, j.groups.Count)
		j.layout().EachGroup(j.t, j.run.Engine.Pool, func(t *lisp.Thread) func(g, from, to int) {
			find := neighbours(t, j.run, a)
			return func(g, from, to int) {
				if n := to - from - countMarks(a.Nils, from, to); n > 0 {
					place, fraction := math.Modf(p * float64(n-1))
					low, high := find(from, to, int(place), n)
					results[g] = interpolate(t, low, high, fraction)
				}
			}
		})
		return j.run.Boxed(j.t, len(results), func(g int) lisp.Value { return results[g] })
	}
}

func countMarks(b shard.Bitmap, from, to int) (n int) {
	for w := from / 64; w < min(shard.Words(to), len(b)); w++ {
		word := b[w] >> max(from-64*w, 0) << max(from-64*w, 0)
		n += bits.OnesCount64(word << max(64*w+64-to, 0))
	}
	return n
}

// neighbours returns a function for one goroutine. Of the n values that are not nil in a
// range of a, it gives the one that sorts to a place, and the next or else the same again.
func neighbours(t *lisp.Thread, run *relation.Run, a *relation.Array) func(from, to, place, n int) (low, high lisp.Value) {
	switch {
	case a.Type == shard.Float:
		s := &selector[float64]{t: t, run: run, values: a.Floats, nils: a.Nils, least: math.Inf(-1), greatest: math.Inf(1), box: lisp.Float}
		return s.find
	case a.Type.UsesInts():
		s := &selector[int64]{t: t, run: run, values: a.Ints, nils: a.Nils, least: math.MinInt64, greatest: math.MaxInt64}
		s.box = func(x int64) lisp.Value { return expr.Box(a.Type, x) }
		return s.find
	}
	sorter := run.Sorter([]*relation.Array{a}, []bool{false})
	return func(from, to, place, n int) (low, high lisp.Value) {
		run.Hold(t, 20*(to-from))
		defer run.Release(t, 20*(to-from))
		sorted := sorter.Sort(t, from, to)
		return a.At(int(sorted[place])), a.At(int(sorted[min(place+1, n-1)]))
	}
}

// interpolate returns what lies some of the way from one number, date, timestamp or duration to the next.
func interpolate(t *lisp.Thread, low, high lisp.Value, fraction float64) lisp.Value {
	switch {
	case low.IsDate() && high.IsDate():
		return lisp.Date(low.Date() + int64(float64(high.Date()-low.Date())*fraction))
	case low.IsTimestamp(), low.IsDuration():
		return lisp.Add(t, low, lisp.Mul(t, lisp.Sub(t, high, low), lisp.Float(fraction)))
	}
	return lisp.Float(between(low.AsFloat(), high.AsFloat(), fraction))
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

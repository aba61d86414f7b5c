package window

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// A total is what a group's values so far come to.
type total[T kernel.Number] struct {
	value T
	count int64
}

// running returns the fold of all rows so far, by row, or nil if that needs boxed values or another order.
func (f frame) running(d fold, x *relation.Column) *relation.Array {
	if f.order != nil {
		return nil
	}
	x, about := tabulate.Typed(f.t, f.rows, x)
	results, ok := d.unboxed(about, f.len())
	switch {
	case !ok:
		return nil
	case results.Type != shard.Float:
		results.Ints, results.Nils = accumulate(f, d, d.ints(), x, (*expr.Vec).Ints)
	default:
		var room expr.Vec
		results.Floats, results.Nils = accumulate(f, d, d.floats(), x, func(v *expr.Vec) []float64 {
			return tabulate.AsNumbers(v, nil, &room).Floats()
		})
	}
	if about.Exact != nil && !d.average {
		results.Exact = f.beforeFloats(about)
	}
	return &results
}

// beforeFloats marks the rows up to which their group has had only nils and integers.
func (f frame) beforeFloats(a *relation.Array) shard.Bitmap {
	marks, floats := f.newMarks(), allocate[uint8](f, f.groups.Count)
	var room expr.Vec
	f.inOrder(func(r *relation.Reader, groups []uint32) {
		var inexact, exact expr.Mask
		v := a.View(r.First, len(groups), &room)
		inexact.Without(inexact.Without(r.Live, v.Nils), v.Exact)
		for i, g := range groups {
			floats[g] |= uint8(inexact[i/64] >> (i % 64) & 1)
			exact[i/64] |= uint64(floats[g]^1) << (i % 64)
		}
		marks.Put(r.First, len(groups), &exact)
	})
	return marks.Bitmap()
}

func accumulate[T kernel.Number](f frame, d fold, alg algebra[T], x *relation.Column, unbox func(*expr.Vec) []T) (results []T, nils shard.Bitmap) {
	results, totals := allocate[T](f, f.len()), allocate[total[T]](f, f.groups.Count)
	for g := range totals {
		totals[g].value = alg.identity
	}
	f.inOrder(func(r *relation.Reader, groups []uint32) {
		v := r.Read(x)
		values, out := unbox(v), results[r.First:][:len(groups)]
		switch {
		case v.Nils.Any():
			for i, g := range groups {
				s := &totals[g]
				if !v.Nils.Has(i) {
					s.value, s.count = alg.combine(s.value, values[i]), s.count+1
				}
				if s.count == 0 {
					nils.Set(r.First + i)
				} else if out[i] = s.value; d.average {
					out[i] /= T(s.count)
				}
			}
		case d.average:
			advance(totals, groups, values, out, func(s *total[T], x T) T { s.value += x; return s.value / T(s.count) })
		case d.op == group.Sum:
			advance(totals, groups, values, out, func(s *total[T], x T) T { s.value += x; return s.value })
		case d.op == group.Product:
			advance(totals, groups, values, out, func(s *total[T], x T) T { s.value *= x; return s.value })
		case d.op == group.Min:
			advance(totals, groups, values, out, func(s *total[T], x T) T { s.value = min(s.value, x); return s.value })
		default:
			advance(totals, groups, values, out, func(s *total[T], x T) T { s.value = max(s.value, x); return s.value })
		}
	}, x)
	return results, nils
}

// advance is small enough to be inlined, and step with it.
func advance[T kernel.Number](totals []total[T], groups []uint32, values, out []T, step func(s *total[T], x T) T) {
	for i, g := range groups {
		s := &totals[g]
		s.count++
		out[i] = step(s, values[i])
	}
}

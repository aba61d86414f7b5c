package window

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// Edge returns the first or last n rows of each group or, if n is negative, all but
// those. It reads from that end, and stops once every group has its rows.
func Edge(t *lisp.Thread, r *relation.Relation, keys []*relation.Column, last bool, rows lisp.Value) *relation.Relation {
	switch n := count(rows); {
	case n == 0:
		return r.Head(t, 0)
	case len(keys) > 0:
		return newFrame(t, r, tabulate.By(t, r, keys)).edge(last, n)
	case n > 0 && last:
		return r.Tail(t, n)
	case n > 0:
		return r.Head(t, n)
	case last:
		return r.Slice(t, 0, r.Len(t)+n)
	default:
		return r.Slice(t, -n, r.Len(t))
	}
}

func (f frame) edge(last bool, n int) *relation.Relation {
	w, number := f.rows.Walk(f.t, f.groups.Column), f.groups.Numberer()
	seen, open, edge := allocate[int32](f, f.groups.Count), f.groups.Count, int32(max(n, -n))
	parts := slices.All(w.Parts)
	if last {
		parts = slices.Backward(w.Parts)
	}
	var kept []int32
	w.With(f.t, func(r *relation.Reader) {
		var groups []uint32
		for _, p := range parts {
			groups = groups[:0]
			for range r.Batches(&p) {
				groups = append(groups, number(r)...)
			}
			before := len(kept)
			for i := range groups {
				if last {
					i = len(groups) - 1 - i
				}
				count := &seen[groups[i]]
				if atEdge := *count < edge; atEdge == (n > 0) {
					kept = append(kept, int32(p.First+i))
				}
				if *count++; *count == edge {
					open--
				}
			}
			if f.rows.Run.Hold(f.t, 8*(len(kept)-before)); open == 0 && n > 0 {
				return
			}
		}
	})
	if last {
		slices.Reverse(kept)
	}
	return f.rows.Subset(f.t, kept)
}

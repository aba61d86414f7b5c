package window

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/reshape"
)

// An ordering is sort keys with their directions. Rows keep one of each, so that layouts can be shared.
type ordering struct {
	keys       []*relation.Column
	descending []bool
}

// sortedBy returns the frame whose groups are stably sorted by some keys.
func (f frame) sortedBy(keys []*relation.Column, descending []bool) frame {
	if reshape.KnownInOrder(f.t, f.rows, keys, descending) {
		return f
	}
	known := relation.Keep(f.rows, (*ordering)(nil), func() *[]*ordering { return new([]*ordering) })
	i := slices.IndexFunc(*known, func(o *ordering) bool { return slices.Equal(o.keys, keys) && slices.Equal(o.descending, descending) })
	if i < 0 {
		i, *known = len(*known), append(*known, &ordering{keys, descending})
	}
	f.order = (*known)[i]
	return f
}

func (f frame) inRowOrder() frame { return newFrame(f.t, f.rows, f.groups) }

// sortedLayout sorts one group at a time, which fits the cache where all rows do not.
func (f frame) sortedLayout() *group.Layout {
	plain, keys := f.inRowOrder(), make([]*relation.Array, len(f.order.keys))
	for i, key := range f.order.keys {
		keys[i] = plain.layOut(key)
	}
	layout, moved := plain.layout(), allocate[int32](f, f.len())
	f.sortGroups(layout, keys, f.order.descending, func(t *lisp.Thread, first int, sorted []int32) {
		for from, to := range parallel.Spans(t, len(sorted)) {
			for i := from; i < to; i++ {
				moved[sorted[i]] = int32(first + i)
			}
		}
	})
	if layout.Places == nil {
		return &group.Layout{Places: moved, Starts: layout.Starts}
	}
	places := allocate[int32](f, f.len())
	f.pool().EachSpan(f.t, len(places), func(_ *lisp.Thread, from, to int) {
		for i, place := range layout.Places[from:to] {
			places[from+i] = moved[place]
		}
	})
	f.rows.Run.Release(f.t, 4*len(moved))
	return &group.Layout{Places: places, Starts: layout.Starts}
}

// sortGroups calls do for each group, in parallel, with its first place and all its places
// in the order of the keys, which are laid out.
func (f frame) sortGroups(layout *group.Layout, keys []*relation.Array, descending []bool, do func(t *lisp.Thread, first int, sorted []int32)) {
	run := f.rows.Run
	layout.EachGroup(f.t, f.pool(), func(t *lisp.Thread) func(_, from, to int) {
		sorter := run.Sorter(keys, descending)
		return func(_, from, to int) {
			if to-from > parallel.SpanSize {
				run.Hold(t, 20*(to-from))
				defer run.Release(t, 20*(to-from))
			}
			do(t, from, sorter.Sort(t, from, to))
		}
	})
}

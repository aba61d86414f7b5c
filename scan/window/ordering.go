package window

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/reshape"
	"github.com/memlisp/memlisp/shard"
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
	layout, moved := plain.layout(), allocate[int32](f, f.len(), 4)
	f.sortGroups(layout, keys, f.order.descending, func(t *lisp.Thread, s sortedGroup) {
		for from, to := range parallel.Spans(t, s.to-s.from) {
			for i := from; i < to; i++ {
				moved[s.from+s.index(i)] = int32(s.from + i)
			}
		}
	})
	if layout.Places == nil {
		return &group.Layout{Places: moved, Starts: layout.Starts}
	}
	places := allocate[int32](f, f.len(), 4)
	f.pool().EachSpan(f.t, len(places), func(_ *lisp.Thread, from, to int) {
		for i, place := range layout.Places[from:to] {
			places[from+i] = moved[place]
		}
	})
	f.rows.Run.Release(f.t, 4*len(moved))
	return &group.Layout{Places: places, Starts: layout.Starts}
}

// A sortedGroup is the places of a group, its part of each key, and the order of those.
type sortedGroup struct {
	from, to int
	keys     []order.Column
	sorted   []int32 // nil if they are in order
}

// index returns where, within the group, the values lie that sort to place i.
func (s *sortedGroup) index(i int) int {
	if s.sorted == nil {
		return i
	}
	return int(s.sorted[i])
}

// sortGroups calls do for each group, in parallel. The keys are laid out.
func (f frame) sortGroups(layout *group.Layout, keys []*relation.Array, descending []bool, do func(*lisp.Thread, sortedGroup)) {
	layout.EachGroup(f.t, f.pool(), func(t *lisp.Thread, _, from, to int) {
		s := sortedGroup{from: from, to: to, keys: make([]order.Column, len(keys))}
		for i, key := range keys {
			s.keys[i] = section(key, from, to)
			s.keys[i].Descending = descending[i]
		}
		if to-from > parallel.SpanSize {
			f.rows.Run.Hold(t, 20*(to-from))
			defer f.rows.Run.Release(t, 20*(to-from))
		}
		s.sorted = order.Sort(t, f.pool(), s.keys)
		do(t, s)
	})
}

// section returns some places of a.
func section(a *relation.Array, from, to int) (values order.Column) {
	switch values.Type = a.Type; a.Type {
	case shard.Any:
		values.Boxed = a.Boxed[from:to]
	case shard.String:
		values.Strings = a.Strings[from:to]
	case shard.Float:
		values.Floats = a.Floats[from:to]
	default:
		values.Ints = a.Ints[from:to]
	}
	for i := from; a.Nils != nil && i < to; i++ {
		if a.Nils.Has(i) {
			values.Nils.Set(i - from)
		}
	}
	return values
}

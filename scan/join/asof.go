package join

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A timeline holds the rows of an index one group after the other, each in the order of time.
//
// Rows of different groups come mixed, so a binary search would miss the cache at nearly
// every step. Instead each group's span of time is cut into equal slots of a few rows.
type timeline struct {
	typ    shard.Type
	rows   []int32 // by place
	groups []history

	// The times by place: as integers in the same order if their type allows, or else boxed.
	ticks []int64
	boxed []lisp.Value
	slots []int32 // the first place of each slot, and after each group its end
}

// A history is the places of one group.
type history struct {
	from, to    int32
	first, last int64 // tick
	slots       int   // where its own begin
	shift       uint8 // a slot is 1<<shift ticks long
}

const rowsPerSlot = 2

func newTimeline(t *lisp.Thread, x *index, time *relation.Column) *timeline {
	run, pool, n := x.rows.Run, x.rows.Run.Engine.Pool, len(x.numbers)
	times := x.rows.Values(t, time)
	run.Hold(t, 4*n+40*x.count)
	layout := x.layOut(t, untimed(times))
	l := &timeline{typ: times.Type, rows: layout.Rows(t, pool), groups: make([]history, x.count)}
	if l.typ == shard.Float || l.typ.UsesInts() {
		l.ticks, l.slots = relation.Allocate[int64](t, run, n), relation.Allocate[int32](t, run, n/rowsPerSlot+3*x.count)
	} else {
		l.boxed = relation.Allocate[lisp.Value](t, run, n)
	}
	pool.EachSpan(t, n, func(_ *lisp.Thread, from, to int) {
		for i, place := range layout.Places[from:to] {
			switch {
			case l.ticks == nil:
				l.boxed[place] = times.At(from + i)
			case l.typ == shard.Float:
				l.ticks[place] = floatTick(times.Floats[from+i])
			default:
				l.ticks[place] = times.Ints[from+i]
			}
		}
	})
	sorted := &relation.Array{Type: shard.Int, Ints: l.ticks, Boxed: l.boxed}
	if l.ticks == nil {
		sorted.Type = shard.Any
	}
	layout.EachGroup(t, pool, func(t *lisp.Thread) func(g, from, to int) {
		sorter := run.Sorter([]*relation.Array{sorted}, []bool{false})
		return func(g, from, to int) {
			if g == x.count {
				return
			}
			l.groups[g] = history{from: int32(from), to: int32(to), slots: from/rowsPerSlot + 3*g}
			if l.ticks == nil || !slices.IsSorted(l.ticks[from:to]) {
				l.sort(t, run, sorter, from, to)
			}
			if l.ticks != nil {
				l.cut(t, &l.groups[g])
			}
		}
	})
	return l
}

// untimed returns what tells the rows whose time is nil or NaN, or nil if there can be none.
func untimed(times *relation.Array) func(row int) bool {
	if times.Nils == nil && times.Type != shard.Float && times.Type != shard.Any {
		return nil
	}
	return func(row int) bool { return !isTime(times.At(row)) }
}

func isTime(x lisp.Value) bool { return !x.IsNil() && (!x.IsFloat() || !math.IsNaN(x.Float())) }

// floatTick keeps the order of floats, and makes both zeros the same.
func floatTick(f float64) int64 {
	magnitude := int64(math.Float64bits(math.Abs(f)))
	if f < 0 {
		return -magnitude
	}
	return magnitude
}

// sort puts the places of a group in the order of time.
func (l *timeline) sort(t *lisp.Thread, run *relation.Run, sorter *order.Sorter, from, to int) {
	run.Hold(t, 28*(to-from))
	defer run.Release(t, 28*(to-from))
	sorted := sorter.Sort(t, from, to)
	permute(t, l.rows, from, sorted)
	permute(t, l.ticks, from, sorted)
	permute(t, l.boxed, from, sorted)
}

// permute puts the values from first on, if there are any, into the order of their indexes in sorted.
func permute[T any](t *lisp.Thread, values []T, first int, sorted []int32) {
	if values == nil {
		return
	}
	moved := make([]T, len(sorted))
	for from, to := range parallel.Spans(t, len(sorted)) {
		relation.LookUp(sorted[from:to], values, moved[from:to])
	}
	copy(values[first:], moved)
}

// cut fills in the slots of a group.
func (l *timeline) cut(t *lisp.Thread, h *history) {
	ticks := l.ticks[h.from:h.to]
	h.first, h.last = ticks[0], ticks[len(ticks)-1]
	h.shift = uint8(bits.Len64(uint64(h.last-h.first) / uint64(len(ticks)/rowsPerSlot+1)))
	slots := l.slots[h.slots:][:h.slot(h.last)+2]
	for from, to := range parallel.Spans(t, len(ticks)) {
		for _, tick := range ticks[from:to] {
			slots[h.slot(tick)+1]++
		}
	}
	place := h.from
	for i, count := range slots {
		place += count
		slots[i] = place
	}
}

func (h *history) slot(tick int64) int { return int(uint64(tick-h.first) >> h.shift) }

// rowsAt returns the column of the rows that the given keys lead to. The last is the time.
func (l *timeline) rowsAt(x *index, keys []*relation.Column) *relation.Column {
	return x.rowsBy(keys, func() func(*relation.Reader, []int64) {
		find, s := x.searcher(keys).find, &seeker{timeline: l}
		return func(r *relation.Reader, out []int64) {
			find(r, out)
			if v := r.Read(keys[len(keys)-1]); l.ticks != nil && v.Type == l.typ {
				s.seekTicks(v, out)
			} else {
				l.seekValues(v, r.Live, out)
			}
		}
	})
}

// seekValues replaces the number of each group by the row that its time leads to.
func (l *timeline) seekValues(times *expr.Vec, live *expr.Mask, out []int64) {
	for i, g := range out {
		if out[i] = -1; g < 0 || !live.Has(i) || !isTime(times.At(i)) {
			continue
		}
		from, time := int(l.groups[g].from), times.At(i)
		if n := sort.Search(int(l.groups[g].to)-from, func(j int) bool { return lisp.Compare(l.time(from+j), time) == lisp.Greater }); n > 0 {
			out[i] = int64(l.rows[from+n-1])
		}
	}
}

// time returns the time in a place.
func (l *timeline) time(place int) lisp.Value {
	switch {
	case l.ticks == nil:
		return l.boxed[place]
	case l.typ != shard.Float:
		return expr.Box(l.typ, l.ticks[place])
	}
	tick := l.ticks[place]
	return lisp.Float(math.Copysign(math.Float64frombits(uint64(max(tick, -tick))), float64(tick)))
}

// A seeker is the room of one reader.
type seeker struct {
	*timeline
	wanted  []int64
	ranges  [][2]int32
	touched int64 // keeps the loads that warm the cache
}

// seekTicks is seekValues in stages. The loads of a stage do not wait for each other.
func (s *seeker) seekTicks(times *expr.Vec, out []int64) {
	s.ranges = append(s.ranges[:0], make([][2]int32, len(out))...)
	wanted, ranges := s.ticksOf(times, out), s.ranges
	for i, g := range out {
		if g < 0 {
			continue
		}
		if h := &s.groups[g]; h.from < h.to && h.first <= wanted[i] {
			ranges[i] = [2]int32(s.slots[h.slots+h.slot(min(wanted[i], h.last)):])
		}
	}
	for _, r := range ranges {
		s.touched += s.ticks[r[0]]
	}
	for i, r := range ranges {
		low, high := int(r[0]), int(r[1])
		for low < high {
			if middle := int(uint(low+high) / 2); s.ticks[middle] <= wanted[i] {
				low = middle + 1
			} else {
				high = middle
			}
		}
		out[i] = int64(low - 1)
	}
	for i, place := range out {
		if place >= 0 {
			out[i] = int64(s.rows[place])
		}
	}
}

// ticksOf returns the times as ticks, and takes the group from those that are nil or NaN.
func (s *seeker) ticksOf(times *expr.Vec, groups []int64) []int64 {
	relation.Fill(groups, times.Nils, -1)
	if times.Type != shard.Float {
		return times.Ints()
	}
	s.wanted = s.wanted[:0]
	for i, f := range times.Floats() {
		if s.wanted = append(s.wanted, floatTick(f)); math.IsNaN(f) {
			groups[i] = -1
		}
	}
	return s.wanted
}

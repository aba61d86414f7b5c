package join

import (
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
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
	times  *relation.Array // by row
	rows   []int32         // by place
	groups []history

	ticks []int64 // by place: the times as integers in the same order, if they have such a type
	slots []int32 // the first place of each slot, and after each group its end
}

// A history is the places of one group that have a time.
type history struct {
	from, to    int32
	first, last int64 // tick
	slots       int   // where its own begin
	shift       uint8 // a slot is 1<<shift ticks long
}

const rowsPerSlot = 2

func newTimeline(t *lisp.Thread, x *index, time *relation.Column) *timeline {
	run, n := x.rows.Run, len(x.numbers)
	run.Hold(t, 4*n+32*x.count)
	l, layout := &timeline{times: x.rows.Values(t, time), groups: make([]history, x.count)}, x.layOut(t)
	l.rows = layout.Rows(t, run.Engine.Pool)
	if l.times.Type == shard.Float || l.times.Type.UsesInts() {
		run.Hold(t, 8*n+4*(n/rowsPerSlot+3*x.count))
		l.ticks, l.slots = make([]int64, n), make([]int32, n/rowsPerSlot+3*x.count)
		l.place(t, run.Engine.Pool, layout.Places)
	}
	if !l.cut(t, run.Engine.Pool, layout.Starts) {
		l.sort(t, x, layout)
		l.cut(t, run.Engine.Pool, layout.Starts)
	}
	return l
}

// floatTick keeps the order of floats, and makes both zeros the same.
func floatTick(f float64) int64 {
	magnitude := int64(math.Float64bits(math.Abs(f)))
	if f < 0 {
		return -magnitude
	}
	return magnitude
}

// place puts the ticks in their places.
func (l *timeline) place(t *lisp.Thread, pool parallel.Pool, places []int32) {
	pool.EachSpan(t, len(l.ticks), func(_ *lisp.Thread, from, to int) {
		for row := from; row < to; row++ {
			if l.times.Type == shard.Float {
				l.ticks[places[row]] = floatTick(l.times.Floats[row])
			} else {
				l.ticks[places[row]] = l.times.Ints[row]
			}
		}
	})
}

// sort puts each group in the order of time, which leaves NaN and nil at its end.
func (l *timeline) sort(t *lisp.Thread, x *index, layout *group.Layout) {
	run := x.rows.Run
	run.Hold(t, 20*len(l.rows))
	defer run.Release(t, 20*len(l.rows))
	byTime := order.Sort(t, run.Engine.Pool, []order.Column{{Vector: l.times.Vector, Boxed: l.times.Boxed}})
	numbers := make([]int32, len(byTime))
	run.Engine.Pool.EachSpan(t, len(byTime), func(_ *lisp.Thread, from, to int) {
		for i := from; i < to; i++ {
			numbers[i] = int32(x.numbers[byTime[i]])
		}
	})
	places := group.NewLayout(t, run.Engine.Pool, numbers, x.count).Places
	run.Engine.Pool.EachSpan(t, len(byTime), func(_ *lisp.Thread, from, to int) {
		for i := from; i < to; i++ {
			l.rows[places[i]], layout.Places[byTime[i]] = byTime[i], places[i]
		}
	})
	l.place(t, run.Engine.Pool, layout.Places)
}

// cut fills in the histories, unless it finds that some group is out of order.
func (l *timeline) cut(t *lisp.Thread, pool parallel.Pool, starts []int32) bool {
	const mostTasks = 32
	var disordered atomic.Bool
	tasks := min(len(l.groups), mostTasks)
	parallel.Each(t, pool.Size(tasks, len(l.rows)), tasks, func(t *lisp.Thread, task int) {
		for g := task * len(l.groups) / tasks; g < (task+1)*len(l.groups)/tasks && !disordered.Load(); g++ {
			h := &l.groups[g]
			*h = history{from: starts[g], to: starts[g+1], slots: int(starts[g])/rowsPerSlot + 3*g}
			for h.to > h.from && !l.hasTime(l.rows[h.to-1]) {
				h.to--
			}
			if !l.inOrder(t, h) {
				disordered.Store(true)
			} else if l.ticks != nil && h.from < h.to {
				l.cutHistory(t, h)
			}
		}
	})
	return !disordered.Load()
}

func (l *timeline) hasTime(row int32) bool { return isTime(l.times.At(int(row))) }

func isTime(x lisp.Value) bool { return !x.IsNil() && (!x.IsFloat() || !math.IsNaN(x.Float())) }

func (l *timeline) inOrder(t *lisp.Thread, h *history) bool {
	rows := l.rows[h.from:h.to]
	for from, to := range parallel.Spans(t, len(rows)) {
		from = max(from-1, 0)
		switch {
		case l.ticks == nil:
			if !slices.IsSortedFunc(rows[from:to], func(a, b int32) int { return lisp.SortCompare(l.times.At(int(a)), l.times.At(int(b))) }) {
				return false
			}
		case !slices.IsSorted(l.ticks[h.from:][from:to]): // as after a NaN, whose tick is above all others
			return false
		case l.times.Nils != nil && slices.ContainsFunc(rows[from:to], func(row int32) bool { return l.times.Nils.Has(int(row)) }):
			return false
		}
	}
	return true
}

func (l *timeline) cutHistory(t *lisp.Thread, h *history) {
	ticks := l.ticks[h.from:h.to]
	h.first, h.last = ticks[0], ticks[len(ticks)-1]
	h.shift = uint8(bits.Len64(uint64(h.last-h.first) / uint64(len(ticks)/rowsPerSlot+1)))
	slots := l.slots[h.slots:][:h.slot(h.last)+2]
	clear(slots)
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
		find, s := x.finder(keys), &seeker{timeline: l}
		return func(r *relation.Reader, out []int64) {
			find(r, out)
			if v := r.Read(keys[len(keys)-1]); l.ticks != nil && v.Type == l.times.Type {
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
		rows, time := l.rows[l.groups[g].from:l.groups[g].to], times.At(i)
		if n := sort.Search(len(rows), func(j int) bool { return lisp.Compare(l.times.At(int(rows[j])), time) == lisp.Greater }); n > 0 {
			out[i] = int64(rows[n-1])
		}
	}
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
	wanted, ranges := s.ticksOf(times, out), append(s.ranges[:0], make([][2]int32, len(out))...)
	s.ranges = ranges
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
	for i := range times.Nils.All() {
		if i < len(groups) {
			groups[i] = -1
		}
	}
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

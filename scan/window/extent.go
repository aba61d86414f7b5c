package window

import (
	"math"
	"math/bits"
	"sort"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// An extent says how far back the window of each place reaches.
type extent interface {
	// open returns a function for one goroutine. It sets out[i] to the first place in
	// the window of place from+i, all of which are in the group that begins at start.
	open() func(start, from int, out []int32)
	// most bounds the rows in a window.
	most() int
}

// lastRows is a window of so many rows.
type lastRows int

func countWindow(call tabulate.Call) lastRows {
	if n := call.Params[0]; !n.IsExact() || count(n) < 1 {
		lisp.Fail("%s: a window is a positive number of rows, or a duration with a column of times, not %v", call.Name, n)
	}
	return lastRows(count(call.Params[0]))
}

func (n lastRows) most() int { return int(n) }

func (n lastRows) open() func(start, from int, out []int32) {
	return func(start, from int, out []int32) {
		for i := range out {
			out[i] = int32(max(start, from+i+1-int(n)))
		}
	}
}

// A timeWindow holds the rows whose time is less than so many months and ticks before a row's own.
type timeWindow struct {
	name   string
	times  *relation.Array // by place
	months int32
	ticks  int64 // in the unit of the times
}

func newTimeWindow(call tabulate.Call, times *relation.Array) *timeWindow {
	w, width := &timeWindow{name: call.Name, times: times}, call.Params[0]
	var months int64
	switch typ := times.Type; {
	case width.IsInt() && (typ == shard.Int || typ == shard.Date):
		w.ticks = width.Int()
	case width.IsDuration() && (typ == shard.Timestamp || typ == shard.Date || typ == shard.Duration):
		if months, w.ticks = width.Duration(); typ == shard.Date && w.ticks > 0 {
			w.ticks = (w.ticks-1)/calendar.Day + 1
		}
	default:
		lisp.Fail("%s: cannot measure a window of %v on times such as %v; it takes a duration with dates or timestamps, or an integer with integers",
			w.name, width, times.At(0))
	}
	if w.months = int32(months); months < 0 || w.ticks < 0 || months == 0 && w.ticks == 0 || months > 0 && times.Type == shard.Duration {
		lisp.Fail("%s: expected a window of positive length, got %v", w.name, width)
	}
	return w
}

func (*timeWindow) most() int { return relation.MaxRows }

func (w *timeWindow) open() func(start, from int, out []int32) {
	var months monthCache
	return func(start, from int, out []int32) {
		times, first := w.times.Ints, start
		for i := range out {
			place := from + i
			if place > start && times[place] < times[place-1] {
				lisp.Fail("%s: the times are not sorted: %v comes after %v", w.name, w.times.At(place), w.times.At(place-1))
			}
			end := times[place]
			if w.months > 0 {
				end = months.before(w, end)
			}
			if end < math.MinInt64+w.ticks {
				out[i] = int32(start)
				continue
			}
			// Timestamps at the end of a month can move the start of the window back.
			if outside := end - w.ticks; i == 0 || first > start && times[first-1] > outside {
				first = start + sort.Search(place-start, func(j int) bool { return times[start+j] > outside })
			} else {
				for times[first] <= outside {
					first++
				}
			}
			out[i] = int32(first)
		}
	}
}

// A monthCache knows, for the days that it has met last, how many days the months before them have.
type monthCache struct {
	entries []struct{ day, length int32 }
}

// before returns the time that lies w's months before the given one.
func (c *monthCache) before(w *timeWindow, time int64) int64 {
	const size = 1 << 13
	day, unit := calendar.Date(time), int64(1)
	if w.times.Type == shard.Timestamp {
		day, unit = calendar.Timestamp(time).Date(), calendar.Day
	}
	if c.entries == nil {
		c.entries = make([]struct{ day, length int32 }, min(size, 1<<bits.Len(uint(w.times.Len()))))
	}
	e := &c.entries[int(day)&(len(c.entries)-1)]
	if e.length == 0 || e.day != int32(day) {
		earlier, ok := day.AddMonths(-w.months)
		if !ok {
			earlier = calendar.MinDate - 1
		}
		e.day, e.length = int32(day), int32(day-earlier)
	}
	return time - int64(e.length)*unit
}

package memo

import (
	"cmp"
	"slices"
	"time"
)

// entryBytes is what an entry takes beside its text and its rows.
const entryBytes = 1024

// weight returns the bytes that e counts against the budget when it has the result r.
func (e *Entry) weight(r *Result) int {
	switch {
	case e.IsView():
		return 0
	case r == nil:
		return entryBytes + len(e.Form.Text)
	}
	return entryBytes + len(e.Form.Text) + r.Bytes
}

// usefulness is the time that e has saved for each of its bytes. It fades while e is not used.
func (e *Entry) usefulness(now time.Time) float64 {
	r := e.Latest()
	if r == nil {
		return 0
	}
	idle := now.Sub(time.UnixMicro(e.used.Load())).Minutes()
	return float64(1+e.Hits()) * float64(1+r.Cost) / float64(e.weight(r)) / (1 + max(idle, 0))
}

// victims returns the least useful entries, other than spared, without which the rest fit in room.
func victims(entries []*Entry, spared *Entry, room int) []*Entry {
	for _, e := range entries {
		if e != spared {
			room -= e.weight(e.Latest())
		}
	}
	if room >= 0 {
		return nil
	}
	order := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e == spared || e.IsView() })
	worth, now := make(map[*Entry]float64, len(order)), time.Now()
	for _, e := range order {
		worth[e] = e.usefulness(now)
	}
	slices.SortStableFunc(order, func(a, b *Entry) int { return cmp.Compare(worth[a], worth[b]) })
	n := 0
	for ; n < len(order) && room < 0; n++ {
		room += order[n].weight(order[n].Latest())
	}
	return order[:n]
}

// keep gives e a result, and takes theirs from as many other entries as the budget demands.
func keep(entries []*Entry, e *Entry, r *Result, budget int) bool {
	if e.weight(r) > budget {
		e.forget()
		return false
	}
	if e.weight(r) > e.weight(e.latest.Swap(r)) {
		for _, victim := range victims(entries, e, budget-e.weight(r)) {
			victim.forget()
		}
	}
	return true
}

func (e *Entry) forget() {
	e.latest.Store(nil)
	e.saved.Store(nil)
}

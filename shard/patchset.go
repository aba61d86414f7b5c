package shard

import "sync/atomic"

// A patchSet holds new values for ascending rows.
type patchSet struct {
	rows   []uint16
	values Vector
	stats  atomic.Pointer[Stats] // measured by the first reader that asks
}

func (set *patchSet) bounds() *Stats {
	if set.stats.Load() == nil {
		set.stats.Store(new(measure(&set.values, set.values.Nils.fitted(len(set.rows)))))
	}
	return set.stats.Load()
}

// overlaid returns a new set with the patches of both, where newer wins.
func (set *patchSet) overlaid(newer *patchSet) *patchSet {
	most := len(set.rows) + len(newer.rows)
	out := &patchSet{rows: make([]uint16, 0, most), values: Vector{Type: set.values.Type}}
	out.values.Grow(most)
	// The two take turns, each with a run of patches.
	for old, next := 0, 0; old < len(set.rows) || next < len(newer.rows); {
		end := len(set.rows)
		if next < len(newer.rows) {
			end = seekMark(set.rows, old, newer.rows[next])
		}
		out.appendRange(set, old, end)
		start := next
		for old = end; next < len(newer.rows) && (old == len(set.rows) || newer.rows[next] <= set.rows[old]); next++ {
			if old < len(set.rows) && newer.rows[next] == set.rows[old] {
				old++
			}
		}
		out.appendRange(newer, start, next)
	}
	return out
}

func (set *patchSet) appendRange(src *patchSet, from, to int) {
	set.rows = append(set.rows, src.rows[from:to]...)
	set.values.AppendRange(&src.values, from, to)
}

// applyTo sets the patched rows of v.
func (set *patchSet) applyTo(v *Vector) {
	scatter(v.Ints, set.rows, set.values.Ints)
	scatter(v.Floats, set.rows, set.values.Floats)
	scatter(v.Strings, set.rows, set.values.Strings)
	set.applyToNils(&v.Nils)
}

func (set *patchSet) applyToNils(nils *Bitmap) {
	for i := 0; *nils != nil && i < len(set.rows); i++ {
		nils.Clear(int(set.rows[i]))
	}
	for i := range set.values.Nils.All() {
		if i < len(set.rows) {
			nils.Set(int(set.rows[i]))
		}
	}
}

func scatter[T any](out []T, rows []uint16, values []T) {
	for i, value := range values {
		out[rows[i]] = value
	}
}

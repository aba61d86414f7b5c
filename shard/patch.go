package shard

import "sync/atomic"

// A part is one column of one version of a shard: a source, the rows that have
// changed since, and on top of them the latest single updates. It is immutable
// but for the cache of what all that folds to.
type part struct {
	source  *Source
	patches *patchSet
	log     *patchLog
	logged  int    // how many entries of the log this version has
	bounds  *Stats // of the patched values; nil if there are none
	folded  atomic.Pointer[Source]
}

// A patchSet holds new values for ascending rows.
type patchSet struct {
	rows   []uint16
	values Vector
}

func (p *part) patched() bool { return p.bounds != nil }

// pending returns at least the number of patched rows.
func (p *part) pending() int {
	if p.patches == nil {
		return p.logged
	}
	return p.logged + len(p.patches.rows)
}

// patchOf returns the row's new value, if it has one.
func (p *part) patchOf(row int) (Cell, bool) {
	if p.log != nil {
		if place := p.log.find(row, p.logged); place >= 0 {
			return p.log.values.get(place), true
		}
	}
	if set := p.patches; set != nil {
		if i := findMark(set.rows, row); i < len(set.rows) && int(set.rows[i]) == row {
			return set.values.Get(i), true
		}
	}
	return Cell{}, false
}

func (p *part) get(row int) Cell {
	if p.patched() {
		if c, ok := p.patchOf(row); ok {
			return c
		}
	}
	return p.source.get(row)
}

// settled returns p without patches if a reader has already folded them.
func (p *part) settled() *part {
	if folded := p.folded.Load(); folded != nil {
		return &part{source: folded}
	}
	return p
}

// updated returns p, which has size rows, with new values in the given
// ascending rows. It keeps neither slice.
func (p *part) updated(size int, rows []uint16, values *Vector) (*part, error) {
	p = p.settled()
	next := &part{source: p.source, bounds: p.bounds.including(values)}
	// A log is of no more use when it is full, or goes on with entries that were rolled back.
	if len(rows) == 1 && (p.log == nil || p.log.values.used == p.logged && p.logged < logSize) {
		if next.patches, next.log, next.logged = p.patches, p.log, p.logged+1; next.log == nil {
			next.log = &patchLog{values: newTailBuffer(values.Type, logSize)}
		}
		next.log.add(rows[0], values)
		return next, nil
	}
	next.patches = p.allPatches().overlaid(&patchSet{rows, *values})
	if len(next.patches.rows) <= size/32 {
		return next, nil
	}
	if err := p.source.ready(); err != nil {
		return nil, err
	}
	return &part{source: next.fold(size)}, nil
}

// allPatches returns the patches with those of the log sorted in, or nil.
func (p *part) allPatches() *patchSet {
	if p.log == nil {
		return p.patches
	}
	set := p.log.sorted(p.logged)
	if p.patches == nil {
		return set
	}
	return p.patches.overlaid(set)
}

// overlaid returns a new set with the patches of both, where newer wins. The
// receiver may be nil.
func (set *patchSet) overlaid(newer *patchSet) *patchSet {
	if set == nil {
		return &patchSet{cloneExact(newer.rows), newer.values.Clone()}
	}
	// Each patch comes from a place in set or, counting on from there, in newer.
	places := make([]int32, 0, len(set.rows)+len(newer.rows))
	old := 0
	for i, row := range newer.rows {
		for ; old < len(set.rows) && set.rows[old] <= row; old++ {
			if set.rows[old] < row {
				places = append(places, int32(old))
			}
		}
		places = append(places, int32(len(set.rows)+i))
	}
	for ; old < len(set.rows); old++ {
		places = append(places, int32(old))
	}
	a, b := &set.values, &newer.values
	out := &patchSet{interleave(set.rows, newer.rows, places), Vector{
		Type: a.Type, Ints: interleave(a.Ints, b.Ints, places),
		Floats: interleave(a.Floats, b.Floats, places), Strings: interleave(a.Strings, b.Strings, places),
	}}
	for i := 0; (a.Nils != nil || b.Nils != nil) && i < len(places); i++ {
		if place := int(places[i]); place < len(set.rows) && a.Nils.Has(place) || b.Nils.Has(place-len(set.rows)) {
			out.values.Nils.Set(i)
		}
	}
	return out
}

// interleave returns the elements at the given places of a followed by b.
func interleave[T any](a, b []T, places []int32) []T {
	if len(a) == 0 {
		return nil
	}
	out := make([]T, len(places))
	for i, place := range places {
		if int(place) < len(a) {
			out[i] = a[place]
		} else {
			out[i] = b[int(place)-len(a)]
		}
	}
	return out
}

package shard

import (
	"slices"
	"sync/atomic"
)

// maxRecent is how many single updates are chained before they are sorted in.
const maxRecent = 24

// A part is one column of one version of a shard: a source, the rows that have
// changed since, and on top of them the latest single updates. It is immutable
// but for the cache of what all that folds to.
type part struct {
	source  *Source
	patches *patchSet
	recent  *patch
	bounds  *Stats // of the patched values; nil if there are none
	folded  atomic.Pointer[Source]
}

// A patchSet holds new values for ascending rows.
type patchSet struct {
	rows   []uint16
	values Vector
}

// A patch is one new value in a chain, newest first.
type patch struct {
	older *patch
	value Cell
	// filter has bit row%64 set for each row from here to the end of the chain.
	filter uint64
	row    uint16
	length uint16
}

func (p *part) patched() bool { return p.bounds != nil }

// pending returns at least the number of patched rows.
func (p *part) pending() int {
	n := 0
	if p.patches != nil {
		n = len(p.patches.rows)
	}
	if p.recent != nil {
		n += int(p.recent.length)
	}
	return n
}

// patchOf returns the row's new value, if it has one.
func (p *part) patchOf(row int) (Cell, bool) {
	for r := p.recent; r != nil && r.filter>>(row%64)&1 != 0; r = r.older {
		if int(r.row) == row {
			return r.value, true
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
	if len(rows) == 1 && (p.recent == nil || p.recent.length < maxRecent) {
		next.patches = p.patches
		next.recent = &patch{older: p.recent, value: values.Get(0), filter: 1 << (rows[0] % 64), row: rows[0], length: 1}
		if p.recent != nil {
			next.recent.filter |= p.recent.filter
			next.recent.length += p.recent.length
		}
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

// allPatches returns the patches with the recent ones sorted in, or nil.
func (p *part) allPatches() *patchSet {
	if p.recent == nil {
		return p.patches
	}
	chain := make([]*patch, 0, maxRecent)
	for r := p.recent; r != nil; r = r.older {
		chain = append(chain, r)
	}
	slices.SortStableFunc(chain, func(a, b *patch) int { return int(a.row) - int(b.row) })
	chain = slices.CompactFunc(chain, func(a, b *patch) bool { return a.row == b.row })
	set := &patchSet{rows: make([]uint16, len(chain)), values: Vector{Type: p.source.typ}}
	set.values.Grow(len(chain))
	for i, r := range chain {
		set.rows[i] = r.row
		set.values.Append(r.value)
	}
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
	n := len(set.rows) + len(newer.rows)
	out := &patchSet{rows: make([]uint16, 0, n), values: Vector{Type: newer.values.Type}}
	out.values.Grow(n)
	take := func(src *patchSet, from, to int) {
		if from < to {
			out.rows = append(out.rows, src.rows[from:to]...)
			out.values.AppendRange(&src.values, from, to)
		}
	}
	done := 0
	for i, row := range newer.rows {
		place := seekMark(set.rows, done, row)
		take(set, done, place)
		out.rows = append(out.rows, row)
		out.values.Append(newer.values.Get(i))
		if done = place; done < len(set.rows) && set.rows[done] == row {
			done++
		}
	}
	take(set, done, len(set.rows))
	return out
}

package shard

import "sync/atomic"

// A part is one column of one version of a shard: a source, the rows that have
// changed since, and on top of them the latest single updates. It is immutable
// but for the cache of what all that folds to.
type part struct {
	source  *Source
	patches *patchSet
	log     *patchLog
	logged  int // how many entries of the log this version has
	folded  atomic.Pointer[Source]
}

func (p *part) patched() bool { return p.patches != nil || p.log != nil }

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

// adopt makes a new part the same as old, less the patches that a reader has folded.
func (p *part) adopt(old *part) {
	if p.source = old.folded.Load(); p.source == nil {
		p.source, p.patches, p.log, p.logged = old.source, old.patches, old.log, old.logged
	}
}

// updated returns s with new values in some columns of the given ascending rows.
func (s *Shard) updated(rows []uint16, columns []int, values []Vector) (*Shard, error) {
	next, parts := s.successor(), make([]part, len(columns))
	next.parts = cloneExact(s.parts)
	for i, column := range columns {
		next.parts[column] = &parts[i]
		parts[i].adopt(s.parts[column])
		if err := parts[i].update(s.rows, rows, &values[i]); err != nil {
			return nil, err
		}
		if parts[i].source != s.parts[column].source {
			next.dropHeads() // they may hold the old source
		}
	}
	return next, nil
}

// update gives a new part, which has size rows, new values in the given
// ascending rows. It keeps neither slice.
func (p *part) update(size int, rows []uint16, values *Vector) error {
	few := size / 32
	// A log is of no more use when it is full, or goes on with entries that were rolled back.
	if p.log != nil && (len(rows) > 1 || p.logged == logSize || p.log.values.used > p.logged) {
		p.patches, p.log, p.logged = p.allPatches(), nil, 0
	}
	switch {
	case len(rows) == 1 && (p.patches == nil || len(p.patches.rows) <= few):
		if p.log == nil {
			p.log = &patchLog{values: newTailBuffer(values.Type, logSize)}
		}
		p.log.add(rows[0], values)
		p.logged++
		return nil
	case p.patches != nil && len(rows) < size:
		p.patches = p.patches.overlaid(&patchSet{rows: rows, values: *values})
	case len(rows) <= few:
		p.patches = &patchSet{rows: cloneExact(rows), values: values.Clone()}
	default:
		return p.rewrite(size, &patchSet{rows: rows, values: *values})
	}
	if len(p.patches.rows) <= few {
		return nil
	}
	return p.rewrite(size, p.patches)
}

// rewrite gives a new part without a log a source that has a set folded in, in place of its patches.
func (p *part) rewrite(size int, set *patchSet) error {
	if err := p.source.ready(); err != nil {
		return err
	}
	p.source, p.patches = p.source.with(set, size), nil
	return nil
}

// allPatches returns the patches with those of the log sorted in, or nil.
func (p *part) allPatches() *patchSet {
	switch {
	case p.log == nil:
		return p.patches
	case p.patches == nil:
		return p.log.sorted(p.logged)
	}
	return p.patches.overlaid(p.log.sorted(p.logged))
}

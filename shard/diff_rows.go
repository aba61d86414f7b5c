package shard

import (
	"math"
	"slices"
)

// compareShifted compares the rows of two shards with different numberings, until one of them ends.
func (d *Diff) compareShifted(a, b *walk, columns []int) error {
	s, u := a.shard(), b.shard()
	// The rows that are live on both sides are paired. The others have changed.
	room := min(s.rows-a.row, u.rows-b.row)
	ours, theirs := make([]uint16, 0, room), make([]uint16, 0, room)
	var gone, come []uint16
	i, j, oursDeleted, theirsDeleted := a.row, b.row, s.Deleted(), u.Deleted()
	for i < s.rows && j < u.rows {
		switch x, y := s.Ordinal(i), u.Ordinal(j); {
		case oursDeleted.Has(i):
			i++
		case theirsDeleted.Has(j):
			j++
		case x < y:
			gone, i = append(gone, uint16(i)), i+1
		case x > y:
			come, j = append(come, uint16(j)), j+1
		default:
			ours, theirs, i, j = append(ours, uint16(i)), append(theirs, uint16(j)), i+1, j+1
		}
	}
	a.advance(i - a.row)
	b.advance(j - b.row)
	for _, column := range columns {
		err := eachDiffering(s, u, column, ours, theirs, func(pair int) { gone, come = append(gone, ours[pair]), append(come, theirs[pair]) })
		if err != nil {
			return err
		}
	}
	d.noteAll(fromSide, s, ascending(gone))
	d.noteAll(toSide, u, ascending(come))
	return nil
}

func (d *Diff) noteAll(side int, s *Shard, rows []uint16) {
	for _, row := range rows {
		d.note(side, s, int(row))
	}
}

// compareAligned compares the rows that two shards with the same numbering both have.
func (d *Diff) compareAligned(s, u *Shard, columns []int) (err error) {
	d.changed = s.deleted.appendFlipped(d.changed[:0], u.deleted, min(s.rows, u.rows))
	for i := 0; err == nil && i < len(columns); i++ {
		if s.parts[columns[i]] != u.parts[columns[i]] {
			d.changed, err = appendDiffering(d.changed, s, u, columns[i])
		}
	}
	if len(d.changed) > 0 {
		d.changed = ascending(d.changed)
		d.noteAll(fromSide, s, d.changed)
		d.noteAll(toSide, u, d.changed)
	}
	return err
}

// appendDiffering appends the rows in which a column of two aligned shards differs.
func appendDiffering(changed []uint16, s, u *Shard, column int) ([]uint16, error) {
	n, p, q := min(s.rows, u.rows), s.parts[column], u.parts[column]
	compare := func(rows []uint16) error {
		return eachDiffering(s, u, column, rows, rows, func(i int) { changed = append(changed, rows[i]) })
	}
	if p.source != q.source && p.folded.Load() != q.source {
		err := compare(everyRow()[:n])
		return changed, err
	}
	if err := p.source.ready(); err != nil {
		return nil, err
	}
	shared := 0
	if p.log == q.log && p.source == q.source {
		shared = min(p.logged, q.logged)
	}
	for _, x := range [...]*part{p, q} {
		for _, row := range x.loggedRows()[shared:] {
			if int(row) < n && !p.get(int(row)).Identical(q.get(int(row))) {
				changed = append(changed, row)
			}
		}
		if x.patches != nil && (p.patches != q.patches || p.source != q.source) {
			end := len(x.patches.rows)
			if n < MaxRows {
				end, _ = slices.BinarySearch(x.patches.rows, uint16(n))
			}
			if err := compare(x.patches.rows[:end]); err != nil {
				return nil, err
			}
		}
	}
	return changed, nil
}

// eachDiffering calls f with each place at which two lists of ascending rows have different values.
func eachDiffering(s, u *Shard, column int, ours, theirs []uint16, f func(place int)) error {
	if len(ours) == 0 {
		return nil
	}
	one, other := encoders.Get().(*encoder), encoders.Get().(*encoder)
	defer one.release()
	defer other.release()
	x, err := s.Gather(column, ours, &one.Scratch)
	if err != nil {
		return err
	}
	y, err := u.Gather(column, theirs, &other.Scratch)
	if err != nil {
		return err
	}
	nils := x.Nils != nil || y.Nils != nil
	for i := range ours {
		var same bool
		switch {
		case nils && (x.Nils.Has(i) || y.Nils.Has(i)):
			same = x.Nils.Has(i) == y.Nils.Has(i)
		case x.Type != y.Type:
		case len(x.Ints) > 0:
			same = x.Ints[i] == y.Ints[i]
		case len(x.Floats) > 0:
			same = math.Float64bits(x.Floats[i]) == math.Float64bits(y.Floats[i])
		default:
			same = x.Strings[i] == y.Strings[i]
		}
		if !same {
			f(i)
		}
	}
	return nil
}

func (p *part) loggedRows() []uint16 {
	if p.log == nil {
		return nil
	}
	return p.log.rows[:p.logged]
}

package shard

import "slices"

// A Diff is the change from one version of a table to another. An updated row is
// in both lists, under one ordinal. Using a Diff again overwrites its slices.
type Diff struct {
	// Removed holds rows of the one version, and Added of the other, in row order.
	Removed, Added []Candidate

	rows    [2][]uint16
	changed []uint16
}

// The sides of a comparison.
const (
	fromSide = iota
	toSide
)

// Compare fills d with the rows in which two tables differ in the given columns. Rows
// correspond by ordinal, and a nil table has none. Any two tables will do, in either
// order, but the cost is that of what they do not share: between two versions of one
// table it follows the size of the change.
func (d *Diff) Compare(from, to *Table, columns []int) error {
	clear(d.Removed)
	clear(d.Added)
	d.Removed, d.Added, d.rows[fromSide], d.rows[toSide] = d.Removed[:0], d.Added[:0], d.rows[fromSide][:0], d.rows[toSide][:0]
	a, b := walkOf(from, fromSide), walkOf(to, toSide)
	for {
		skipShared(&a, &b)
		if a.done() || b.done() {
			d.takeRest(&a)
			d.takeRest(&b)
			return nil
		}
		var err error
		switch s, u := a.shard(), b.shard(); {
		case a.row == 0 && b.row == 0 && s.first == u.first && s.ordinals == u.ordinals:
			err = d.compareAligned(s, u, columns)
			a.advance(min(s.rows, u.rows))
			b.advance(min(s.rows, u.rows))
		case s.Ordinal(a.row) < u.Ordinal(b.row):
			d.take(&a)
		case s.Ordinal(a.row) > u.Ordinal(b.row):
			d.take(&b)
		default:
			err = d.compareRow(&a, &b, columns)
		}
		if err != nil {
			return err
		}
	}
}

// A walk is a position in one side of a comparison.
type walk struct {
	shards     list[*Shard]
	side       int
	place, row int
}

func walkOf(t *Table, side int) walk {
	if t == nil {
		return walk{side: side}
	}
	return walk{shards: t.shards, side: side}
}

func (w *walk) done() bool { return w.place == w.shards.len() }

func (w *walk) shard() *Shard { return w.shards.at(w.place) }

func (w *walk) advance(rows int) {
	if w.row += rows; w.row == w.shard().rows {
		w.place, w.row = w.place+1, 0
	}
}

// chunk returns the full chunk of shards that starts here, or nil.
func (w *walk) chunk() *[chunkSize]*Shard {
	if w.place%chunkSize != 0 || w.place+chunkSize >= w.shards.len() {
		return nil
	}
	return w.shards.chunks[w.place/chunkSize]
}

func skipShared(a, b *walk) {
	for a.row == 0 && b.row == 0 && !a.done() && !b.done() && a.shard() == b.shard() {
		n := 1
		if chunk := a.chunk(); chunk != nil && chunk == b.chunk() {
			n = chunkSize
		}
		a.place, b.place = a.place+n, b.place+n
	}
}

func (d *Diff) list(side int) *[]Candidate {
	if side == fromSide {
		return &d.Removed
	}
	return &d.Added
}

// note lists a row, unless it is deleted.
func (d *Diff) note(side int, s *Shard, row int) {
	if s.deleted.has(row) {
		return
	}
	list := d.list(side)
	if len(*list) == 0 || (*list)[len(*list)-1].Shard != s {
		*list = append(*list, Candidate{Shard: s})
	}
	d.rows[side] = append(d.rows[side], uint16(row))
	last, rows := &(*list)[len(*list)-1], d.rows[side]
	last.Rows = rows[len(rows)-1-len(last.Rows):]
}

func (d *Diff) take(w *walk) {
	d.note(w.side, w.shard(), w.row)
	w.advance(1)
}

func (d *Diff) takeRest(w *walk) {
	for w.row > 0 {
		d.take(w)
	}
	for list := d.list(w.side); !w.done(); w.place++ {
		*list = append(*list, Candidate{Shard: w.shard()})
	}
}

// compareRow compares two rows that have the same ordinal.
func (d *Diff) compareRow(a, b *walk, columns []int) error {
	s, u := a.shard(), b.shard()
	same := !s.deleted.has(a.row) && !u.deleted.has(b.row)
	for i := 0; same && i < len(columns); i++ {
		x, err := s.Get(columns[i], a.row)
		if err != nil {
			return err
		}
		y, err := u.Get(columns[i], b.row)
		if err != nil {
			return err
		}
		same = x.Identical(y)
	}
	if same {
		a.advance(1)
		b.advance(1)
	} else {
		d.take(a)
		d.take(b)
	}
	return nil
}

// compareAligned compares the rows that two shards with the same numbering both have.
func (d *Diff) compareAligned(s, u *Shard, columns []int) error {
	n := min(s.rows, u.rows)
	changed := s.deleted.appendFlipped(d.changed[:0], u.deleted, n)
	for _, column := range columns {
		p, q := s.parts[column], u.parts[column]
		if p == q {
			continue
		}
		if err := p.source.ready(); err != nil {
			return err
		}
		if err := q.source.ready(); err != nil {
			return err
		}
		changed = appendDiffering(changed, p, q, n, s.rows, u.rows)
	}
	slices.Sort(changed)
	d.changed = slices.Compact(changed)
	for _, row := range d.changed {
		d.note(fromSide, s, int(row))
		d.note(toSide, u, int(row))
	}
	return nil
}

// appendDiffering appends the rows below n in which two parts of the given sizes differ.
func appendDiffering(rows []uint16, p, q *part, n, pRows, qRows int) []uint16 {
	check := func(suspects []uint16) {
		for _, row := range suspects {
			if int(row) < n && !p.get(int(row)).Identical(q.get(int(row))) {
				rows = append(rows, row)
			}
		}
	}
	checkPatches := func(x *part) {
		if x.patches != nil {
			check(x.patches.rows)
		}
		check(x.loggedRows())
	}
	switch {
	case p.source == q.source && p.patches == q.patches && p.log == q.log:
		check(p.loggedRows()[min(p.logged, q.logged):])
		check(q.loggedRows()[min(p.logged, q.logged):])
	case p.source == q.source:
		checkPatches(p)
		checkPatches(q)
	case p.folded.Load() == q.source:
		checkPatches(q)
	default:
		x, y := p.vector(pRows, new(Scratch)), q.vector(qRows, new(Scratch))
		for row := range n {
			if !x.Get(row).Identical(y.Get(row)) {
				rows = append(rows, uint16(row))
			}
		}
	}
	return rows
}

func (p *part) loggedRows() []uint16 {
	if p.log == nil {
		return nil
	}
	return p.log.rows[:p.logged]
}

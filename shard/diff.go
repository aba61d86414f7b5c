package shard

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
		if s, u := a.shard(), b.shard(); a.row == 0 && b.row == 0 && s.numberedLike(u) {
			err = d.compareAligned(s, u, columns)
			a.advance(min(s.rows, u.rows))
			b.advance(min(s.rows, u.rows))
		} else {
			err = d.compareShifted(&a, &b, columns)
		}
		if err != nil {
			return err
		}
	}
}

// numberedLike reports whether two shards plainly have the same ordinals, as far as both reach.
func (s *Shard) numberedLike(u *Shard) bool {
	if s.ordinals == u.ordinals || s.ordinals == nil || u.ordinals == nil {
		return s.ordinals == u.ordinals && s.first == u.first
	}
	return s.isTail() && u.isTail() && &s.ordinals.values.Ints[0] == &u.ordinals.values.Ints[0]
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
	// Lists that have the very same chunks differ at most in their last shards.
	if x, y := &a.shards, &b.shards; a.place+a.row+b.place+b.row == 0 && x.len() == y.len() && x.len() > 1 && &x.chunks[0] == &y.chunks[0] {
		a.place, b.place = x.len()-1, y.len()-1
	}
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

func (d *Diff) takeRest(w *walk) {
	for ; w.row > 0; w.advance(1) {
		d.note(w.side, w.shard(), w.row)
	}
	for list := d.list(w.side); !w.done(); w.place++ {
		*list = append(*list, Candidate{Shard: w.shard()})
	}
}

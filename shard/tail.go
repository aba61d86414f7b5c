package shard

import "sync/atomic"

// A tailBuffer is one column of a table's newest rows. Versions of the table
// share it, each seeing its own number of rows, while the writer appends
// behind them. A place is written once, and the buffer never moves.
type tailBuffer struct {
	values Vector // as long as the buffer's capacity
	nils   []atomic.Uint64
	used   int // only the writer looks at it

	measured atomic.Pointer[measuredPrefix]
}

type measuredPrefix struct {
	Stats
	rows int
}

// newTail returns a source with the given capacity that starts with v.
func newTail(v *Vector, capacity int) *Source {
	b := newTailBuffer(v.Type, capacity)
	b.append(v, 0, v.Len())
	return &Source{typ: v.Type, tail: b}
}

func newTailBuffer(t Type, capacity int) *tailBuffer {
	b := &tailBuffer{values: Vector{Type: t}, nils: make([]atomic.Uint64, Words(capacity))}
	b.values.resize(capacity)
	return b
}

// append adds values from to to-1 of v, or as many nils if v is nil.
func (b *tailBuffer) append(v *Vector, from, to int) {
	if v == nil || v.Nils != nil {
		for i := from; i < to; i++ {
			if row := b.used + i - from; v == nil || v.Nils.Has(i) {
				b.nils[row/64].Or(1 << (row % 64))
			} else {
				b.values.Set(row, v.Get(i))
			}
		}
	} else {
		switch {
		case v.Type == Float:
			copy(b.values.Floats[b.used:], v.Floats[from:to])
		case v.Type.UsesStrings():
			copy(b.values.Strings[b.used:], v.Strings[from:to])
		default:
			copy(b.values.Ints[b.used:], v.Ints[from:to])
		}
	}
	b.used += to - from
}

// extends reports whether a version that sees some rows can append up to need in place.
func (b *tailBuffer) extends(rows, need int) bool { return b.used == rows && need <= b.values.Len() }

func (b *tailBuffer) isNil(row int) bool { return b.nils[uint(row)/64].Load()>>(uint(row)%64)&1 != 0 }

func (b *tailBuffer) get(row int) Cell {
	if b.isNil(row) {
		return Cell{}
	}
	return b.values.Get(row)
}

// prefix returns the first rows values, sharing their memory.
func (b *tailBuffer) prefix(rows int) Vector {
	v := b.values.slice(0, rows)
	for w := range Words(rows) {
		if word := b.nils[w].Load(); word != 0 {
			if v.Nils == nil {
				v.Nils = make(Bitmap, Words(rows))
			}
			v.Nils[w] = word
		}
	}
	v.Nils = v.Nils.fitted(rows)
	return v
}

// bounds sums up at least the first rows values. Readers extend the summary as
// they need it, so that inserting pays nothing for it.
func (b *tailBuffer) bounds(rows int) *Stats {
	known := b.measured.Load()
	if known != nil && known.rows >= rows {
		return &known.Stats
	}
	next := &measuredPrefix{rows: rows}
	if known == nil {
		known = &measuredPrefix{Sorted: true}
	}
	next.Stats = known.Stats
	for row := known.rows; row < rows; row++ {
		c := b.get(row)
		next.include(c)
		next.Sorted = next.Sorted && next.Nils == 0 && !next.HasNaN && c.Compare(next.Max) == 0
	}
	b.measured.Store(next)
	return &next.Stats
}

// appended returns the tail shard s with rows from to to-1 of the values
// added. values has an entry for each column, nil where the rows are nil.
func (s *Shard) appended(values []*Vector, from, to, limit int) *Shard {
	next := s.successor()
	next.rows += to - from
	shared := true
	for i, p := range s.parts {
		if p.patched() || !p.source.tail.extends(s.rows, next.rows) {
			if shared {
				next.parts, shared = cloneExact(s.parts), false
			}
			next.parts[i] = p.extensible(s.rows, next.rows, limit)
		}
		next.parts[i].source.tail.append(values[i], from, to)
	}
	return next
}

// extensible returns a part with p's first rows values whose buffer can be
// filled up to need rows. It is a new one, since what p folds to has too few rows.
func (p *part) extensible(rows, need, limit int) *part {
	next := new(part)
	if next.adopt(p); next.source.tail.extends(rows, need) {
		return next
	}
	// The buffer is full, or rows that were rolled back lie behind ours.
	v := next.source.tail.prefix(rows)
	if next.patched() {
		v = next.vector(rows, new(Scratch))
	}
	return &part{source: newTail(&v, min(max(4*need, 16), limit))}
}

package delta

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A numbering gives places ordinals that ascend with them. It leaves gaps, so a row keeps
// its ordinal unless many others come between it and its neighbour. In a nil numbering,
// each place is an ordinal.
type numbering struct {
	ordinals *ledger[int64]
	moves    int
}

// A bookmark spares a group the search for its ordinal, until some row moves.
type bookmark struct {
	ordinal int64
	moves   int
}

const (
	origin  = 1 << 61
	spacing = 1 << 28
	// When n rows have to move, they are spread over at least n²·sparseness ordinals.
	// Then the moves that one insertion causes grow only with the logarithm of the rows.
	sparseness = 1 << 6
)

// firstOrdinal returns the one that a row has at first.
func firstOrdinal(row int) int64 { return origin + int64(row)*spacing }

// newNumbering numbers some rows, and also returns the column of their ordinals.
func newNumbering(t *lisp.Thread, w whole) (*numbering, *relation.Column) {
	if w.places.ordinal {
		return nil, w.places.columns[0]
	}
	n := &numbering{ordinals: newLedger(t, w.rows, w.places, func(row int, _ []lisp.Value) int64 { return firstOrdinal(row) })}
	numbers, last := w.rows.Numbers(t), firstOrdinal(w.rows.Len(t))
	return n, integers(w.rows.Run, []*relation.Column{numbers}, func(r *relation.Reader, out *expr.Vec) *expr.Vec {
		ordinals := out.NewInts(shard.Int, r.Batch.Len(), origin, last)
		for i, row := range r.Read(numbers).Ints() {
			ordinals[i] = firstOrdinal(int(row))
		}
		return out
	})
}

// ordinal returns that of an old row.
func (n *numbering) ordinal(t *lisp.Thread, e *edit) int64 {
	switch {
	case n == nil:
		return ordinalOf(e.place)
	case e.bookmark != nil && e.bookmark.ordinal != 0 && e.bookmark.moves == n.moves:
		return e.bookmark.ordinal
	}
	ordinal, _ := n.ordinals.first(t, string(e.place))
	n.mark(e, ordinal)
	return ordinal
}

func (n *numbering) mark(e *edit, ordinal int64) {
	if e.bookmark != nil {
		*e.bookmark = bookmark{ordinal, n.moves}
	}
}

func (n *numbering) forget(t *lisp.Thread, place []byte) int64 {
	if n == nil {
		return ordinalOf(place)
	}
	return n.ordinals.remove(t, string(place))
}

// number returns new rows, given in order, with their ordinals. It puts among them the old
// rows that need another, and calls move to get the values of each.
func (n *numbering) number(t *lisp.Thread, fresh []edit, move func(ordinal int64) (values int)) []edit {
	if n == nil {
		for i := range fresh {
			fresh[i].ordinal = ordinalOf(fresh[i].place)
		}
		return fresh
	}
	numbered := make([]edit, 0, len(fresh))
	for len(fresh) > 0 {
		start, moved, low, high := len(numbered), int64(0), int64(none), int64(none)
		next := string(fresh[0].place)
		if _, ordinal, ok := n.ordinals.before(t, next); ok {
			low = ordinal
		}
		for place, ordinal := range n.ordinals.from(t, next) {
			for ; len(fresh) > 0 && string(fresh[0].place) < place; fresh = fresh[1:] {
				numbered = append(numbered, fresh[0])
			}
			if (ordinal-low)/int64(len(numbered)-start+1) > moved*sparseness {
				high = ordinal
				break
			}
			n.moves++
			moved, numbered = moved+1, append(numbered, edit{place: []byte(place), values: move(ordinal)})
		}
		if high == none {
			numbered, fresh = append(numbered, fresh...), nil
		}
		n.spread(t, numbered[start:], low, high)
	}
	return numbered
}

// spread numbers rows between two ordinals, either of which may be none.
func (n *numbering) spread(t *lisp.Thread, rows []edit, low, high int64) {
	step, gaps := int64(spacing), int64(len(rows)+1)
	if high != none {
		step = (high - low) / gaps
	}
	switch {
	case low == none && high == none:
		low = origin
	case low == none:
		step = min(step, spacing)
		low = high - gaps*step
	}
	if low+gaps*step < low {
		lisp.Fail("the ordinals are used up")
	}
	for i := range rows {
		t.Step(1)
		rows[i].ordinal = low + int64(i+1)*step
		n.ordinals.set(t, string(rows[i].place), rows[i].ordinal)
		n.mark(&rows[i], rows[i].ordinal)
	}
}

package delta

import (
	"github.com/tidwall/btree"

	"github.com/memlisp/memlisp/lisp"
)

// A numbering gives places ordinals that ascend with them. It leaves gaps, so a row keeps
// its ordinal unless many others come between it and its neighbour. In a nil numbering,
// each place is an ordinal.
type numbering struct {
	ordinals btree.Map[string, int64]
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

// ordinal returns that of an old row.
func (n *numbering) ordinal(e *edit) int64 {
	switch {
	case n == nil:
		return ordinalOf(e.place)
	case e.bookmark != nil && e.bookmark.ordinal != 0 && e.bookmark.moves == n.moves:
		return e.bookmark.ordinal
	}
	ordinal, _ := n.ordinals.Get(e.place)
	n.mark(e, ordinal)
	return ordinal
}

func (n *numbering) mark(e *edit, ordinal int64) {
	if e.bookmark != nil {
		*e.bookmark = bookmark{ordinal, n.moves}
	}
}

func (n *numbering) forget(place string) int64 {
	if n == nil {
		return ordinalOf(place)
	}
	ordinal, _ := n.ordinals.Delete(place)
	return ordinal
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
		n.ordinals.Descend(fresh[0].place, func(_ string, ordinal int64) bool { low = ordinal; return false })
		n.ordinals.Ascend(fresh[0].place, func(place string, ordinal int64) bool {
			for ; len(fresh) > 0 && fresh[0].place < place; fresh = fresh[1:] {
				numbered = append(numbered, fresh[0])
			}
			if (ordinal-low)/int64(len(numbered)-start+1) > moved*sparseness {
				high = ordinal
				return false
			}
			n.moves++
			moved, numbered = moved+1, append(numbered, edit{place: place, values: move(ordinal)})
			return true
		})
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
		n.ordinals.Load(rows[i].place, rows[i].ordinal)
		n.mark(&rows[i], rows[i].ordinal)
	}
}

// Package order sorts rows by the values of expressions.
//
// The order is that of lisp.SortCompare, with nil last in both directions, and rows
// that tie keep the order of their positions. Rows sorts everything that it is
// given. Top keeps the first few, and turns most rows away with one comparison.
package order

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// A Position names a row by the number of its shard, in any numbering that follows
// row order, and its place in that shard.
type Position = int64

// At returns the position of a row.
func At(shardNumber, row int) Position { return int64(shardNumber)*shard.MaxRows + int64(row) }

// Split is the inverse of At.
func Split(p Position) (shardNumber, row int) { return int(p / shard.MaxRows), int(p % shard.MaxRows) }

// Rows collects rows with their sort keys.
type Rows struct {
	keys []Column // the last one is the position
}

// NewRows returns no rows, to be sorted by a key for each direction.
func NewRows(descending []bool) *Rows {
	r := &Rows{keys: make([]Column, len(descending)+1)}
	for i, down := range descending {
		r.keys[i].Descending = down
	}
	r.keys[len(descending)].Type = shard.Int
	return r
}

func (r *Rows) positions() *[]Position { return &r.keys[len(r.keys)-1].Ints }

// Len returns the number of rows.
func (r *Rows) Len() int { return len(*r.positions()) }

// Bytes returns about how much memory the rows take, and sorting them will.
func (r *Rows) Bytes() int { return r.Len() * 16 * (len(r.keys) + 1) }

// Add adds one row.
func (r *Rows) Add(t *lisp.Thread, p Position, keys []lisp.Value) {
	for i, x := range keys {
		r.keys[i].add(t, x)
	}
	*r.positions() = append(*r.positions(), p)
}

// AddBatch adds the live places of a batch of the given shard.
func (r *Rows) AddBatch(t *lisp.Thread, shardNumber int, b *expr.Batch, live *expr.Mask, keys []*expr.Vec) {
	for i, v := range keys {
		r.keys[i].addBatch(t, v, live)
	}
	positions := r.positions()
	for i := range live.All() {
		*positions = append(*positions, At(shardNumber, b.Row(i)))
	}
}

// Join returns the rows of all parts, of which there must be one at least, and uses them up.
func Join(t *lisp.Thread, parts []*Rows) *Rows {
	total := 0
	for _, part := range parts[1:] {
		total += part.Len()
	}
	r := parts[0]
	for i := range r.keys {
		k := &r.keys[i]
		if k.Type != 0 && k.Type != shard.Any {
			k.Grow(total)
		}
		for _, part := range parts[1:] {
			t.Step(1)
			k.addAll(t, &part.keys[i])
			part.keys[i] = Column{}
		}
	}
	return r
}

// Sorted returns the positions of the rows in order.
func (r *Rows) Sorted(t *lisp.Thread, pool parallel.Pool) []Position {
	indexes, positions := r.sort(t, pool), *r.positions()
	sorted := make([]Position, len(indexes))
	inStretches(t, pool, len(indexes), func(_, from, to int) {
		for i := from; i < to; i++ {
			sorted[i] = positions[indexes[i]]
		}
	})
	return sorted
}

// sort returns the indexes of the rows in order.
func (r *Rows) sort(t *lisp.Thread, pool parallel.Pool) []int32 {
	keys := r.keys
	if slices.IsSorted(*r.positions()) && len(keys) > 1 {
		keys = keys[:len(keys)-1] // the sort is stable
	}
	return NewSorter(pool, keys).Sort(t, 0, r.Len())
}

package order

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// A Top collects rows that may be among the first few. From time to time it sorts
// them and drops the surplus, and the last row left becomes the one to beat.
type Top struct {
	*Rows
	count   int
	trimmed int // the number of rows after the last trim

	last     shard.Cell // the first key of the row to beat; nil while any row may
	lastAt   Position
	cutoff   expr.Cutoff
	survivor expr.Mask

	second            shard.Cell // the second key of the row to beat, if that is known
	tie, secondCutoff expr.Cutoff
}

// NewTop returns a Top for the first count rows, by at least one key.
func NewTop(descending []bool, count int) *Top { return &Top{Rows: NewRows(descending), count: count} }

// from sets the cutoff for rows at or after a position.
func (top *Top) from(p Position) {
	if !top.last.IsNil() {
		losesTies := len(top.keys) == 2 && p > top.lastAt
		top.cutoff.Set(top.last, top.keys[0].Descending, losesTies)
	}
}

// Excludes reports whether a shard has no row to offer, given the bounds of the column
// that is the first key.
func (top *Top) Excludes(shardNumber int, bounds *shard.Stats) bool {
	top.from(At(shardNumber, 0))
	best := Best(bounds, top.keys[0].Descending)
	return !top.last.IsNil() && best.IsNil() || top.cutoff.Excludes(best)
}

// Contenders returns the places in live that may get in, given their first key.
func (top *Top) Contenders(shardNumber int, b *expr.Batch, live *expr.Mask, first *expr.Vec) *expr.Mask {
	top.from(At(shardNumber, b.Row(0)))
	return top.cutoff.Keep(first, live, &top.survivor)
}

// Offer adds the contenders of a batch, less those that their second key rules out.
func (top *Top) Offer(t *lisp.Thread, shardNumber int, b *expr.Batch, live *expr.Mask, keys []*expr.Vec) {
	if !top.second.IsNil() {
		var better, others expr.Mask
		top.tie.Set(top.last, top.keys[0].Descending, true)
		top.secondCutoff.Set(top.second, top.keys[1].Descending, len(keys) == 2 && At(shardNumber, b.Row(0)) > top.lastAt)
		top.tie.Keep(keys[0], live, &better)
		top.secondCutoff.Keep(keys[1], live, &others)
		for i := range better {
			better[i] |= others[i]
		}
		live = &better
	}
	top.AddBatch(t, shardNumber, b, live, keys)
	top.trim(t)
}

// trim drops the surplus, if enough rows have come in for that to pay.
func (top *Top) trim(t *lisp.Thread) {
	if top.Len() < top.count || top.Len()-top.trimmed < top.count/2+1 {
		return
	}
	kept := make([]Column, len(top.keys))
	items := top.sort(t, parallel.Pool{Workers: 1})[:top.count]
	for i := range kept {
		k := &top.keys[i]
		kept[i] = Column{Descending: k.Descending}
		kept[i].admit(t, k.Type)
		for _, item := range items {
			kept[i].add(t, k.value(t, int(item)))
		}
	}
	top.keys, top.trimmed = kept, top.count
	if last := kept[0].limit(top.count - 1); !last.IsNil() {
		top.last, top.lastAt, top.second = last, (*top.positions())[top.count-1], shard.Cell{}
		if len(kept) > 2 {
			top.second = kept[1].limit(top.count - 1)
		}
	}
}

// limit returns a row's value if a cutoff can have it, and otherwise nil.
func (k *Column) limit(i int) shard.Cell {
	if k.Type == shard.Any || k.Get(i).IsNaN() {
		return shard.Cell{}
	}
	return k.Get(i)
}

// Best returns the value of a column that sorts first, or nil if all are nil.
func Best(bounds *shard.Stats, descending bool) shard.Cell {
	switch {
	case bounds.HasNaN && (descending || bounds.Min.IsNil()):
		return shard.FloatCell(math.NaN())
	case descending:
		return bounds.Max
	}
	return bounds.Min
}

// BestFirst sorts the numbers of shards so that those whose rows are hardest to beat come
// first, given the bounds in each of the column that is the first key.
func BestFirst[N int | int32](numbers []N, bounds func(number int) shard.Stats, descending bool) {
	best := make([]shard.Cell, len(numbers))
	for i := range best {
		stats := bounds(i)
		best[i] = Best(&stats, descending)
	}
	slices.SortStableFunc(numbers, func(i, j N) int {
		if descending && !best[i].IsNil() && !best[j].IsNil() {
			i, j = j, i
		}
		return best[i].Compare(best[j])
	})
}

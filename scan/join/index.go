package join

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/distinct"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// An index numbers the distinct keys of some rows, in the order of their first appearance.
type index struct {
	rows    *relation.Relation
	numbers []uint32 // by row
	count   int
	nils    int // the rows that have the last number, which is never found

	keys  []key
	pairs []*distinct.Set // pairs[i] numbers key i+1 together with those before it

	firsts []int32 // the first row of each number, once needed
}

// A key numbers the values in one column.
type key struct {
	set     *distinct.Set
	members *members
}

// newIndex returns an index for about so many look-ups.
func newIndex(t *lisp.Thread, rows *relation.Relation, keys []*relation.Column, lookUps int) *index {
	x := &index{rows: rows}
	if len(keys) == 0 {
		relation.CheckRows(rows.Len(t))
		x.numbers, x.count = relation.Allocate[uint32](t, rows.Run, rows.Len(t)), min(rows.Len(t), 1)
		return x
	}
	var all *distinct.Set
	for i, column := range keys {
		set := distinct.Of(t, rows, column, lookUps+1)
		if x.keys = append(x.keys, key{set, newMembers(t, rows.Run, set)}); i > 0 {
			set = distinct.Of(t, rows, rows.Run.Digits(all.Code(), set.Code()), lookUps+1)
			x.pairs = append(x.pairs, set)
		}
		all = set
	}
	x.numbers, x.count, x.nils = all.Numbers, all.Len, all.Nils
	return x
}

// unique reports whether no two rows that can be found have the same keys.
func (x *index) unique() bool { return x.count+max(x.nils-1, 0) == len(x.numbers) }

// firstRows returns the column of the first row that has the given keys.
func (x *index) firstRows(t *lisp.Thread, keys []*relation.Column) *relation.Column {
	if x.firsts == nil && (!x.unique() || x.nils > 0) { // or else each row has its own number
		x.rows.Run.Hold(t, 4*x.count)
		x.firsts = append(make([]int32, 0, x.count+1), -1) // for no number
		for from, to := range parallel.Spans(t, len(x.numbers)) {
			for i, number := range x.numbers[from:to] {
				if int(number) == len(x.firsts)-1 {
					x.firsts = append(x.firsts, int32(from+i))
				}
			}
		}
	}
	return x.rowsBy(keys, func() func(*relation.Reader, []int64) {
		find, firsts := x.searcher(keys).find, x.firsts
		return func(r *relation.Reader, out []int64) {
			if find(r, out); firsts != nil {
				for i, number := range out {
					out[i] = int64(firsts[number+1])
				}
			}
		}
	})
}

// rowsBy returns the column of the row numbers that a kernel finds, with nil where it gives -1.
func (x *index) rowsBy(keys []*relation.Column, open func() func(r *relation.Reader, out []int64)) *relation.Column {
	c := x.rows.Run.Derive(keys, func(*relation.Reader) relation.Kernel {
		find := open()
		var missing expr.Mask
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			rows := out.NewInts(shard.Int, r.Batch.Len(), 0, int64(max(len(x.numbers)-1, 0)))
			find(r, rows)
			missing = expr.Mask{}
			if kernel.InRange(rows, -1, -1, missing[:]); missing.Any() {
				out.Nils = &missing
			}
			return out
		}
	})
	c.Type = shard.Int
	return c
}

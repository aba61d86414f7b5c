package join

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// An index numbers the distinct keys of some rows, in the order of their first appearance.
type index struct {
	rows    *relation.Relation
	numbers []uint32 // by row
	count   int

	keys  []key
	pairs []*group.Table // pairs[i] numbers key i+1 together with those before it

	firsts []int32 // the first row of each number, once needed
}

// A key numbers the values in one column.
type key struct {
	table   *group.Table
	members *members
}

// newIndex returns an index for about so many look-ups.
func newIndex(t *lisp.Thread, rows *relation.Relation, keys []*relation.Column, lookUps int) *index {
	const mostSlack = 1 << 18
	n := rows.Len(t)
	relation.CheckRows(n)
	rows.Run.Hold(t, 4*n*min(len(keys)+1, 2))
	x := &index{rows: rows, numbers: make([]uint32, n), count: min(n, 1)}
	room := max(n, min(lookUps/8, mostSlack)) // many look-ups pay for a sparse array
	var next []uint32
	for i, column := range keys {
		numbers := x.numbers
		if i > 0 {
			next = append(next[:0], make([]uint32, n)...)
			numbers = next
		}
		table := newTable(rows.Run, column.Type, room)
		if _, stored := column.Stored(); stored {
			bounds := rows.Bounds(t, column)
			table.Expect(bounds.Min.Int, bounds.Max.Int)
		}
		rows.Walk(t, column).InOrder(t, func(r *relation.Reader) { table.number(t, r.Read(column), numbers[r.First:]) })
		if x.keys = append(x.keys, key{table.Table, newMembers(t, rows.Run, table.Table)}); i > 0 {
			table = x.pair(t, next, table.Len(), room)
			x.pairs = append(x.pairs, table.Table)
		}
		x.count = table.Len()
	}
	return x
}

// A table is a group.Table whose memory is held as it grows.
type table struct {
	*group.Table
	run  *relation.Run
	held int
}

func newTable(run *relation.Run, typ shard.Type, rows int) *table {
	return &table{Table: group.NewTable(typ, rows), run: run}
}

func (x *table) number(t *lisp.Thread, v *expr.Vec, out []uint32) {
	x.Add(v, out)
	if more := x.Bytes() - x.held; more > 0 {
		x.run.Hold(t, more)
		x.held += more
	}
}

// pair replaces each row's number by that of its pair with one more, which is below size.
func (x *index) pair(t *lisp.Thread, next []uint32, size, room int) *table {
	pairs := newTable(x.rows.Run, shard.Int, room)
	var v expr.Vec
	for from := 0; from < len(next); from += expr.BatchSize {
		t.Poll()
		joined := v.NewInts(shard.Int, min(expr.BatchSize, len(next)-from), 0, int64(x.count)*int64(size))
		for i := range joined {
			joined[i] = int64(x.numbers[from+i])*int64(size) + int64(next[from+i])
		}
		pairs.number(t, &v, x.numbers[from:])
	}
	return pairs
}

// unique reports whether no two rows have the same keys. Then each row's number is its own.
func (x *index) unique() bool { return x.count == len(x.numbers) }

// firstRows returns the column of the first row that has the given keys.
func (x *index) firstRows(t *lisp.Thread, keys []*relation.Column) *relation.Column {
	if x.firsts == nil && !x.unique() {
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

package shard

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
)

// maxLooseForOrder is maxLooseForSelect for a walk in order, where a loose row costs more.
const maxLooseForOrder = 64

// An Ordered walks the rows of a table in the order of one column, with nil
// last and ties in row order. It merges the orders of the shards, and opens a
// shard only when its turn may have come.
type Ordered struct {
	// Index names the index, as Selection.Index does.
	Index string

	ctx        context.Context
	table      *Table
	condition  *Condition
	columns    []int // ends with the column to sort by
	descending bool
	probe      probe
	bounds     []uint64 // by shard, until all are on the heap
	opened     int
	heap       []waiting
	cursors    []cursor
	last       Position
	err        error
}

// A waiting is an entry of the heap: a row, or a shard that is not yet open and
// whose rows come no sooner than the key says.
type waiting struct {
	key    uint64
	shard  int32
	row    int32 // unopened, for a shard
	cursor int32 // noCursor for a loose row
}

const unopened, noCursor = -1, -1

// A cursor is the rest of an open shard's order.
type cursor struct {
	indexedShard
	place, end int
}

// A head remembers where a shard's order begins once deleted rows are left out.
// Later versions of the shard inherit it, so that taking the least row again and
// again neither walks over the same deleted rows nor opens every shard.
type head struct {
	order *order
	place int
	// key bounds the values of a shard that has this part and this many rows.
	part *part
	rows int
	key  uint64
}

// Ordered returns a walk over the live rows that may meet c, in the order of a
// column, or nil if no index serves. Each such call helps to pay for one.
func (t *Table) Ordered(ctx context.Context, c *Condition, column int, descending bool) *Ordered {
	var few [4]Cell
	if _, one := t.pinnedKey(c, few[:0]); one || t.def.columns[column].Type == Any {
		return nil
	}
	var wanted []int
	for _, other := range c.columns(nil) {
		if c.pinned(other) != nil && other != column && len(wanted) < maxIndexColumns-1 && t.def.columns[other].Type != Any {
			wanted = append(wanted, other)
		}
	}
	slices.Sort(wanted)
	var best *index
	depth := -1
	for x := range t.def.allIndexes() {
		if i := slices.Index(x.columns, column); i > depth &&
			!slices.ContainsFunc(x.columns[:i], func(other int) bool { return !slices.Contains(wanted, other) }) {
			best, depth = x, i
		}
	}
	if depth < len(wanted) && t.worthIndexing(t.live) {
		t.wishFor(append(wanted, column))
	}
	if best == nil {
		return nil
	}
	if descending && !best.bothWays.Swap(true) {
		t.keepBudget()
	}
	o := &Ordered{Index: t.use(best), ctx: ctx, table: t, condition: c, columns: best.columns[:depth+1], descending: descending}
	for _, other := range best.columns[:depth] {
		value := *c.pinned(other)
		o.probe = append(o.probe, interval{low: value, high: value})
	}
	if intervals, _ := c.project(column); len(intervals) == 1 {
		o.probe = append(o.probe, intervals[0])
	}
	o.start()
	return o
}

func (o *Ordered) column() int { return o.columns[len(o.columns)-1] }

func (o *Ordered) headOf(s *Shard) *atomic.Pointer[head] {
	if o.descending {
		return &s.heads[1]
	}
	return &s.heads[0]
}

func (o *Ordered) start() {
	o.bounds, o.heap = make([]uint64, o.table.NumShards()), make([]waiting, 0, 4)
	for i := range o.bounds {
		o.bounds[i] = o.bound(o.table.Shard(i))
	}
	o.queueShards(waiting{shard: -1})
}

// queueShards puts the shard that follows the given one on the heap. Most walks
// open only a few, so the others are put there only once a walk has gone on.
func (o *Ordered) queueShards(after waiting) {
	const fewShards = 4
	o.opened++
	next := waiting{shard: -1, row: unopened}
	for i, key := range o.bounds {
		switch {
		case key < after.key || key == after.key && int32(i) <= after.shard:
		case o.opened > fewShards:
			o.push(waiting{key: key, shard: int32(i), row: unopened})
		case key < next.key || next.shard < 0:
			next.key, next.shard = key, int32(i)
		}
	}
	if next.shard >= 0 {
		o.push(next)
	} else {
		o.bounds = nil
	}
}

// bound returns a sort key that no row of s comes before.
func (o *Ordered) bound(s *Shard) uint64 {
	if h := o.headOf(s).Load(); h != nil && h.rows == s.rows && h.part == s.parts[o.column()] {
		return h.key
	}
	b := s.Bounds(o.column())
	first := b.Min
	if o.descending {
		first = b.Max
	}
	if b.HasNaN && (o.descending || first.IsNil()) {
		first = FloatCell(math.NaN())
	}
	return sortKey(first, o.descending)
}

// Next returns the next row, or false at the end or after an error.
func (o *Ordered) Next() (Position, bool) {
	for len(o.heap) > 0 && o.err == nil {
		top := o.pop()
		if top.row == unopened {
			o.queueShards(top)
			o.err = o.open(top.shard)
			continue
		}
		if top.cursor != noCursor {
			o.advance(top.shard, top.cursor)
		}
		// A row with several patches waits once for each.
		if p := (Position{o.table.Shard(int(top.shard)), int(top.row)}); p != o.last {
			o.last = p
			return p, true
		}
	}
	return Position{}, false
}

// Err returns what ended the walk early: a column that could not be loaded, or
// the end of the context.
func (o *Ordered) Err() error { return o.err }

// open puts a shard's loose rows and the first of its others on the heap.
func (o *Ordered) open(shard int32) error {
	s := o.table.Shard(int(shard))
	if o.ctx.Err() != nil || !o.condition.mayHold(s) {
		return context.Cause(o.ctx)
	}
	var c cursor
	if err := c.ready(s, o.columns, o.descending, maxLooseForOrder); err != nil {
		return err
	}
	c.place, c.end = c.find(o.probe)
	known, skipped := o.headOf(s).Load(), 0
	if known != nil && known.order == c.order {
		skipped = known.place
	}
	// Only a walk from the very start of the order learns where its head is.
	fromStart := c.place <= skipped && len(o.columns) == 1 && c.order.size <= s.rows
	c.place = max(c.place, skipped)
	least := uint64(math.MaxUint64)
	c.looseRows(len(o.columns), func(row int) {
		key := o.keyOf(&c, row)
		if least = min(least, key); c.finds(o.probe, row) {
			o.push(waiting{key, shard, int32(row), noCursor})
		}
	})
	o.cursors = append(o.cursors, c)
	place, key, ok := o.advance(shard, int32(len(o.cursors)-1))
	if h := (head{c.order, place, s.parts[o.column()], s.rows, min(least, key)}); ok && fromStart && (known == nil || *known != h) {
		o.headOf(s).Store(new(h))
	}
	return nil
}

func (o *Ordered) keyOf(c *cursor, row int) uint64 {
	return sortKey(c.parts[len(c.parts)-1].get(row), o.descending)
}

// advance puts a cursor's next row on the heap, and returns its place and key.
func (o *Ordered) advance(shard, i int32) (place int, key uint64, ok bool) {
	for c := &o.cursors[i]; c.place < c.end; {
		place, c.place = c.place, c.place+1
		if row := c.order.row(place); c.has(row) && !c.isPatched(row) {
			key = o.keyOf(c, row)
			o.push(waiting{key, shard, int32(row), i})
			return place, key, true
		}
	}
	return 0, 0, false
}

// precedes orders two entries that have the same key.
func (o *Ordered) precedes(a, b waiting) bool {
	if a.key == math.MaxUint64 || o.table.def.columns[o.column()].Type.UsesStrings() {
		// The key does not settle the value, so shards must open before rows leave.
		if (a.row == unopened) != (b.row == unopened) {
			return a.row == unopened
		}
		if a.row != unopened {
			x, y := o.valueOf(a), o.valueOf(b)
			if order := x.Compare(y); order != 0 {
				return order < 0 != (o.descending && !x.IsNil() && !y.IsNil())
			}
		}
	}
	return a.shard < b.shard || a.shard == b.shard && a.row < b.row
}

func (o *Ordered) valueOf(w waiting) Cell {
	return o.table.Shard(int(w.shard)).parts[o.column()].get(int(w.row))
}

// The heap is written out because container/heap would allocate for each row.

func (o *Ordered) less(i, j int) bool {
	a, b := &o.heap[i], &o.heap[j]
	return a.key < b.key || a.key == b.key && o.precedes(*a, *b)
}

func (o *Ordered) push(w waiting) {
	o.heap = append(o.heap, w)
	for i := len(o.heap) - 1; i > 0 && o.less(i, (i-1)/2); i = (i - 1) / 2 {
		o.heap[i], o.heap[(i-1)/2] = o.heap[(i-1)/2], o.heap[i]
	}
}

func (o *Ordered) pop() waiting {
	top, last := o.heap[0], len(o.heap)-1
	o.heap[0], o.heap = o.heap[last], o.heap[:last]
	o.sink(0)
	return top
}

func (o *Ordered) sink(i int) {
	for child := 2*i + 1; child < len(o.heap); i, child = child, 2*child+1 {
		if child+1 < len(o.heap) && o.less(child+1, child) {
			child++
		}
		if !o.less(child, i) {
			return
		}
		o.heap[i], o.heap[child] = o.heap[child], o.heap[i]
	}
}

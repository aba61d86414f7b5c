package scan

import (
	"slices"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// writes collects what a parallel map does to the tables while it is on one shard.
// Its worker also makes the shard's next version, so that little is left to do in row order.
type writes struct {
	scan    *Scan
	shard   *shard.Shard
	edit    *shard.Edit
	inserts func()
	bytes   int // of the writes so far
	held    int // against the memory limit: a little more, since counting contends
	*buffer     // from start to finish
}

// A buffer holds the updates and deletions of the shard that a worker is on.
type buffer struct {
	updates []update
	deletes []uint16

	// The row being interpreted.
	row     int
	pending change
	next    change
	deleted bool

	batchRoom
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// An update is new values for the same columns of some rows.
type update struct {
	columns []int
	rows    []uint16
	values  []shard.Vector
}

// reset empties u for the given columns of a table, and keeps its room.
func (u *update) reset(table *shard.Table, columns []int) {
	u.columns, u.rows = append(u.columns[:0], columns...), u.rows[:0]
	u.values = slices.Grow(u.values[:0], len(columns))[:len(columns)]
	for i, column := range columns {
		u.values[i].Reset()
		u.values[i].Type = table.Columns()[column].Type
	}
}

// add appends a row with the cells of a change to the same columns.
func (u *update) add(row int, c *change) {
	u.rows = append(u.rows, uint16(row))
	for i, value := range c.cells {
		u.values[i].Append(value)
	}
}

func newWrites(s *Scan) []writes {
	all := make([]writes, len(s.selections))
	for i := range all {
		all[i].scan, all[i].shard = s, s.selections[i].Shard
	}
	return all
}

func (w *writes) start() *writes {
	w.buffer = buffers.Get().(*buffer)
	return w
}

func (w *writes) updateOf(columns []int) *update {
	i := slices.IndexFunc(w.updates, func(u update) bool { return slices.Equal(u.columns, columns) })
	if i < 0 {
		i = len(w.updates)
		w.updates = slices.Grow(w.updates, 1)[:i+1]
		w.updates[i].reset(w.scan.table, columns)
	}
	return &w.updates[i]
}

func (w *writes) hold(t *lisp.Thread, bytes int) {
	if w.bytes += bytes; w.bytes > w.held {
		more := w.bytes + w.bytes/8 - w.held
		t.Hold(more)
		w.held += more
	}
}

func (w *writes) beginRow(row int) {
	w.row, w.deleted = row, false
	w.pending.reset()
}

// call is the updater of the row being interpreted.
func (w *writes) call(t *lisp.Thread, args []lisp.Value) lisp.Value {
	if len(args) == 0 {
		if w.deleted {
			return lisp.False
		}
		w.hold(t, rowBytes)
		w.deleted = true
		return lisp.True
	}
	w.next.read(t, w.scan.host, w.scan.table, args[0])
	if w.deleted || !w.next.alters(w.shard, w.row, &w.pending) {
		return lisp.False
	}
	for i, column := range w.next.columns {
		w.hold(t, 2*rowBytes+len(w.next.cells[i].Str))
		w.pending.set(column, w.next.cells[i])
	}
	return lisp.True
}

func (w *writes) endRow() {
	if w.deleted {
		w.deletes = append(w.deletes, uint16(w.row))
	} else if len(w.pending.columns) > 0 {
		w.updateOf(w.pending.columns).add(w.row, &w.pending)
	}
}

// finish turns the buffer into an edit, if w is not nil and has one.
func (w *writes) finish() {
	if w == nil || w.buffer == nil {
		return
	}
	w.edit = shard.NewEdit(w.shard)
	for _, u := range w.updates {
		lisp.Check(w.edit.Update(u.rows, u.columns, u.values))
	}
	if len(w.deletes) > 0 {
		lisp.Check(w.edit.Delete(w.deletes))
	}
	w.updates, w.deletes = w.updates[:0], w.deletes[:0]
	buffers.Put(w.buffer)
	w.buffer = nil
}

// apply hands the finished writes to the transaction.
func (w *writes) apply(t *lisp.Thread) {
	t.Poll()
	if w.bytes > 0 {
		w.release(t)
		lisp.Check(w.scan.host.Txn(t, w.bytes).Apply(w.scan.table, w.edit))
	}
	if w.inserts != nil {
		w.inserts()
	}
	w.edit, w.inserts = nil, nil
}

func (w *writes) release(t *lisp.Thread) {
	t.Release(w.held)
	w.held = 0
}

package scan

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// writes buffers what a parallel map does to the tables while it is on one shard.
type writes struct {
	scan    *Scan
	shard   *shard.Shard
	updates []update
	deletes []uint16
	inserts func()
	held    int // bytes counted against the memory limit

	// The row being interpreted.
	row     int
	pending change
	next    change
	deleted bool
}

// An update is new values for the same columns of some rows.
type update struct {
	columns []int
	rows    []uint16
	values  []shard.Vector
}

func newWrites(s *Scan) []writes {
	all := make([]writes, len(s.selections))
	for i := range all {
		all[i].scan, all[i].shard = s, s.selections[i].Shard
	}
	return all
}

func (w *writes) updateOf(columns []int) *update {
	i := slices.IndexFunc(w.updates, func(u update) bool { return slices.Equal(u.columns, columns) })
	if i < 0 {
		u := update{columns: slices.Clone(columns), values: make([]shard.Vector, len(columns))}
		for j, column := range columns {
			u.values[j].Type = w.scan.table.Columns()[column].Type
		}
		i, w.updates = len(w.updates), append(w.updates, u)
	}
	return &w.updates[i]
}

func (w *writes) hold(t *lisp.Thread, bytes int) {
	t.Hold(bytes)
	w.held += bytes
}

func (w *writes) beginRow(row int) {
	w.row, w.deleted = row, false
	w.pending.reset()
}

// call is the updater of the row being interpreted.
func (w *writes) call(t *lisp.Thread, args []lisp.Value) lisp.Value {
	if len(args) == 0 {
		defer func() { w.deleted = true }()
		return lisp.Bool(!w.deleted)
	}
	w.next.read(t, w.scan.host, w.scan.table, args[0])
	if w.deleted || !w.next.alters(w.shard, w.row, &w.pending) {
		return lisp.False
	}
	for i, column := range w.next.columns {
		w.hold(t, rowBytes+len(w.next.cells[i].Str))
		w.pending.set(column, w.next.cells[i])
	}
	return lisp.True
}

func (w *writes) endRow() {
	if w.deleted {
		w.deletes = append(w.deletes, uint16(w.row))
	} else if len(w.pending.columns) > 0 {
		u := w.updateOf(w.pending.columns)
		u.rows = append(u.rows, uint16(w.row))
		for i, value := range w.pending.cells {
			u.values[i].Append(value)
		}
	}
}

// batch is the updater of a map that runs in kernels, and calls it once a row at most.
// It returns the places whose rows changed.
func (w *writes) batch(t *lisp.Thread, b *expr.Batch, live *expr.Mask, args []*expr.Vec) *expr.Mask {
	if len(args) == 0 {
		for i := range live.All() {
			w.deletes = append(w.deletes, uint16(b.Row(i)))
		}
		return live
	}
	rows := make([]uint16, 0, live.Count())
	for i := range live.All() {
		rows = append(rows, uint16(b.Row(i)))
	}
	var fresh update
	differs := make([]bool, len(rows))
	scratch := new(shard.Scratch)
	for ; len(args) > 0; args = args[2:] {
		name, constant := args[0].Constant()
		if !constant || len(args) == 1 {
			lisp.Fail("the columns to update are not fixed") // and so it is interpreted
		}
		column := w.scan.host.Column(w.scan.table, name)
		if slices.Contains(fresh.columns, column) {
			lisp.Fail("a column is updated twice")
		}
		values := columnValues(t, args[1], live, len(rows), &w.scan.table.Columns()[column])
		old, err := w.shard.Gather(column, rows, scratch)
		lisp.Check(err)
		markDifferences(&old, &values, differs)
		fresh.columns, fresh.values = append(fresh.columns, column), append(fresh.values, values)
	}
	w.hold(t, bytesOf(fresh.values))
	u := w.updateOf(fresh.columns)
	for from := 0; from < len(rows); {
		to := from
		for to < len(rows) && differs[to] {
			to++
		}
		u.rows = append(u.rows, rows[from:to]...)
		for i := range u.values {
			u.values[i].AppendRange(&fresh.values[i], from, to)
		}
		from = to + 1
	}
	changed, next := new(expr.Mask), 0
	for i := range live.All() {
		if differs[next] {
			changed.Set(i)
		}
		next++
	}
	return changed
}

// columnValues converts the count live places of v for a column.
func columnValues(t *lisp.Thread, v *expr.Vec, live *expr.Mask, count int, def *shard.ColumnDef) shard.Vector {
	out := shard.Vector{Type: def.Type}
	out.Grow(count)
	switch whole := v.Type == def.Type && count == v.Len() && v.Nils == nil; {
	case whole && v.Type == shard.Float:
		out.Floats = append(out.Floats, v.Floats()...)
	case whole && v.Type.UsesInts():
		out.Ints = append(out.Ints, v.Ints()...)
	default:
		for i := range live.All() {
			out.Append(cell.Convert(t, v.At(i), def))
		}
	}
	return out
}

// markDifferences marks where two vectors of one type, whose nils hold zero, are not identical.
func markDifferences(a, b *shard.Vector, differs []bool) {
	for i, x := range a.Ints {
		differs[i] = differs[i] || x != b.Ints[i]
	}
	for i, x := range a.Floats {
		differs[i] = differs[i] || math.Float64bits(x) != math.Float64bits(b.Floats[i]) && !a.Nils.Has(i)
	}
	for i, x := range a.Strings {
		differs[i] = differs[i] || x != b.Strings[i]
	}
	for i := 0; i < len(differs) && (a.Nils != nil || b.Nils != nil); i++ {
		differs[i] = differs[i] || a.Nils.Has(i) != b.Nils.Has(i)
	}
}

// apply hands the writes to the transaction.
func (w *writes) apply(t *lisp.Thread) {
	t.Poll()
	w.release(t)
	host, table := w.scan.host, w.scan.table
	for _, u := range w.updates {
		if len(u.rows) > 0 {
			_, err := host.Txn(t, rowBytes*len(u.rows)+bytesOf(u.values)).Update(table, w.shard, u.rows, u.columns, u.values)
			lisp.Check(err)
		}
	}
	if len(w.deletes) > 0 {
		_, err := host.Txn(t, rowBytes*len(w.deletes)).Delete(table, w.shard, w.deletes)
		lisp.Check(err)
	}
	if w.inserts != nil {
		w.inserts()
	}
	w.updates, w.deletes, w.inserts = nil, nil, nil
}

func (w *writes) release(t *lisp.Thread) {
	t.Release(w.held)
	w.held = 0
}

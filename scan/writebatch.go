package scan

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// batchRoom is the working memory of writes.batch.
type batchRoom struct {
	places, rows, differing [expr.BatchSize + kernel.RowsSlack]uint16
	columns                 []int
	fresh                   update
	scratch                 shard.Scratch
	changed                 expr.Mask
}

// batch is the updater of a map that runs in kernels, and calls it once a row at most.
// It returns the places whose rows changed.
func (w *writes) batch(t *lisp.Thread, b *expr.Batch, live *expr.Mask, args []*expr.Vec) *expr.Mask {
	places := kernel.Rows(live[:], live.Count(), 0, w.places[:])
	rows := w.rows[:len(places)]
	if b.Rows == nil {
		kernel.Rows(live[:], len(places), b.From, w.rows[:])
	} else {
		for i, place := range places {
			rows[i] = b.Rows[place]
		}
	}
	if len(args) == 0 {
		w.hold(t, rowBytes*len(rows))
		w.deletes = append(w.deletes, rows...)
		return live
	}
	w.fresh.reset(w.scan.table, w.columnsOf(args))
	var differs expr.Mask // by place in rows
	for i, column := range w.fresh.columns {
		appendConverted(t, &w.fresh.values[i], args[2*i+1], places, &w.scan.table.Columns()[column])
		old, err := w.shard.Gather(column, rows, &w.scratch)
		lisp.Check(err)
		markDifferences(&old, &w.fresh.values[i], &differs)
	}
	differing := kernel.Rows(differs[:], differs.Count(), 0, w.differing[:])
	w.changed = expr.Mask{}
	if len(differing) == 0 {
		return &w.changed
	}
	w.hold(t, (rowBytes*len(rows)+bytesOf(w.fresh.values))*len(differing)/len(rows))
	u := w.updateOf(w.fresh.columns)
	for i := range u.values {
		u.values[i].AppendAt(&w.fresh.values[i], differing)
	}
	if len(differing) == len(rows) {
		u.rows = append(u.rows, rows...)
		return live
	}
	for _, i := range differing {
		u.rows = append(u.rows, rows[i])
		w.changed.Set(int(places[i]))
	}
	return &w.changed
}

// columnsOf returns the columns that names and values in turn update. Its errors
// have the map interpreted.
func (w *writes) columnsOf(args []*expr.Vec) []int {
	for w.columns = w.columns[:0]; len(args) > 0; args = args[2:] {
		name, constant := args[0].Constant()
		if !constant || len(args) == 1 {
			lisp.Fail("the columns to update are not fixed")
		}
		column := w.scan.host.Column(w.scan.table, name)
		if slices.Contains(w.columns, column) {
			lisp.Fail("a column is updated twice")
		}
		w.columns = append(w.columns, column)
	}
	return w.columns
}

// appendConverted appends some places of v, converted for a column.
func appendConverted(t *lisp.Thread, out *shard.Vector, v *expr.Vec, places []uint16, def *shard.ColumnDef) {
	all := shard.Vector{Type: def.Type}
	switch {
	case v.Type != def.Type || v.Type == shard.Any:
		for _, place := range places {
			out.Append(cell.Convert(t, v.At(int(place)), def))
		}
		return
	case v.Type == shard.Float:
		all.Floats = v.Floats()
	case v.Type == shard.String:
		all.Strings = v.Strings()
	default:
		all.Ints = v.Ints()
	}
	if v.Nils != nil {
		all.Nils = v.Nils[:]
	}
	out.AppendAt(&all, places)
}

// markDifferences adds the places where two vectors of one type, whose nils hold zero, are not identical.
func markDifferences(a, b *shard.Vector, differs *expr.Mask) {
	var same, all expr.Mask
	switch {
	case a.Type == shard.Float:
		for from := 0; from < len(a.Floats); from += 64 {
			var word uint64
			for i, x := range a.Floats[from:min(from+64, len(a.Floats))] {
				if math.Float64bits(x) == math.Float64bits(b.Floats[from+i]) {
					word |= 1 << (uint(i) % 64)
				}
			}
			same[from/64] = word
		}
	case a.Type.UsesStrings():
		kernel.Equal(a.Strings, b.Strings, same[:])
	default:
		kernel.Equal(a.Ints, b.Ints, same[:])
	}
	var aNils, bNils expr.Mask
	aNils.Load(a.Nils)
	bNils.Load(b.Nils)
	all.Fill(a.Len())
	for i := range differs {
		differs[i] |= (^same[i] | (aNils[i] ^ bNils[i])) & all[i]
	}
}

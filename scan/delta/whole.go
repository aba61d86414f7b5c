package delta

import (
	"slices"
	"strconv"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/reshape"
	"github.com/memlisp/memlisp/shard"
)

// A whole is many rows at once, as the operators of a query pass them on.
type whole struct {
	rows    *relation.Relation
	columns map[register]*relation.Column
	places  placing
}

// newWhole returns rows that have a column for each register, and perhaps more.
func newWhole(rows *relation.Relation, registers []register, columns []*relation.Column, places placing) whole {
	w := whole{rows, map[register]*relation.Column{}, places}
	for i, r := range registers {
		w.columns[r] = columns[i]
	}
	return w
}

// A placing gives each row of a whole its place, which it spells from some columns.
type placing struct {
	columns []*relation.Column
	spell   speller
	ordinal bool // the place is just an ordinal, in the one column
}

// A speller appends the bytes that stand for some values.
type speller func(key []byte, values []lisp.Value) []byte

// byOrdinals returns the placing by one or more ordinals, of which nil stands for none.
func byOrdinals(columns ...*relation.Column) placing {
	return placing{columns, func(place []byte, ordinals []lisp.Value) []byte {
		for _, ordinal := range ordinals {
			if ordinal.IsNil() {
				ordinal = lisp.Int(none)
			}
			place = appendOrdinal(place, ordinal.Int())
		}
		return place
	}, len(columns) == 1}
}

// after returns the placing that puts some keys first.
func (p placing) after(keys []*relation.Column, spell speller) placing {
	if len(keys) == 0 {
		return p
	}
	n, rest := len(keys), p.spell
	return placing{columns: slices.Concat(keys, p.columns), spell: func(place []byte, values []lisp.Value) []byte {
		return rest(spell(place, values[:n]), values[n:])
	}}
}

// ordinals returns the column of the ordinals that rows have in their table.
func ordinals(run *relation.Run) *relation.Column {
	return integers(run, nil, func(r *relation.Reader, out *expr.Vec) *expr.Vec {
		s := r.Batch.Shard
		values := out.NewInts(shard.Int, r.Batch.Len(), s.Ordinal(0), s.Ordinal(s.Len()-1))
		for i := range values {
			values[i] = s.Ordinal(r.Batch.Row(i))
		}
		return out
	})
}

func integers(run *relation.Run, inputs []*relation.Column, kernel relation.Kernel) *relation.Column {
	c := run.Derive(inputs, func(*relation.Reader) relation.Kernel { return kernel })
	c.Type = shard.Int
	return c
}

// get returns the columns of some registers. One that nothing fills holds nil.
func (w *whole) get(registers ...register) []*relation.Column {
	columns := make([]*relation.Column, len(registers))
	for i, r := range registers {
		if columns[i] = w.columns[r]; columns[i] == nil {
			columns[i] = w.rows.Run.Constant(lisp.Nil)
		}
	}
	return columns
}

// moved returns other rows, into which carry brings each column.
func (w *whole) moved(rows *relation.Relation, carry func(*relation.Column) *relation.Column) whole {
	moved := whole{rows, map[register]*relation.Column{}, w.places}
	carried := map[*relation.Column]*relation.Column{}
	once := func(c *relation.Column) *relation.Column {
		if carried[c] == nil {
			carried[c] = carry(c)
		}
		return carried[c]
	}
	for r, c := range w.columns {
		moved.columns[r] = once(c)
	}
	moved.places.columns = nil
	for _, c := range w.places.columns {
		moved.places.columns = append(moved.places.columns, once(c))
	}
	return moved
}

// taken returns the rows that have the given numbers.
func (w *whole) taken(t *lisp.Thread, numbers []int32) whole {
	rows, route := w.rows.Take(t, numbers)
	return w.moved(rows, route.Fetch)
}

// sorted returns the rows in the stable order of some keys, which come first in their places.
func (w *whole) sorted(t *lisp.Thread, keys []*relation.Column, descending directions) whole {
	sorted := whole{w.rows, w.columns, w.places.after(keys, descending.spell)}
	if len(keys) == 0 {
		return sorted
	}
	if numbers := reshape.Sort(t, w.rows, keys, descending); numbers != nil {
		return sorted.taken(t, numbers)
	}
	return sorted
}

// tableOf returns the values of some columns, in shards that are all full but the last.
func tableOf(t *lisp.Thread, rows *relation.Relation, columns []*relation.Column) *shard.Table {
	result := relation.Result{Rows: rows, Columns: columns}
	for i := range columns {
		result.Names = append(result.Names, strconv.Itoa(i))
	}
	return result.ExactTable(t, shard.MaxRows)
}

// inRun calls f with a run of the query engine.
func inRun(t *lisp.Thread, f func(run *relation.Run)) {
	run := relation.NewRun(meters.Get(t).engine)
	defer run.Close(t)
	f(run)
}

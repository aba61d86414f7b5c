package relation

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// A Result is rows with named columns. It can be read until its run is closed.
type Result struct {
	Rows    *Relation
	Names   []string
	Columns []*Column
}

// Whole returns all of a table.
func (run *Run) Whole(table *shard.Table) Result {
	result := Result{Rows: run.Table(table)}
	for i, def := range table.Columns() {
		result.Names, result.Columns = append(result.Names, def.Name), append(result.Columns, run.Stored(table, i))
	}
	return result
}

// Lists returns a list that has a list of values for each row.
func (res *Result) Lists(t *lisp.Thread) lisp.Value {
	return res.Rows.list(t, res.Columns, func(in *Reader, items []lisp.Value) {
		var few [8][]lisp.Value
		columns := few[:0]
		for _, c := range res.Columns {
			columns = append(columns, in.Read(c).Values())
		}
		var pairs lisp.PairBatch
		for place := range items {
			row := lisp.Empty
			for i := range columns { // an iterator would be allocated for each row
				row = pairs.Cons(in.Thread, columns[len(columns)-1-i][place], row)
			}
			items[place] = row
		}
	})
}

// List returns the values of a column as a list.
func (r *Relation) List(t *lisp.Thread, c *Column) lisp.Value {
	return r.list(t, []*Column{c}, func(in *Reader, items []lisp.Value) { copy(items, in.Read(c).Values()) })
}

// list returns the list of the items that fill makes of each batch of some columns.
func (r *Relation) list(t *lisp.Thread, columns []*Column, fill func(in *Reader, items []lisp.Value)) lisp.Value {
	// What is too large is refused here. The pairs are counted again as they are made.
	bytes := r.Len(t) * len(columns) * lisp.PairSize
	r.Run.Hold(t, bytes+r.rows*lisp.ValueSize)
	r.Run.Release(t, bytes)
	items := make([]lisp.Value, r.rows)
	r.Walk(t, columns...).Each(t, func(in *Reader) {
		fill(in, items[in.First:][:in.Batch.Len()])
		for _, c := range columns {
			r.Run.Hold(in.Thread, weigh(in.Read(c)))
		}
	})
	var pairs lisp.PairBatch
	list := lisp.Empty
	for _, item := range slices.Backward(items) {
		list = pairs.Cons(t, item, list)
	}
	return list
}

// Table returns the result as a temporary table, with shards of at most so many rows.
// A column gets the narrowest type that holds its values.
func (res *Result) Table(t *lisp.Thread, shardRows int) *shard.Table {
	return res.table(t, shardRows, false)
}

// ExactTable is like Table, but converts nothing: integers beside floats make a column of type any.
func (res *Result) ExactTable(t *lisp.Thread, shardRows int) *shard.Table {
	return res.table(t, shardRows, true)
}

func (res *Result) table(t *lisp.Thread, shardRows int, exact bool) *shard.Table {
	r := res.Rows
	defs, columns := res.typed(t, exact)
	w := r.Walk(t, columns...)
	chunks := w.Chunks(shardRows)
	// One column after the other, since what a column is fetched from may then stay in the cache.
	encoded := make([]*shard.Column, len(chunks)*len(columns))
	w.Tasks(t, len(encoded), func(in *Reader, task int) {
		i, chunk := task/len(chunks), task%len(chunks)
		encoded[chunk*len(columns)+i] = in.encode(chunks[chunk], columns[i], &defs[i])
	})
	var shards []*shard.Shard
	for together := range slices.Chunk(encoded, len(columns)) {
		shards = append(shards, shard.NewShard(together))
	}
	table, err := shard.NewTable(defs, shards)
	lisp.Check(err)
	return table
}

// typed returns the columns in a form in which they can be read one by one, and their types.
func (res *Result) typed(t *lisp.Thread, exact bool) ([]shard.ColumnDef, []*Column) {
	r, columns := res.Rows, slices.Clone(res.Columns)
	if len(columns) == 0 { // a table counts its rows by its columns
		return []shard.ColumnDef{{Name: "value", Type: shard.Bool}}, []*Column{r.Run.Constant(lisp.Nil)}
	}
	r.ValuesOf(t, slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool {
		return r.Len(t) == 0 || r.Resolve(t, c).Type != 0 && c.cost < costly
	}))
	defs := make([]shard.ColumnDef, len(columns))
	for i, c := range columns {
		typ := c.Type
		if a := r.array(c); a != nil {
			columns[i], typ = r.Spread(a), a.narrowestType(t, typ)
			if exact && typ == shard.Float && a.hasIntegers() {
				typ = shard.Any
			}
		} else if r.Len(t) > 0 {
			typ = r.Resolve(t, c).Type
		}
		if typ == 0 {
			typ = shard.Any
		}
		defs[i] = shard.ColumnDef{Name: res.Names[i], Type: typ}
	}
	return defs, columns
}

// narrowestType returns the type of a column for a's values, unless that is known.
func (a *Array) narrowestType(t *lisp.Thread, known shard.Type) shard.Type {
	switch {
	case known != 0:
		return known
	case a.knownType() != 0:
		return a.Type
	}
	var inference cell.Inference
	for from, to := range parallel.Spans(t, a.Len()) {
		for i := from; i < to; i++ {
			inference.Add(a.At(i))
		}
		if a.Type == shard.Float && inference.Type() == shard.Float {
			break // its integers all fit
		}
	}
	return inference.Type()
}

func (a *Array) hasIntegers() bool {
	for i := range a.Exact.All() {
		if !a.Nils.Has(i) {
			return true
		}
	}
	return slices.ContainsFunc(a.Boxed, lisp.Value.IsExact)
}

// encode returns the values that a column has in some parts.
func (r *Reader) encode(parts []Part, c *Column, def *shard.ColumnDef) *shard.Column {
	t, run := r.Thread, r.walk.rows.Run
	if p := &parts[0]; c.stored && len(parts) == 1 && p.Count == p.Shard.Len() {
		column, err := p.Shard.Column(c.index)
		lisp.Check(err)
		return column
	}
	out := &r.encoding
	out.Type = def.Type
	out.Reset()
	defer func() { clear(out.Strings) }()
	held := 0
	defer func() { run.Release(t, held) }()
	for i := range parts {
		for n := range r.Batches(&parts[i]) {
			from, v := out.Len(), r.Read(c)
			switch {
			case v.Type != def.Type || v.Type == shard.Any:
				for place, x := range v.Values() {
					cell.AppendRow(t, out, x, def, r.First+place)
				}
			case v.Type == shard.Float:
				out.Floats = append(out.Floats, v.Floats()...)
			case v.Type == shard.String:
				out.Strings = append(out.Strings, v.Strings()...)
			default:
				out.Ints = append(out.Ints, v.Ints()...)
			}
			for place := range v.Nils.All() {
				if place < n {
					out.Nils.Set(from + place)
				}
			}
			if def.Type.UsesStrings() { // a long string that many rows share may be copied for each
				bytes := totalLength(out.Strings[from:])
				run.Hold(t, bytes)
				held += bytes
			}
		}
	}
	column := shard.Encode(*out)
	run.Hold(t, column.Bytes())
	return column
}

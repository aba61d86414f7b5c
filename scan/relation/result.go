package relation

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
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
	return res.Rows.list(t, res.Columns, len(res.Columns)+1, lisp.List)
}

// List returns the values of a column as a list.
func (r *Relation) List(t *lisp.Thread, c *Column) lisp.Value {
	return r.list(t, []*Column{c}, 1, func(row ...lisp.Value) lisp.Value { return row[0] })
}

// list returns the list of what item makes of each row, which takes so many pairs.
func (r *Relation) list(t *lisp.Thread, columns []*Column, pairs int, item func(row ...lisp.Value) lisp.Value) lisp.Value {
	r.Run.Hold(t, r.Len(t)*(pairs*lisp.PairSize+lisp.ValueSize))
	items := make([]lisp.Value, r.Len(t))
	r.Walk(t, columns...).Each(t, func(in *Reader) {
		values, row := make([][]lisp.Value, len(columns)), make([]lisp.Value, len(columns))
		for i, c := range columns {
			v := in.Read(c)
			values[i] = v.Values()
			r.Run.Hold(in.Thread, weigh(v))
		}
		for place := range in.Batch.Len() {
			for i := range row {
				row[i] = values[i][place]
			}
			items[in.First+place] = item(row...)
		}
	})
	list := lisp.Empty
	for to := len(items); to > 0; to -= shard.MaxRows {
		t.Poll()
		list = lisp.ListOnto(items[max(to-shard.MaxRows, 0):to], list)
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
	shards := make([]*shard.Shard, len(chunks))
	w.Tasks(t, len(chunks), func(in *Reader, task int) {
		encoded := make([]*shard.Column, len(columns))
		for i, c := range columns {
			encoded[i] = in.encode(chunks[task], c, &defs[i])
		}
		shards[task] = shard.NewShard(encoded)
	})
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
		if a := r.arrays[c]; a != nil {
			columns[i], typ = r.Spread(a), a.narrowestType(t, typ)
			if exact && typ == shard.Float && slices.ContainsFunc(a.Boxed, lisp.Value.IsExact) {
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
	case a.Type != shard.Any:
		return a.Type
	}
	var inference cell.Inference
	for _, x := range a.Boxed {
		inference.Add(x)
	}
	t.Poll()
	return inference.Type()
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
			case v.Type != def.Type || v.Type == shard.Any || v.Exact.Any():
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

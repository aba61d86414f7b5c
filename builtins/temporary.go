package builtins

import (
	"slices"
	"strings"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// cellBytes is the working memory for one cell on its way from a list to a column.
const cellBytes = 32

// A draft collects Scheme values by column, to become a temporary table.
type draft struct {
	names   []string
	columns [][]lisp.Value
}

func newDraft(names ...string) *draft {
	return &draft{names, make([][]lisp.Value, len(names))}
}

func (d *draft) add(row ...lisp.Value) {
	for i, v := range row {
		d.columns[i] = append(d.columns[i], v)
	}
}

// table infers the types and encodes the columns.
func (d *draft) table(t *lisp.Thread) *shard.Table {
	defs, values := make([]shard.ColumnDef, len(d.names)), make([]shard.Vector, len(d.names))
	for i, name := range d.names {
		values[i] = cell.Column(t, name, d.columns[i])
		defs[i] = shard.ColumnDef{Name: name, Type: values[i].Type}
	}
	return temporaryTable(t, defs, values)
}

func temporaryTable(t *lisp.Thread, defs []shard.ColumnDef, values []shard.Vector) *shard.Table {
	var shards []*shard.Shard
	if len(values) > 0 {
		// A long string that many rows share is copied for each of them.
		bytes := bytesOf(values)
		t.Hold(bytes)
		defer t.Release(bytes)
		shards = shard.EncodeShards(values, SessionOf(t).DB.ShardRows())
	}
	table, err := shard.NewTable(defs, shards)
	lisp.Check(err)
	return table
}

func bytesOf(values []shard.Vector) int {
	bytes := 0
	for i := range values {
		bytes += values[i].Bytes()
	}
	return bytes
}

func makeTable(t *lisp.Thread, columns, rows lisp.Value) lisp.Value {
	var names []string
	for _, name := range columns.AsList() {
		names = append(names, name.AsName())
	}
	d, row := newDraft(names...), 0
	bytes := rows.AsListLength() * len(names) * cellBytes
	t.Hold(bytes)
	defer t.Release(bytes)
	var cells []lisp.Value
	for v := range rows.Items() {
		cells = cellsOf(v, row, len(names), cells)
		d.add(cells...)
		row++
	}
	return TableValue(t, d.table(t))
}

// cellsOf returns the values of a row, a list or a vector, in buffer.
func cellsOf(v lisp.Value, row, width int, buffer []lisp.Value) []lisp.Value {
	buffer, rest := buffer[:0], v
	if v.IsVector() {
		buffer, rest = append(buffer, v.Vector()...), lisp.Empty
	}
	for ; rest.IsPair() && len(buffer) < width; rest = rest.Cdr() {
		buffer = append(buffer, rest.Car())
	}
	if len(buffer) != width || !rest.IsEmpty() {
		lisp.Fail("row %d: expected a list with one value for each of %d columns, got %v", row+1, width, v)
	}
	return buffer
}

// tableOfList makes a table of rows that alternate names and values.
func tableOfList(t *lisp.Thread, list lisp.Value, wanted []string) *shard.Table {
	d, places, rows, row := newDraft(), map[string]int{}, list.AsListLength(), 0
	defer func() { t.Release(len(d.names) * rows * cellBytes) }()
	column := func(name string) []lisp.Value {
		place, ok := places[name]
		if !ok {
			t.Hold(rows * cellBytes)
			t.Step(rows)
			place, places[name] = len(d.names), len(d.names)
			d.names, d.columns = append(d.names, name), append(d.columns, make([]lisp.Value, rows))
		}
		return d.columns[place]
	}
	for v := range list.Items() {
		if n, ok := v.ListLength(); !ok || n%2 != 0 {
			lisp.Fail(`row %d: expected names and values in turn, as in ("a" 1 "b" 2), got %v`, row+1, v)
		}
		for ; v.IsPair(); v = v.Cdr().Cdr() {
			if name := v.Car(); !name.IsString() && !name.IsSymbol() {
				lisp.Fail("row %d: expected the name of a column, got %v", row+1, name)
			}
			column(v.Car().AsName())[row] = v.Cdr().Car()
		}
		row++
	}
	for _, name := range wanted {
		if !slices.ContainsFunc(d.names, func(other string) bool { return strings.EqualFold(name, other) }) {
			column(name)
		}
	}
	if len(d.names) == 0 {
		column("value") // a table counts its rows by its columns
	}
	return d.table(t)
}

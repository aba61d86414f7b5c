package builtins

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

var insertBuiltins = []lisp.Builtin{
	{
		Name: "insert", Params: "schema table columns rows", Effects: lisp.WritesTables,
		Doc: "Adds rows, each a list of values for the named columns, and returns their number. Other columns are nil.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			s := SessionOf(t)
			if s.tx != nil {
				if later, ok := s.deferred.Load(t); ok {
					return later.(*Inserts).add(t, s, args)
				}
			}
			return s.writeRows(t, args, (*shard.Txn).Insert)
		},
	},
	{
		Name: "upsert", Params: "schema table columns rows", Effects: writes,
		Doc: "Like insert, but a row whose key is there already has the named columns changed and the others kept.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			return SessionOf(t).writeRows(t, args, (*shard.Txn).Upsert)
		},
	},
}

// A batch is rows for some columns of a table, converted to their types.
type batch struct {
	table   *shard.Table
	columns []int
	values  []shard.Vector
	cells   []lisp.Value

	// While a table has the same columns, a constant list of names stands for the same places.
	names lisp.Value
	first *shard.ColumnDef
}

// start readies an empty batch for the named columns.
func (b *batch) start(table *shard.Table, names lisp.Value) {
	defs := table.Columns()
	if b.table = table; b.first == &defs[0] && b.names == names {
		return
	}
	b.first = nil
	if b.columns = columnsOf(table, names, b.columns[:0]); len(b.columns) == 0 {
		lisp.Fail("expected at least one column name")
	}
	b.values = slices.Grow(b.values[:0], len(b.columns))[:len(b.columns)]
	for i, column := range b.columns {
		b.values[i].Type = defs[column].Type
	}
	if names.IsConstant() {
		b.names, b.first = names, &defs[0]
	}
}

// end empties the batch, and keeps its room.
func (b *batch) end() {
	b.table = nil
	clear(b.cells[:cap(b.cells)])
	for i := range b.values {
		clear(b.values[i].Strings)
		b.values[i].Reset()
	}
}

// add converts rows, of which there are n, and returns about how much memory their values take.
func (b *batch) add(t *lisp.Thread, rows lisp.Value, n int) (bytes int) {
	defs, before := b.table.Columns(), b.values[0].Len()
	for i := 0; n > 1 && i < len(b.values); i++ {
		b.values[i].Grow(n)
	}
	for row := range n {
		t.Step(1)
		b.cells = cellsOf(rows.Car(), row, len(b.columns), b.cells)
		for i, v := range b.cells {
			cell.AppendRow(t, &b.values[i], v, &defs[b.columns[i]], row)
		}
		rows = rows.Cdr()
	}
	return b.bytesFrom(before)
}

// bytesFrom returns about how much memory the values take from a row on.
func (b *batch) bytesFrom(row int) int {
	bytes := numberBytes * (b.values[0].Len() - row) * len(b.values)
	for i := range b.values {
		if texts := b.values[i].Strings; len(texts) > row {
			for _, text := range texts[row:] {
				bytes += numberBytes + len(text)
			}
		}
	}
	return bytes
}

// numberBytes is the memory of a value in a vector; a string takes twice that, and its text.
const numberBytes = 8

func countRows(rows lisp.Value) int {
	n, ok := rows.ListLength()
	if !ok {
		panic(lisp.Expected("a list of rows", rows))
	}
	return n
}

// writeRows runs insert or upsert.
func (s *Session) writeRows(t *lisp.Thread, args []lisp.Value, write func(*shard.Txn, *shard.Table, []int, []shard.Vector) error) lisp.Value {
	const keptRows = 16 // the room for more is not worth keeping
	name, n, b := s.Name(args[0], args[1]), countRows(args[3]), &s.rows
	if n > keptRows {
		b = new(batch)
	}
	s.Write(t, func(tx *shard.Txn) {
		defer b.end()
		b.start(s.writable(t, name), args[2])
		numbers := numberBytes * n * len(b.table.Columns())
		s.Charge(t, numbers)
		if more := b.add(t, args[3], n) - numbers; more > 0 {
			s.Charge(t, more)
		}
		lisp.Check(write(tx, b.table, b.columns, b.values))
	})
	return count(n)
}

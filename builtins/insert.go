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
}

// start empties the batch, and readies it for the named columns.
func (b *batch) start(table *shard.Table, names lisp.Value) {
	b.table, b.columns = table, columnsOf(table, names, b.columns[:0])
	if len(b.columns) == 0 {
		lisp.Fail("expected at least one column name")
	}
	b.values = slices.Grow(b.values[:0], len(b.columns))[:len(b.columns)]
	for i, column := range b.columns {
		b.values[i].Reset()
		b.values[i].Type = table.Columns()[column].Type
	}
}

// add converts rows, of which there are n, and returns about how much memory their values take.
func (b *batch) add(t *lisp.Thread, rows lisp.Value, n int) (bytes int) {
	defs := b.table.Columns()
	for i := 0; n > 1 && i < len(b.values); i++ {
		b.values[i].Grow(n)
	}
	for row := range n {
		t.Step(1)
		b.cells = cellsOf(rows.Car(), row, len(b.columns), b.cells)
		for i, v := range b.cells {
			values := &b.values[i]
			if cell.AppendRow(t, values, v, &defs[b.columns[i]], row); values.Type.UsesStrings() {
				bytes += numberBytes + len(values.Strings[len(values.Strings)-1])
			}
		}
		rows = rows.Cdr()
	}
	return bytes + numberBytes*n*len(b.columns)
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
		defer func() { b.table = nil }()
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

// Inserts collects what calls of insert would have written, so that callbacks
// that insert can run in parallel. The zero value is empty.
type Inserts struct {
	batches []batch
	// The last batch is for these arguments of insert, with the names listed singly.
	target []lisp.Value
	rows   int  // in the last batch
	ragged bool // a call has failed halfway, and left more than those
	bytes  int
	held   int // a little more than bytes, since counting them contends
}

// Defer runs f, during which insert, called on the given thread, only converts
// its rows and adds them to later. Forks may call it, inside Write.
func (s *Session) Defer(t *lisp.Thread, later *Inserts, f func()) {
	s.deferred.Store(t, later)
	defer s.deferred.Delete(t)
	f()
}

func (in *Inserts) add(t *lisp.Thread, s *Session, args []lisp.Value) lisp.Value {
	n := countRows(args[3])
	if in.trim(); !in.continues(args) {
		var next batch
		next.start(s.writable(t, s.Name(args[0], args[1])), args[2])
		in.target = slices.AppendSeq(append(in.target[:0], args[:2]...), args[2].Items())
		if k := len(in.batches); k == 0 || in.batches[k-1].table != next.table || !slices.Equal(in.batches[k-1].columns, next.columns) {
			in.batches, in.rows = append(in.batches, next), 0
		}
	}
	b := &in.batches[len(in.batches)-1]
	in.ragged = true
	if in.bytes += b.add(t, args[3], n); in.bytes > in.held {
		more := in.bytes + in.bytes/8 - in.held
		t.Hold(more)
		in.held += more
	}
	in.rows, in.ragged = in.rows+n, false
	return count(n)
}

// continues reports whether a call plainly names the same table and columns as the last.
func (in *Inserts) continues(args []lisp.Value) bool {
	if len(in.target) == 0 || args[0] != in.target[0] || args[1] != in.target[1] {
		return false
	}
	names := args[2]
	for _, name := range in.target[2:] {
		if !names.IsPair() || names.Car() != name {
			return false
		}
		names = names.Cdr()
	}
	return names.IsEmpty()
}

// trim drops what a failed call has left.
func (in *Inserts) trim() {
	if in.ragged {
		in.ragged = false
		values := in.batches[len(in.batches)-1].values
		for i := range values {
			values[i].Truncate(in.rows)
		}
	}
}

// Apply writes the collected rows, inside Write, and empties the collection.
func (s *Session) Apply(in *Inserts) {
	in.trim()
	batches := in.batches
	s.held += in.held
	*in = Inserts{}
	for _, b := range batches {
		lisp.Check(s.tx.Insert(b.table, b.columns, b.values))
	}
}

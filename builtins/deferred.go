package builtins

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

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
	in.added(t, n, in.open(t, s, args).add(t, args[3], n))
	return count(n)
}

// addColumns is add for rows that fill appends a column at a time.
func (in *Inserts) addColumns(t *lisp.Thread, s *Session, args []lisp.Value, fill func([]shard.Vector, []*shard.ColumnDef)) {
	b := in.open(t, s, args)
	defs := make([]*shard.ColumnDef, len(b.columns))
	for i, column := range b.columns {
		defs[i] = &b.table.Columns()[column]
	}
	fill(b.values, defs)
	n := b.values[0].Len() - in.rows
	in.added(t, n, b.bytesFrom(in.rows))
}

// open returns the batch for a call of insert, which stays ragged until added.
func (in *Inserts) open(t *lisp.Thread, s *Session, args []lisp.Value) *batch {
	if in.trim(); !in.continues(args) {
		var next batch
		next.start(s.writable(t, s.Name(args[0], args[1])), args[2])
		in.target = slices.AppendSeq(append(in.target[:0], args[:2]...), args[2].Items())
		if k := len(in.batches); k == 0 || in.batches[k-1].table != next.table || !slices.Equal(in.batches[k-1].columns, next.columns) {
			in.batches, in.rows = append(in.batches, next), 0
		}
	}
	in.ragged = true
	return &in.batches[len(in.batches)-1]
}

func (in *Inserts) added(t *lisp.Thread, rows, bytes int) {
	if in.bytes += bytes; in.bytes > in.held {
		more := in.bytes + in.bytes/8 - in.held
		t.Hold(more)
		in.held += more
	}
	in.rows, in.ragged = in.rows+rows, false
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

package scan

import (
	"slices"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

func newUpdater(fn func(t *lisp.Thread, args []lisp.Value) lisp.Value) lisp.Value {
	updater := updaterTemplate
	updater.Fn = fn
	return lisp.NewBuiltin(updater)
}

var updaterTemplate = lisp.Builtin{Name: UpdaterName, Params: "[changes]", Effects: lisp.WritesTables}

// A change is new values for some columns of a row.
type change struct {
	columns []int
	cells   []shard.Cell
}

func (c *change) reset() { c.columns, c.cells = c.columns[:0], c.cells[:0] }

// read sets c from the argument of an updater, a list of names and values in turn.
func (c *change) read(t *lisp.Thread, host Host, table *shard.Table, list lisp.Value) {
	if n, ok := list.ListLength(); !ok || n%2 != 0 {
		panic(lisp.Expected(`names and values in turn, as in (list "qty" 3)`, list))
	}
	for c.reset(); list.IsPair(); list = list.Cdr().Cdr() {
		column := host.Column(table, list.Car())
		c.set(column, cell.Convert(t, list.Cdr().Car(), &table.Columns()[column]))
	}
}

func (c *change) set(column int, value shard.Cell) {
	if i := slices.Index(c.columns, column); i >= 0 {
		c.cells[i] = value
	} else {
		c.columns, c.cells = append(c.columns, column), append(c.cells, value)
	}
}

// alters reports whether c makes a difference to a row to which earlier has been done.
func (c *change) alters(s *shard.Shard, row int, earlier *change) bool {
	for i, column := range c.columns {
		old, err := s.Get(column, row)
		lisp.Check(err)
		if j := slices.Index(earlier.columns, column); j >= 0 {
			old = earlier.cells[j]
		}
		if !old.Identical(c.cells[i]) {
			return true
		}
	}
	return false
}

// A turn lets updaters write until their scan ends. It keeps its room for the next scan.
type turn struct {
	number atomic.Uint64 // an updater that outlived its scan may read it from any goroutine
	open   bool
	change change
	update update
}

func (turn *turn) end() {
	if turn.open {
		turn.open = false
		turn.number.Add(1)
		clear(turn.change.cells)
		for i := range turn.update.values {
			clear(turn.update.values[i].Strings)
		}
	}
}

// updaterOf returns the updater of a row that is interpreted in order. It writes at once,
// so that nested scans see it, and it may be kept and called later in the scan.
func (s *Scan) updaterOf(in *shard.Shard, row int) lisp.Value {
	number, ordinal := s.turn.number.Load(), int64(-1) // the row of an outer scan has none
	if s.turn.open = true; in != nil {
		ordinal = in.Ordinal(row)
	}
	return newUpdater(func(t *lisp.Thread, args []lisp.Value) lisp.Value {
		if s.turn.number.Load() != number {
			lisp.Fail("its scan has ended")
		}
		return lisp.Bool(ordinal >= 0 && s.turn.write(t, s.host, s.table, ordinal, args))
	})
}

func (turn *turn) write(t *lisp.Thread, host Host, table *shard.Table, ordinal int64, args []lisp.Value) (changed bool) {
	table, err := host.Txn(t, 0).Current(table)
	lisp.Check(err)
	if len(args) > 0 {
		turn.change.read(t, host, table, args[0])
	}
	s, row, live := table.Locate(ordinal)
	if !live || len(args) > 0 && !turn.change.alters(s, row, &change{}) {
		return false
	}
	if u := &turn.update; len(args) == 0 {
		u.rows = append(u.rows[:0], uint16(row))
		_, err = host.Txn(t, rowBytes).Delete(table, s, u.rows)
	} else {
		u.reset(table, turn.change.columns)
		u.add(row, &turn.change)
		_, err = host.Txn(t, rowBytes+bytesOf(u.values)).Update(table, s, u.rows, u.columns, u.values)
	}
	lisp.Check(err)
	return true
}

// rowBytes is the memory that a transaction needs to name a row.
const rowBytes = 8

func bytesOf(values []shard.Vector) (bytes int) {
	for i := range values {
		bytes += values[i].Bytes()
	}
	return bytes
}

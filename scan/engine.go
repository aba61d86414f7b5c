package scan

import (
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// An Engine runs the scans of one interpreter, on any of its threads, and keeps what
// it has learnt about their callbacks. The zero Engine is ready.
type Engine struct {
	Pool parallel.Pool
	// AlwaysBatch uses kernels even for so few rows that interpreting them is faster.
	AlwaysBatch bool
	// Observe, if it is set, gets a report on each scan. Nested scans may call it
	// from several goroutines.
	Observe func(t *lisp.Thread, report *Report)

	analyses analyses
	idle     [32]atomic.Pointer[Scan]
}

// few reports whether interpreting that many rows beats preparing a batch.
func (e *Engine) few(rows int) bool { return rows <= 8 && !e.AlwaysBatch }

// A Host connects scans to their database.
type Host interface {
	// Column returns the place of the column that name stands for, or raises an error.
	Column(table *shard.Table, name lisp.Value) int
	// Txn returns the transaction in progress, charged with a write of that many
	// bytes, or raises an error if writing is not allowed.
	Txn(t *lisp.Thread, bytes int) *shard.Txn
	// Postpone runs f, during which insert only collects its rows if t calls it. The
	// result writes them.
	Postpone(t *lisp.Thread, f func()) (apply func())
	// Insert, inside Postpone, stands for many calls of insert with the same schema, table and
	// names. It has fill append the values of their rows to a vector for each column.
	Insert(t *lisp.Thread, target [3]lisp.Value, fill func(values []shard.Vector, defs []*shard.ColumnDef))
}

package scan

import (
	"sync"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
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

	mu       sync.RWMutex
	analyses map[signature]*analysis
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

// A signature is the code of a callback and how it is called.
type signature struct {
	lambda  *lisp.Lambda
	builtin *lisp.Builtin
	args    int
	updater int
}

// An analysis is what holds for all callbacks with one signature and like inputs.
// Its programs are compiled on first use.
type analysis struct {
	*effects.Summary
	key signature

	filter      lazy[*predicate]
	value, pair lazy[*function]
	inserting   lazy[*function]
	mu          sync.Mutex
	reduction   *reduction // with the last reducers, if this is a map
}

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compile func() T) T {
	l.once.Do(func() { l.value = compile() })
	return l.value
}

// maxAnalyses bounds the cache, for programs that make new code without end.
const maxAnalyses = 1024

// analyze finds or makes the analysis of c, and reads its inputs.
func (e *Engine) analyze(t *lisp.Thread, c *callback) {
	key := signature{c.proc.Lambda(), c.proc.Builtin(), c.arity, c.updater}
	e.mu.RLock()
	known := e.analyses[key]
	e.mu.RUnlock()
	if known != nil {
		var holds bool
		if c.inputs, holds = known.Read(t, c.proc, c.inputs); holds {
			c.analysis = known
			return
		}
	}
	c.analysis = &analysis{key: key}
	c.Summary, c.inputs = effects.Analyze(t, c.proc, c.arity)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.analyses == nil || len(e.analyses) >= maxAnalyses {
		e.analyses = map[signature]*analysis{}
	}
	e.analyses[key] = c.analysis
}

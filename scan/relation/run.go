package relation

import (
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
)

// A Run is one execution of a query.
type Run struct {
	Engine *scan.Engine
	// Note says which part of the query is being built. Columns remember it for their errors.
	Note string

	held    atomic.Int64
	started time.Time
	reports []*scan.Report // one for each table
	work    scan.Report    // its Map covers all expressions outside filters

	mu    sync.Mutex
	noted map[*lisp.Error]bool

	columns   slab[Column]
	relations slab[Relation]
	walks     slab[Walk]
	searches  slab[search]
	tables    slab[scan.Report]
}

var runs = sync.Pool{New: func() any { return new(Run) }}

// A slab hands out the first few things of a kind from memory that outlives the run,
// since allocating them would be much of the work of a small query.
type slab[T any] struct{ items []T }

func (s *slab[T]) next() *T {
	const size = 32
	if s.items == nil {
		s.items = make([]T, 0, size)
	}
	if len(s.items) == size {
		return new(T)
	}
	s.items = s.items[:len(s.items)+1]
	return &s.items[len(s.items)-1]
}

func (s *slab[T]) emptied() slab[T] {
	clear(s.items)
	return slab[T]{s.items[:0]}
}

// NewRun starts a run, which must be closed.
func NewRun(engine *scan.Engine) *Run {
	run := runs.Get().(*Run)
	if run.Engine = engine; engine.Observe != nil {
		run.started = time.Now()
	}
	return run
}

// Close gives the run's memory back, and reports on its scans. Its relations and columns end with it, but not its arrays.
func (run *Run) Close(t *lisp.Thread) {
	t.Release(int(run.held.Swap(0)))
	if observe := run.Engine.Observe; observe != nil {
		for _, report := range run.reports {
			report.Time, report.Map = time.Since(run.started), run.work.Map
			report.Map.Idle = !report.Map.Batched && report.Map.Serial == ""
			report.Filter.Idle = !report.Filter.Batched
			observe(t, report)
		}
	}
	clear(run.reports)
	*run = Run{
		reports: run.reports[:0], columns: run.columns.emptied(), relations: run.relations.emptied(),
		walks: run.walks.emptied(), searches: run.searches.emptied(), tables: run.tables.emptied(),
	}
	runs.Put(run)
}

// Hold counts working memory against the limit, until Release or the end of the run.
// Call it before allocating. Any goroutine of the run may.
func (run *Run) Hold(t *lisp.Thread, bytes int) {
	t.Hold(bytes)
	run.held.Add(int64(bytes))
}

// Allocate returns n zero values, and holds their memory for the run.
func Allocate[T any](t *lisp.Thread, run *Run, n int) []T {
	run.Hold(t, n*int(reflect.TypeFor[T]().Size()))
	return make([]T, n)
}

// Release gives back memory that Hold has counted.
func (run *Run) Release(t *lisp.Thread, bytes int) {
	t.Release(bytes)
	run.held.Add(-int64(bytes))
}

// Noting calls f, and puts the note before the message of an error that has none yet.
func (run *Run) Noting(t *lisp.Thread, note string, f func()) {
	outer := run.Note
	defer func() { run.Note = outer }()
	run.Note = note
	err := t.Try(f)
	run.raise(err, run.Note)
}

func (run *Run) raise(err error, note string) {
	if err == nil {
		return
	}
	if e, ok := errors.AsType[*lisp.Error](err); ok && note != "" {
		run.mu.Lock()
		defer run.mu.Unlock()
		if run.noted == nil {
			run.noted = map[*lisp.Error]bool{}
		}
		if !run.noted[e] {
			run.noted[e] = true
			e.AddContext(note)
		}
	}
	lisp.Check(err)
}

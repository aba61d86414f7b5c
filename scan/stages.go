package scan

import (
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
)

// inParallel maps and reduces s.selections into f by the fastest way that applies. It
// returns those that it has to leave to plain interpretation, because of an error.
func (s *Scan) inParallel(t *lisp.Thread, f *fold) (rest []Selection) {
	var writes []writes
	if s.effects()&lisp.WritesTables != 0 {
		writes = newWrites(s)
		defer func() {
			for i := range writes {
				writes[i].release(t)
			}
		}()
	}
	var done int
	switch plan := s.aggregation(t); {
	case plan != nil:
		s.report.Reduce = "aggregates"
		done = s.attempt(t, len(s.selections), func() { plan.run(t, s, f, writes) })
	case f.twoStages():
		s.report.Reduce = "two stages"
		done = s.attempt(t, len(s.selections), func() { s.foldShards(t, f, writes) })
	default:
		done = s.foldInWaves(t, f, writes)
	}
	for i := 0; writes != nil && i < done; i++ {
		writes[i].apply(t)
	}
	return s.selections[done:]
}

// attempt returns n if work succeeds, and 0 if it raises an error.
func (s *Scan) attempt(t *lisp.Thread, n int, work func()) int {
	err := t.Try(work)
	if err == nil {
		return n
	}
	CheckNotFatal(err)
	s.report.fellBack(err)
	return 0
}

// A worker maps selections on one goroutine.
type worker struct {
	scan    *Scan
	thread  *lisp.Thread
	machine *expr.Machine
	batcher *Batcher
	writes  []writes
	current *writes
	updater lisp.Value // for interpreted calls
}

var batchers = sync.Pool{New: func() any { return new(Batcher) }}

// work runs tasks on workers, with machines for program if it is not nil.
func (s *Scan) work(t *lisp.Thread, tasks, cost int, program *expr.Program, inputs []lisp.Value, writes []writes, do func(w *worker, task int)) {
	workers := s.engine.Pool.Size(tasks, s.report.Hits*cost)
	s.report.Map.Workers = max(s.report.Map.Workers, workers)
	parallel.Run(t, workers, tasks, func(t *lisp.Thread, q *parallel.Queue) {
		w := &worker{scan: s, thread: t, batcher: batchers.Get().(*Batcher), writes: writes}
		defer batchers.Put(w.batcher)
		if program != nil {
			w.machine = program.Machine(t, inputs, s.mapper.columns)
			defer s.report.Close(&s.report.Map, w.machine)
			if writes != nil {
				w.machine.Write = func(b *expr.Batch, live *expr.Mask, args []*expr.Vec) *expr.Mask {
					return w.current.batch(t, b, live, args)
				}
			}
		}
		for task := range q.All {
			do(w, task)
			w.current.finish()
		}
	})
}

// enter returns selection i, which the writes that follow belong to.
func (w *worker) enter(i int) *Selection {
	if w.writes != nil {
		w.current.finish()
		w.current = w.writes[i].start()
	}
	return &w.scan.selections[i]
}

// mapShards calls do for selections from to to-1, in parallel, with a function that yields the map's values.
func (s *Scan) mapShards(t *lisp.Thread, from, to int, writes []writes, do func(t *lisp.Thread, i int, values func(yield func(lisp.Value)))) {
	f, cost := s.mapper.function(t), expr.Interpreted
	var program *expr.Program
	if f != nil {
		program = f.program
	} else if s.report.Map.Uncovered = s.mapper.Cause(ordered); s.mapper.isPure() {
		s.report.Map.Uncovered = "this use of " + UpdaterName
	}
	s.work(t, to-from, cost, program, s.mapper.inputs, writes, func(w *worker, task int) {
		selection := w.enter(from + task)
		do(w.thread, from+task, func(yield func(lisp.Value)) {
			if f == nil {
				w.interpret(selection, yield)
				return
			}
			for batch, all := range w.batcher.Packed(w.thread, selection) {
				w.machine.Load(batch, all)
				if v := w.machine.Eval(f.root, all); s.reduce.isSet() {
					for _, x := range v.Values() {
						yield(x)
					}
				}
			}
		})
	})
}

// interpret maps a selection row by row, and buffers its writes.
func (w *worker) interpret(selection *Selection, yield func(lisp.Value)) {
	t, m := w.thread, &w.scan.mapper
	if m.updater != noUpdater && w.updater.IsNil() {
		w.updater = newUpdater(func(t *lisp.Thread, args []lisp.Value) lisp.Value { return w.current.call(t, args) })
	}
	rows := func() {
		w.batcher.eachRow(t, selection, m, func(row int, cells []lisp.Value) bool {
			if w.current == nil {
				yield(m.call(t, cells, lisp.Nil))
				return true
			}
			w.current.beginRow(row)
			yield(m.call(t, cells, w.updater))
			w.current.endRow()
			return true
		})
	}
	if len(m.Writers) == 0 {
		rows()
	} else {
		w.current.inserts = w.scan.host.Postpone(t, rows)
	}
}

// foldShards runs the first of two stages.
func (s *Scan) foldShards(t *lisp.Thread, f *fold, writes []writes) {
	results := make([]lisp.Value, len(s.selections))
	s.mapShards(t, 0, len(results), writes, func(t *lisp.Thread, i int, values func(func(lisp.Value))) {
		state := lisp.Cons(lisp.Copy(t, s.call.Neutral), lisp.Nil)
		t.Keep(state) // until the fork or the scan ends
		acc := &state.Pair().Car
		values(func(x lisp.Value) { *acc = s.reduce.apply(t, *acc, x) })
		results[i] = *acc
	})
	f.addShards(results...)
}

// A wave is the map's values for one shard, waiting for the fold.
type wave struct {
	values []lisp.Value
	hoard  lisp.Hoard
}

// foldInWaves maps a few shards at a time in parallel, and folds their values in order.
// It returns how many selections it has done.
func (s *Scan) foldInWaves(t *lisp.Thread, f *fold, writes []writes) (done int) {
	if !s.reduce.isSet() {
		return s.attempt(t, len(s.selections), func() {
			s.mapShards(t, 0, len(s.selections), writes, func(_ *lisp.Thread, _ int, values func(func(lisp.Value))) {
				values(func(lisp.Value) {})
			})
		})
	}
	waves := make([]wave, s.engine.Pool.Size(len(s.selections), expr.Interpreted*s.report.Hits))
	release := func() {
		for i := range waves {
			waves[i].values = waves[i].values[:0]
			waves[i].hoard.Release(t)
		}
	}
	defer release()
	for ; done < len(s.selections); release() {
		from, to := done, min(done+len(waves), len(s.selections))
		if s.attempt(t, to, func() {
			s.mapShards(t, from, to, writes, func(t *lisp.Thread, i int, values func(func(lisp.Value))) {
				w := &waves[i-from]
				w.hoard.Start(t)
				values(func(x lisp.Value) {
					w.values = append(w.values, x)
					w.hoard.Add(t, x)
				})
			})
		}) == 0 {
			break
		}
		for i := range waves {
			for _, x := range waves[i].values {
				f.add(t, x)
			}
		}
		done = to
	}
	return done
}

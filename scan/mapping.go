package scan

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
)

// A mapped is the map's values for some rows. If it has keys, the values are the pairs of
// each key with its value, which by-key does not need made.
type mapped struct{ keys, values []lisp.Value }

// foldMapped maps s.selections in parallel and interprets the reduce. It returns how many it has done.
func (s *Scan) foldMapped(t *lisp.Thread, f *fold, writes []writes) (done int) {
	var all func()
	switch {
	case f.twoStages():
		all = func() { f.addShards(s.foldShards(t, writes)...) }
	case !s.reduce.isSet():
		all = func() {
			s.mapShards(t, 0, len(s.selections), writes, func(_ *lisp.Thread, _ int, each func(func(mapped))) { each(func(mapped) {}) })
		}
	default:
		return s.foldInWaves(t, f, len(s.selections), rowsOf(s.selections), func(from, to int, do task) { s.mapShards(t, from, to, writes, do) })
	}
	if s.attempt(t, all) {
		done = len(s.selections)
	}
	return done
}

// A task is given its number, and a function that yields the map's values for it.
type task func(t *lisp.Thread, i int, each func(yield func(mapped)))

// mapping returns the map compiled as the reduce takes it best, or nil if it has to be interpreted.
func (s *Scan) mapping(t *lisp.Thread) *function {
	if len(s.mapper.Writers) > 0 {
		return s.mapper.insertFunction(t)
	}
	if s.reduce.byKey {
		if f := s.mapper.pairFunction(t); f != nil {
			return f
		}
	}
	return s.mapper.function(t)
}

// eval returns the values of a batch that is packed. They last until the next.
func (f *function) eval(m *expr.Machine, batch expr.Batch, all *expr.Mask) (out mapped) {
	if m.Load(batch, all); f.key != nil {
		out.keys = m.Eval(f.key, all).Values()
	}
	out.values = m.Eval(f.root, all).Values()
	return out
}

// mapShards does the tasks of selections from to to-1, in parallel.
func (s *Scan) mapShards(t *lisp.Thread, from, to int, writes []writes, do task) {
	f := s.mapping(t)
	var program *expr.Program
	if f != nil {
		program = f.program
	} else if s.report.Map.Uncovered = s.mapper.Cause(ordered); s.mapper.inAnyOrder() {
		s.report.Map.Uncovered = "this use of " + UpdaterName
	}
	s.work(t, to-from, expr.Interpreted, program, s.mapper.inputs, writes, func(w *worker, task int) {
		selection := w.enter(from + task)
		do(w.thread, from+task, func(yield func(mapped)) {
			run := func() {
				if f == nil {
					w.interpret(selection, yield)
				} else {
					w.evaluate(f, selection, yield)
				}
			}
			if len(s.mapper.Writers) == 0 {
				run()
			} else {
				w.current.inserts = s.host.Postpone(w.thread, run)
			}
		})
	})
}

// evaluate maps a selection a batch at a time.
func (w *worker) evaluate(f *function, selection *Selection, yield func(mapped)) {
	for batch, all := range w.batcher.Packed(w.thread, selection) {
		if w.scan.reduce.isSet() {
			yield(f.eval(w.machine, batch, all))
		} else {
			w.machine.Load(batch, all)
			w.machine.Eval(f.root, all)
		}
	}
}

// interpret maps a selection row by row, and buffers its writes.
func (w *worker) interpret(selection *Selection, yield func(mapped)) {
	t, m, value := w.thread, &w.scan.mapper, make([]lisp.Value, 1)
	if m.updater != noUpdater && w.updater.IsNil() {
		w.updater = newUpdater(func(t *lisp.Thread, args []lisp.Value) lisp.Value { return w.current.call(t, args) })
	}
	w.batcher.eachRow(t, selection, m, func(row int, cells []lisp.Value) bool {
		if w.current == nil {
			value[0] = m.call(t, cells, lisp.Nil)
		} else {
			w.current.beginRow(row)
			value[0] = m.call(t, cells, w.updater)
			w.current.endRow()
		}
		yield(mapped{values: value})
		return true
	})
}

// foldShards interprets the first of two stages, and returns its result for each selection.
func (s *Scan) foldShards(t *lisp.Thread, writes []writes) []lisp.Value {
	results := make([]lisp.Value, len(s.selections))
	s.mapShards(t, 0, len(results), writes, func(t *lisp.Thread, i int, each func(func(mapped))) {
		state := lisp.Cons(lisp.Copy(t, s.call.Neutral), lisp.Nil)
		t.Keep(state) // until the fork or the scan ends
		acc := &state.Pair().Car
		each(func(m mapped) { s.reduce.applyAll(t, acc, m) })
		results[i] = *acc
	})
	return results
}

// A wave is the map's values for one task, waiting for the fold.
type wave struct {
	mapped
	hoard lisp.Hoard
}

// foldInWaves has a few tasks done at a time, and folds their values in order. It returns
// how many of the tasks it has folded.
func (s *Scan) foldInWaves(t *lisp.Thread, f *fold, tasks, rows int, run func(from, to int, do task)) (done int) {
	waves := make([]wave, s.engine.Pool.Size(tasks, expr.Interpreted*rows))
	release := func() {
		for i := range waves {
			waves[i].keys, waves[i].values = waves[i].keys[:0], waves[i].values[:0]
			waves[i].hoard.Release(t)
		}
	}
	defer release()
	gather := func(t *lisp.Thread, i int, each func(func(mapped))) {
		w := &waves[i-done]
		w.hoard.Start(t)
		each(func(m mapped) {
			w.keys, w.values = append(w.keys, m.keys...), append(w.values, m.values...)
			if slices.ContainsFunc(m.values, mayHoldMemory) || slices.ContainsFunc(m.keys, mayHoldMemory) {
				w.hoard.AddAll(t)
			} else {
				w.hoard.Start(t)
			}
		})
	}
	for ; done < tasks; release() {
		to := min(done+len(waves), tasks)
		if !s.attempt(t, func() { run(done, to, gather) }) {
			break
		}
		for i := range waves {
			s.reduce.applyAll(t, &f.state.Car, waves[i].mapped)
		}
		done = to
	}
	return done
}

func mayHoldMemory(x lisp.Value) bool { return x.Truthy() && !x.IsInt() && !x.IsFloat() && !x.IsBool() }

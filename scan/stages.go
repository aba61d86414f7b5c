package scan

import (
	"errors"
	"math/bits"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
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
	done, err := 0, errDeclined
	if plan := s.aggregation(t); plan != nil && (writes == nil || plan.when == nil) {
		s.report.Reduce = "aggregates"
		err = t.Try(func() { plan.run(t, s, f, writes) })
	}
	switch {
	case err == nil:
		done = len(s.selections)
	case !errors.Is(err, errDeclined) || writes != nil && s.report.Reduce != "":
		s.fellBack(err)
		s.report.Reduce = ""
	default:
		s.report.Reduce = ""
		if contest := s.reduction(t).contest; contest != nil && writes == nil {
			s.report.Reduce = "contenders"
			s.attempt(t, func() { s.selections = contest.contenders(t, s, f.twoStages()) })
		}
		done = s.foldMapped(t, f, writes)
	}
	for i := 0; writes != nil && i < done; i++ {
		writes[i].apply(t)
	}
	return s.selections[done:]
}

// attempt reports whether work succeeds. If not, plain interpretation has to find the error.
func (s *Scan) attempt(t *lisp.Thread, work func()) bool {
	err := t.Try(work)
	if err != nil {
		s.fellBack(err)
	}
	return err == nil
}

func (s *Scan) fellBack(err error) {
	if CheckNotFatal(err); !errors.Is(err, errDeclined) {
		s.report.fellBack(err)
	}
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
					if s.mapper.updater == noUpdater {
						return w.current.insert(t, live, args)
					}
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

// stretches returns where each task's selections start, and where the last one's end. Many
// groups mean few tasks, since each task has all the groups to merge.
func stretches(s *Scan, keys []*expr.Node, eachShard bool) []int {
	tasks, rows := len(s.selections), rowsOf(s.selections)
	if !eachShard {
		const rowsPerGroup, fewest, most = 64, 2, 32
		worthwhile := rows / rowsPerGroup / guessGroups(s, keys, s.selections[0].Shard, rows)
		tasks = min(tasks, most, max(fewest, 1<<bits.Len(uint(worthwhile))/2))
	}
	starts, hits := []int{0}, 0
	for i := range s.selections {
		if hits += s.selections[i].Count; tasks == len(s.selections) || hits*tasks >= len(starts)*rows {
			starts = append(starts, i+1)
		}
	}
	return starts
}

func rowsOf(selections []Selection) (rows int) {
	for i := range selections {
		rows += selections[i].Count
	}
	return rows
}

// guessGroups estimates the number of groups among so many rows from one of their shards.
func guessGroups(s *Scan, keys []*expr.Node, sample *shard.Shard, rows int) int {
	groups := 1
	for _, key := range keys {
		distinct := rows
		if i, ok := key.Source(); ok {
			if c, err := sample.Column(s.mapper.columns[i]); err == nil && c.Coding() != shard.Plain {
				distinct = int(c.MaxCode()) + 1
			}
		}
		groups = min(groups*distinct, rows)
	}
	return groups
}

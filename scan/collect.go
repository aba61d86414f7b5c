package scan

import (
	"slices"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/order"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// rankInParallel filters each shard and collects the keys of its rows, or only of those that may be wanted.
func (s *Scan) rankInParallel(t *lisp.Thread, wanted int, held *int) (r ranking) {
	rows, found := s.filter.prune(t, s.table), s.filter.found.Candidates
	for _, c := range found {
		r.shards = append(r.shards, c.Shard)
	}
	c := collector{Scan: s, wanted: wanted, held: held, tasks: make([]int, len(found))}
	for i := range c.tasks {
		c.tasks[i] = i
	}
	if c.selective = len(s.keys) > 0 && wanted < rows/8; !c.selective {
		c.parts = make([]*order.Rows, len(found))
	} else if c.column, c.bounded = s.firstColumn(t); c.bounded {
		order.BestFirst(c.tasks, func(i int) shard.Stats { return found[i].Shard.Bounds(c.column) }, s.call.SortKeys[0].Descending)
	}
	s.report.Read, s.report.Rows = 0, 0
	workers := s.engine.Pool.Size(len(found), rows*s.filter.cost)
	if len(s.keys) == 0 && wanted < rows/8 {
		workers = 1 // it stops at the shard that completes the limit
	}
	s.report.Filter.Workers = workers
	parallel.Run(t, workers, len(found), c.collect)
	s.report.Pruned = s.table.NumShards() - s.report.Read
	if s.report.Read == len(found) {
		s.table.Observe(&s.filter.condition, &s.filter.found, s.report.Hits)
	}
	if parts := slices.DeleteFunc(c.parts, func(p *order.Rows) bool { return p == nil }); len(parts) > 0 {
		r.positions = order.Join(t, parts).Sorted(t, s.engine.Pool)
	}
	return r
}

// A collector gathers the sort keys of the rows that pass the filter.
type collector struct {
	*Scan
	wanted    int
	tasks     []int // the candidates, in the order in which to read them
	selective bool  // so few rows are wanted that each worker keeps an order.Top
	bounded   bool  // and the first key is column, whose bounds can rule shards out
	column    int

	mu    sync.Mutex
	parts []*order.Rows
	held  *int
}

func (c *collector) collect(t *lisp.Thread, q *parallel.Queue) {
	w := &keyWorker{collector: c, thread: t, sifter: sifters.Get().(*sifter), values: make([]*expr.Vec, len(c.keys))}
	defer sifters.Put(w.sifter)
	defer w.computed.Release(t)
	w.sifter.start(t, &c.filter)
	defer w.sifter.stop()
	for i := range c.keys {
		f := c.keys[i].function(t)
		m := f.program.Machine(t, c.keys[i].inputs, c.keys[i].columns)
		defer c.report.Close(&c.report.Filter, m)
		w.machines, w.roots = append(w.machines, m), append(w.roots, f.root)
	}
	if c.selective {
		w.top = order.NewTop(c.directions(), c.wanted)
	}
	for task := range q.All {
		if hits := w.read(c.tasks[task]); len(c.keys) == 0 && hits >= c.wanted {
			break
		}
	}
	if c.selective {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.parts = append(c.parts, w.top.Rows)
	}
}

// A keyWorker is a collector's state on one goroutine.
type keyWorker struct {
	*collector
	thread   *lisp.Thread
	computed lisp.Hoard // the keys that are kept for sorting
	sifter   *sifter
	machines []*expr.Machine
	roots    []*expr.Node
	values   []*expr.Vec
	top      *order.Top
}

// read collects the rows of one candidate, and returns the hits of all workers so far.
func (w *keyWorker) read(number int) (hits int) {
	t, candidate := w.thread, w.filter.found.Candidates[number]
	var bounds shard.Stats
	if w.bounded {
		if bounds = candidate.Shard.Bounds(w.column); w.top.Excludes(number, &bounds) {
			return 0
		}
	}
	passed, err := w.sifter.sift(candidate)
	lisp.Check(err)
	rows := order.NewRows(w.directions())
	switch {
	case passed.Count == 0:
	case !w.selective:
		w.parts[number] = rows
		for batch, all := range w.sifter.batcher.Packed(t, &passed) {
			w.add(rows, number, batch, all)
		}
	case bounds.Sorted && w.call.SortKeys[0].Descending && passed.Count == passed.Shard.Len():
		// From the front, every batch would beat the one before.
		var all expr.Mask
		for from := (passed.Count - 1) / expr.BatchSize * expr.BatchSize; from >= 0; from -= expr.BatchSize {
			batch := expr.Batch{Shard: passed.Shard, From: from, To: min(from+expr.BatchSize, passed.Count)}
			all.Fill(batch.Len())
			w.add(w.top.Rows, number, batch, &all)
		}
	default:
		for batch, live := range w.sifter.batcher.Masked(t, &passed, 1.0/8) {
			w.add(w.top.Rows, number, batch, live)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	hold(t, w.held, rows.Bytes())
	w.report.Read, w.report.Rows = w.report.Read+1, w.report.Rows+Candidates(candidate).Count
	w.report.Hits += passed.Count
	return w.report.Hits
}

func (w *keyWorker) add(rows *order.Rows, number int, batch expr.Batch, live *expr.Mask) {
	for i, m := range w.machines {
		w.computed.Start(w.thread)
		m.Load(batch, live)
		w.values[i] = m.Eval(w.roots[i], live)
		if typ := w.values[i].Type; !w.selective && (typ == shard.String || typ == shard.Any) {
			w.computed.AddAll(w.thread)
		}
		if i == 0 && w.selective {
			if live = w.top.Contenders(number, &batch, live, w.values[0]); !live.Any() {
				return
			}
		}
	}
	if w.selective {
		w.top.Offer(w.thread, number, &batch, live, w.values)
	} else {
		rows.AddBatch(w.thread, number, &batch, live, w.values)
	}
}

package relation

import (
	"iter"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/shard"
)

// A Reader reads columns for one batch after the other, each at most once a batch.
// It belongs to one goroutine.
type Reader struct {
	Thread *lisp.Thread
	Batch  expr.Batch
	// Live holds the places that count. Within a batch it may only shrink.
	Live *expr.Mask
	// First is the number of the row in place 0, in a batch from Batches.
	First int

	walk     *Walk
	packed   bool // the batch comes from Batches
	serial   int
	states   map[*Column]*state
	machines []*expr.Machine
	reading  *Column // the innermost
	sieve    scan.Sieve
	encoding shard.Vector
}

type state struct {
	kernel Kernel
	serial int
	values *expr.Vec
	room   expr.Vec
}

var (
	readers = sync.Pool{New: func() any { return &Reader{states: map[*Column]*state{}} }}
	states  = sync.Pool{New: func() any { return new(state) }}
)

// Load moves on to a batch of the walk's rows.
func (r *Reader) Load(batch expr.Batch, live *expr.Mask) {
	r.Batch, r.Live, r.packed = batch, live, false
	r.serial++
}

// Read returns the values of a column that the walk was prepared for, or of an input of one.
func (r *Reader) Read(c *Column) *expr.Vec {
	s := r.states[c]
	if s == nil {
		if substitute := r.walk.resolved[c]; substitute != nil {
			return r.Read(substitute)
		}
		s = states.Get().(*state)
		s.kernel, s.serial, r.states[c] = c.open(r), 0, s
	}
	if s.serial != r.serial {
		outer := r.reading
		r.reading = c
		s.values = s.kernel(r, &s.room)
		s.serial, r.reading = r.serial, outer
	}
	return s.values
}

// ReadAll appends the values of each column to room[:0].
func (r *Reader) ReadAll(columns []*Column, room []*expr.Vec) []*expr.Vec {
	room = room[:0]
	for _, c := range columns {
		room = append(room, r.Read(c))
	}
	return room
}

// Batches loads one batch of a part after the other, with all places live, and yields their lengths.
func (r *Reader) Batches(p *Part) iter.Seq[int] {
	return func(yield func(int) bool) {
		r.Thread.Step(p.Count)
		r.First = p.First
		for batch, all := range r.sieve.Packed(r.Thread, &p.Selection) {
			r.Load(batch, all)
			if r.packed = true; !yield(batch.Len()) {
				return
			}
			r.First += batch.Len()
		}
	}
}

// Stretches is Batches for work that passes over places faster than rows can be gathered.
// If the part has at least the given share of its shard, some places may not be live.
func (r *Reader) Stretches(p *Part, share float64) iter.Seq[int] {
	if p.Count == p.Shard.Len() || float64(p.Count) < share*float64(p.Shard.Len()) {
		return r.Batches(p)
	}
	return func(yield func(int) bool) {
		r.Thread.Step(p.Count)
		for batch, live := range r.sieve.Masked(r.Thread, &p.Selection, share) {
			if r.Load(batch, live); !yield(batch.Len()) {
				return
			}
		}
	}
}

// A Walk is a pass over the rows of a relation, with its lazy columns resolved.
type Walk struct {
	Parts []Part

	rows     *Relation
	resolved map[*Column]*Column // what is read in place of a column, or nil for itself
	cost     int
	serial   bool
	report   *scan.Report
	stage    *scan.Stage
}

// Walk prepares a pass over r that reads the given columns. It skips nils among them.
func (r *Relation) Walk(t *lisp.Thread, columns ...*Column) *Walk {
	w := r.Run.walks.next()
	*w = Walk{Parts: r.Parts(t), rows: r, cost: 1, report: &r.Run.work, stage: &r.Run.work.Map}
	for _, c := range columns {
		if c != nil && r.rows > 0 {
			w.prepare(t, c)
		}
	}
	// Resolving a lazy column may have kept the values of one that was prepared before it.
	for c, substitute := range w.resolved {
		if substitute == nil {
			w.resolved[c] = r.remembered(c)
		}
	}
	return w
}

func (w *Walk) prepare(t *lisp.Thread, c *Column) {
	w.cost, w.serial = max(w.cost, c.cost), w.serial || c.serial
	if _, seen := w.resolved[c]; seen || !c.late && c.cost < costly {
		return
	}
	if w.resolved == nil {
		w.resolved = map[*Column]*Column{}
	}
	substitute := w.rows.remembered(c)
	if substitute == nil && c.resolve != nil {
		substitute = w.rows.Resolve(t, c)
	}
	if w.resolved[c] = substitute; substitute != nil {
		w.prepare(t, substitute)
		return
	}
	for _, in := range c.inputs {
		w.prepare(t, in)
	}
}

// Tasks calls do for each of so many tasks, in parallel if that pays. They are begun in order.
func (w *Walk) Tasks(t *lisp.Thread, tasks int, do func(r *Reader, task int)) {
	workers := w.rows.Run.Engine.Pool.Size(tasks, w.rows.rows*w.cost)
	if w.serial {
		workers = 1
	}
	if tasks == 0 {
		return
	}
	if w.stage.Workers = max(w.stage.Workers, workers); workers == 1 {
		w.With(t, func(r *Reader) {
			for task := range tasks {
				do(r, task)
			}
		})
		return
	}
	parallel.Run(t, workers, tasks, func(t *lisp.Thread, q *parallel.Queue) {
		w.With(t, func(r *Reader) {
			for task := range q.All {
				do(r, task)
			}
		})
	})
}

// Each calls do for each batch, with all places live, in parallel if that pays.
func (w *Walk) Each(t *lisp.Thread, do func(r *Reader)) {
	w.Tasks(t, len(w.Parts), func(r *Reader, task int) {
		for range r.Batches(&w.Parts[task]) {
			do(r)
		}
	})
}

// InOrder calls do for each batch, with all places live, in row order and on this goroutine.
func (w *Walk) InOrder(t *lisp.Thread, do func(r *Reader)) {
	w.With(t, func(r *Reader) {
		for i := range w.Parts {
			for range r.Batches(&w.Parts[i]) {
				do(r)
			}
		}
	})
}

// With calls f with a reader for this goroutine.
func (w *Walk) With(t *lisp.Thread, f func(r *Reader)) {
	r := readers.Get().(*Reader)
	r.Thread, r.walk = t, w
	defer r.close()
	if err := t.Try(func() { f(r) }); err != nil && r.reading != nil {
		w.rows.Run.raise(err, r.reading.note)
	} else {
		lisp.Check(err)
	}
}

func (r *Reader) close() {
	for _, m := range r.machines {
		r.walk.report.Close(r.walk.stage, m)
	}
	for _, s := range r.states {
		s.kernel, s.values = nil, nil
		states.Put(s)
	}
	clear(r.states)
	clear(r.machines)
	r.Thread, r.Batch, r.walk, r.reading, r.machines = nil, expr.Batch{}, nil, nil, r.machines[:0]
	readers.Put(r)
}

// Stretches cuts the parts into at most n runs of about as many rows each, whatever the workers.
func (w *Walk) Stretches(n int) [][]Part {
	var stretches [][]Part
	from := 0
	for i, p := range w.Parts {
		if (p.First+p.Count)*n >= (len(stretches)+1)*w.rows.rows {
			stretches, from = append(stretches, w.Parts[from:i+1]), i+1
		}
	}
	return stretches
}

// Chunks cuts the parts into runs of exactly n rows, and a last one of the rest.
func (w *Walk) Chunks(n int) [][]Part {
	chunks := make([][]Part, (w.rows.rows+n-1)/n)
	for _, p := range w.Parts {
		for from := 0; from < p.Count; {
			chunk := (p.First + from) / n
			to := min(p.Count, (chunk+1)*n-p.First)
			chunks[chunk], from = append(chunks[chunk], Part{p.Slice(from, to), p.First + from}), to
		}
	}
	return chunks
}

package relation

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/scan/parallel"
)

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
	r := w.reader(t)
	defer r.close()
	err := t.Try(func() { f(r) })
	if c := r.innermost(); c != nil {
		w.rows.Run.raise(err, c.note)
	}
	lisp.Check(err)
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

package relation

import (
	"iter"
	"sync"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/scan/expr"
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
	reading  *Column   // the innermost
	nested   []*Reader // that its kernels have opened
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

func (w *Walk) reader(t *lisp.Thread) *Reader {
	r := readers.Get().(*Reader)
	r.Thread, r.walk = t, w
	return r
}

// innermost returns the column that was being read when an error was raised, or nil.
func (r *Reader) innermost() *Column {
	for i := 0; r.reading != nil && i < len(r.nested); i++ {
		if c := r.nested[i].innermost(); c != nil {
			return c
		}
	}
	return r.reading
}

// forgetError prepares the reader to go on after an error.
func (r *Reader) forgetError() {
	r.reading = nil
	for _, nested := range r.nested {
		nested.forgetError()
	}
}

func (r *Reader) close() {
	for _, nested := range r.nested {
		nested.close()
	}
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
	r.nested = nil
	readers.Put(r)
}

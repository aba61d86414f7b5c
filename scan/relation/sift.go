package relation

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// Condition is Read for a column that must give booleans or nil.
func (r *Reader) Condition(c *Column) *expr.Vec {
	v := r.Read(c)
	if v.Type != shard.Bool && v.Type != 0 {
		for i := range r.Live.All() {
			if x := v.At(i); !x.IsBool() && !x.IsNil() {
				panic(lisp.Expected("a boolean or nil as a condition", x))
			}
		}
	}
	return v
}

// openTest serves a column that is its input as a condition.
func openTest(*Reader) Kernel {
	return func(r *Reader, _ *expr.Vec) *expr.Vec { return r.Condition(r.reading.inputs[0]) }
}

// sift returns those of some candidates that pass. A lazy condition starts a new pass,
// so that it is resolved only for the rows that get as far.
func (s *search) sift(t *lisp.Thread, rows *Relation) *Relation {
	report := s.base.report
	if report != nil {
		report.Read = min(report.Read+len(rows.Parts(t)), len(s.found.Candidates))
		report.Rows += rows.rows
	}
	for safe, rest := s.safe, s.others; len(safe)+len(rest) > 0 && rows.Len(t) > 0; safe = nil {
		n := 0
		for n < len(rest) && (!rest[n].late || n == 0 && len(safe) == 0) {
			n++
		}
		p := &pass{safe: safe, others: rest[:n], written: rest[:n]}
		if len(safe) > 0 {
			p.written = slices.DeleteFunc(slices.Clone(s.written), func(c *Column) bool { return slices.Contains(rest[n:], c) })
		}
		rows, rest = p.run(t, rows, report), rest[n:]
	}
	if report != nil {
		report.Hits += rows.Len(t)
	}
	return rows
}

// A pass applies conditions in the order that is fastest. If that raises an error, it
// goes back to the order in which they were written, where a guard may prevent it.
type pass struct {
	safe, others, written []*Column

	mu      sync.Mutex
	trials  []trial // of the costly conditions, the best first
	guarded bool    // an error has shown that the order matters
}

// A trial is what has been measured of a condition.
type trial struct {
	condition *Column
	time      time.Duration
	dropped   int
}

// price is the time that it takes to get rid of a row.
func (m trial) price() float64 {
	if m.time == 0 {
		return math.Inf(1)
	}
	return float64(m.time) / (float64(m.dropped) + 0.01)
}

func (p *pass) run(t *lisp.Thread, rows *Relation, report *scan.Report) *Relation {
	w := rows.Walk(t, p.written...)
	if report != nil {
		w.report, w.stage = report, &report.Filter
	}
	var quick []*Column
	for _, c := range p.others {
		if c.cost < costly {
			quick = append(quick, c)
		} else {
			p.trials = append(p.trials, trial{condition: c})
		}
	}
	passed := make([]scan.Selection, len(w.Parts))
	w.Tasks(t, len(passed), func(r *Reader, task int) {
		all := w.Parts[task].Selection
		r.Thread.Step(all.Count)
		if len(p.written) > 1 && !p.isGuarded(false) {
			err := r.Thread.Try(func() { passed[task] = p.reordered(r, all, quick).Kept() })
			if err == nil {
				return
			}
			scan.CheckNotFatal(err)
			r.forgetError()
			p.isGuarded(true)
		}
		passed[task] = r.narrow(all, p.written, len(p.others) == 0).Kept()
	})
	return rows.of(passed)
}

func (p *pass) isGuarded(now bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.guarded = p.guarded || now
	return p.guarded
}

func (p *pass) reordered(r *Reader, rows scan.Selection, quick []*Column) scan.Selection {
	for i := range p.safe {
		if rows = r.narrow(rows, p.safe[i:i+1], true); rows.Count == 0 {
			return rows
		}
	}
	switch {
	case len(p.others) == 0:
		return rows
	case len(p.others)-len(quick) < 2:
		return r.narrow(rows, slices.Concat(quick, p.costly()), false)
	}
	// Small samples at first let the order settle before much has been spent.
	const leastSample = 32
	size, list := leastSample, make([]uint16, 0, expr.BatchSize)
	return r.sieve.Narrow(r.Thread, rows, false, func(batch expr.Batch, live *expr.Mask) {
		var sample expr.Mask
		places := slices.Collect(live.All())
		for *live = sample; len(places) > 0; size = min(2*size, expr.BatchSize) {
			list = list[:0]
			for _, place := range places[:min(size, len(places))] {
				list = append(list, uint16(batch.Row(place)))
			}
			sample.Fill(len(list))
			r.Load(expr.Batch{Shard: batch.Shard, Rows: list}, &sample)
			r.apply(quick)
			p.measure(r)
			for i := range sample.All() {
				live.Set(places[i])
			}
			places = places[len(list):]
		}
	})
}

// costly returns the costly conditions, the best first.
func (p *pass) costly() []*Column {
	p.mu.Lock()
	defer p.mu.Unlock()
	conditions := make([]*Column, len(p.trials))
	for i, m := range p.trials {
		conditions[i] = m.condition
	}
	return conditions
}

// measure applies the costly conditions to a batch, and ranks them anew.
func (p *pass) measure(r *Reader) {
	for _, c := range p.costly() {
		before, start := r.Live.Count(), time.Now()
		if before == 0 {
			return
		}
		r.apply([]*Column{c})
		took := time.Since(start)
		p.mu.Lock()
		m := &p.trials[slices.IndexFunc(p.trials, func(m trial) bool { return m.condition == c })]
		m.time, m.dropped = m.time+took+1, m.dropped+before-r.Live.Count()
		slices.SortStableFunc(p.trials, func(a, b trial) int { return cmp.Compare(a.price(), b.price()) })
		p.mu.Unlock()
	}
}

// narrow applies conditions batch by batch, so that they share what they read.
func (r *Reader) narrow(rows scan.Selection, conditions []*Column, onCodes bool) scan.Selection {
	return r.sieve.Narrow(r.Thread, rows, onCodes, func(batch expr.Batch, live *expr.Mask) {
		r.Load(batch, live)
		r.apply(conditions)
	})
}

func (r *Reader) apply(conditions []*Column) {
	for _, c := range conditions {
		if r.Live.Any() {
			r.Live.And(r.Live, r.Read(c).Truth())
		}
	}
}

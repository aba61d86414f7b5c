package scan

import (
	"reflect"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// A scan that has read only a few rows stays with its engine, prepared. For such a
// scan, checking and planning the call would be most of the work, so the next call
// from the same place in the program only reads the variables of its callbacks again.

// placeOf returns where the engine keeps an idle scan for the code of a call.
func (e *Engine) placeOf(call *Call) *atomic.Pointer[Scan] {
	address := reflect.ValueOf(call.Filter.Lambda()).Pointer() + 3*reflect.ValueOf(call.Map.Lambda()).Pointer()
	return &e.idle[uint64(address)*0x9e3779b97f4a7c15>>40%uint64(len(e.idle))]
}

// mayIdle reports whether s, which has ended, is worth keeping and safe to resume.
func (s *Scan) mayIdle() bool {
	fixed := func(names lisp.Value) bool { return names.IsConstant() || names.IsEmpty() }
	return s.engine.few(s.report.Rows) && fixed(s.call.FilterColumns) && fixed(s.call.MapColumns) && !s.reduce.byKey && !s.reduce2.byKey
}

// idle drops the data that s refers to, and leaves it with its engine.
func (s *Scan) idle(place *atomic.Pointer[Scan]) {
	for _, c := range s.callbacks() {
		clear(c.inputs)
		c.proc = lisp.Nil
	}
	s.reduce.step.proc, s.reduce2.step.proc = lisp.Nil, lisp.Nil
	s.filter.forgetValues()
	clear(s.batcher.cells[:cap(s.batcher.cells)])
	if !s.resumed { // it may have come from a large scan
		s.batcher, s.sifter, s.selections = Batcher{}, sifter{}, nil
	}
	place.Store(s)
}

// resume readies an idle scan for a call, or reports false if that differs from its last.
func (s *Scan) resume(t *lisp.Thread, call *Call, mapper lisp.Value) bool {
	return s.call.FilterColumns == call.FilterColumns && s.call.MapColumns == call.MapColumns &&
		s.filter.resume(t, call.Filter) && s.mapper.resume(t, mapper) &&
		s.reduce.resume(t, call.Reduce) && s.reduce2.resume(t, call.Reduce2)
}

func (c *callback) resume(t *lisp.Thread, proc lisp.Value) (same bool) {
	c.proc = proc
	c.inputs, same = c.Read(t, proc, c.inputs)
	return same
}

func (r *reducer) resume(t *lisp.Thread, proc lisp.Value) bool {
	if !r.isSet() {
		return proc.IsNil()
	}
	r.step.proc = proc
	return r.callback.resume(t, proc)
}

// notePoints remembers, after planning, whether the filter only asks that some
// columns equal variables of their own types.
func (f *filter) notePoints(table *shard.Table) {
	for i := 0; f.exact && i < len(f.terms); i++ {
		input, ok := f.compiled.conjuncts[i].EqualsInput()
		if !ok {
			break
		}
		if c, ok := cell.Of(f.inputs[input]); !ok || c.Type == shard.Float || c.Type != table.Columns()[f.terms[i].Column].Type {
			break
		}
		f.points = append(f.points, input)
	}
	if len(f.points) < len(f.terms) {
		f.points = f.points[:0]
	}
}

// movePoints is plan for a filter that has such points, unless a variable has changed its type.
func (f *filter) movePoints() bool {
	for i, input := range f.points {
		c, ok := cell.Of(f.inputs[input])
		if !ok || c.Type != f.terms[i].Low.Type {
			return false
		}
		f.terms[i].Low, f.terms[i].High = c, c
		if len(f.points) == 1 {
			f.condition.Low, f.condition.High = c, c
		}
	}
	return len(f.points) > 0
}

// forgetValues drops what the filter's conditions and their results refer to.
func (f *filter) forgetValues() {
	f.found.Release()
	if len(f.points) == 0 {
		clear(f.terms)
		f.condition = shard.Condition{}
	}
	for i := range f.points {
		f.terms[i].Low.Str, f.terms[i].High.Str, f.condition.Low.Str, f.condition.High.Str = "", "", "", ""
	}
}

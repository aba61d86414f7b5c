package delta

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
	"github.com/memlisp/memlisp/shard"
)

// none is the ordinal of no row.
const none = -1

// An index holds the ordinals of the rows of a chain, by key.
type index struct {
	*chain
	keys    []register
	key     []byte            // of the row in the registers
	rows    *ledger[struct{}] // each key, followed by an ordinal
	shifts  map[string]*shift
	touched []*shift

	// An index that catches up has the rows of a version, which is some changed rows behind. It may have none.
	filed *shard.Table
	lag   int
}

// A shift is what the present change does to the rows of a key.
type shift struct {
	key            string
	first          int64 // before the change
	lostFirst      bool  // perhaps only for an update
	removed, added []int64
}

func (x *index) load(t *lisp.Thread, run *relation.Run) whole {
	w := x.chain.load(t, run)
	x.fill(t, w)
	return w
}

// fill starts afresh with the present rows.
func (x *index) fill(t *lisp.Thread, w whole) {
	sorted := w.sorted(t, w.get(x.keys...), make(directions, len(x.keys)))
	x.rows, x.shifts, x.touched = newLedger[struct{}](t, sorted.rows, sorted.places, nil), nil, nil
	x.filed, x.lag = x.source.current, 0
}

// fallBehind notes a change that was not filed. Once starting afresh would be quicker than
// catching up, it gives up its rows, and with them the old version.
func (x *index) fallBehind(t *lisp.Thread) {
	s := x.source
	switch x.lag += s.moved; {
	case x.filed == nil:
	case x.lag == 0:
		x.filed = s.current
	case x.lag*singleRow > leastBudget+s.current.Len():
		account(t, -x.rows.bytes)
		x.rows, x.filed = nil, nil
	}
}

// catchUp files the rows that have changed, for those who do not file them as they pass.
func (x *index) catchUp(t *lisp.Thread) {
	s := x.source
	if x.filed == s.current {
		return
	}
	if x.filed == nil {
		inRun(t, func(run *relation.Run) { x.fill(t, x.applyAll(t, s.all(run))) })
		return
	}
	s.compare(x.filed)
	x.filed, x.lag = s.current, 0
	s.passChanged(t, x.staged(func(t *lisp.Thread, place []byte, sign int) {
		x.key = appendKeys(x.key[:0], x.keys)
		x.file(t, ordinalOf(place), sign)
	}))
}

// first returns the ordinal of the first row of a key, or none.
func (x *index) first(t *lisp.Thread, key string) int64 {
	for entry := range x.rows.under(t, key) {
		return ordinalOf(entry)
	}
	return none
}

// file adds or removes a row under x.key.
func (x *index) file(t *lisp.Thread, ordinal int64, sign int) {
	if entry := string(appendOrdinal(x.key, ordinal)); sign == added {
		x.rows.set(t, entry, struct{}{})
	} else {
		x.rows.remove(t, entry)
	}
}

// shift is file for those who will settle. It returns the shift of the key.
func (x *index) shift(t *lisp.Thread, ordinal int64, sign int) *shift {
	s := x.shifts[string(x.key)]
	if s == nil {
		if s = (&shift{key: string(x.key)}); x.shifts == nil {
			x.shifts = map[string]*shift{}
		}
		s.first, x.shifts[s.key], x.touched = x.first(t, s.key), s, append(x.touched, s)
	}
	x.file(t, ordinal, sign)
	s.lostFirst = s.lostFirst || sign == removed && ordinal == s.first
	return s
}

// settle calls f with each shift, and the first row that its key has now.
func (x *index) settle(t *lisp.Thread, f func(s *shift, first int64)) {
	for _, s := range x.touched {
		f(s, x.first(t, s.key))
	}
	x.shifts, x.touched = nil, nil
}

// distinct gives the first row of each key.
type distinct struct {
	*index
	place []byte
}

func (d *distinct) load(t *lisp.Thread, run *relation.Run) whole {
	w := d.index.load(t, run)
	w.rows = tabulate.Distinct(t, w.rows, w.get(d.keys...))
	return w
}

func (d *distinct) changes(t *lisp.Thread, pass receiver) {
	d.chain.changes(t, func(t *lisp.Thread, place []byte, sign int) {
		d.key = appendKeys(d.key[:0], d.keys)
		d.shift(t, ordinalOf(place), sign)
	})
	give := func(ordinal int64, sign int) {
		if ordinal != none {
			d.read(t, ordinal, sign)
			d.place = appendOrdinal(d.place[:0], ordinal)
			pass(t, d.place, sign)
		}
	}
	// An updated row may be the first of one key before, and of another after.
	var firsts []int64
	d.settle(t, func(s *shift, first int64) {
		if s.lostFirst || s.first != first {
			give(s.first, removed)
			firsts = append(firsts, first)
		}
	})
	for _, first := range firsts {
		give(first, added)
	}
}

package delta

import (
	"math"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/scan/tabulate"
)

// A keeper is an aggregate that has to keep its values, under the keys of their groups. It never gets nil.
type keeper interface {
	load(t *lisp.Thread, w whole, keys []*relation.Column, x *relation.Column)
	// add returns what becomes of the group's result. Either may be unknown.
	add(t *lisp.Thread, key []byte, v lisp.Value, place []byte, sign int, result lisp.Value) lisp.Value
	// find returns a result that is unknown. Counts is the aggregate's slot, if it has one.
	find(t *lisp.Thread, key string, counts []slot) lisp.Value
}

var (
	unknown      = lisp.Unspecified
	negativeZero = lisp.Float(math.Copysign(0, -1))
)

func keeperOf(name string) keeper {
	switch name {
	case "count-distinct":
		return new(distinctCount)
	case "min", "max":
		return &extreme{least: name == "min"}
	case "first", "last":
		return &end{last: name == "last"}
	}
	return nil
}

// valueCounts has how often each value occurs. Numbers that are equal count as one value.
type valueCounts struct{ *ledger[occurrence] }

type occurrence struct {
	value lisp.Value
	count int64
}

func (c *valueCounts) load(t *lisp.Thread, w whole, keys []*relation.Column, x *relation.Column) {
	n := len(keys)
	rows, columns := tabulate.Table(t, w.rows, append(slices.Clip(keys), x), []tabulate.Call{{Name: "count"}})
	spell := func(key []byte, cells []lisp.Value) []byte { return appendValues(key, cells[:n+1]) }
	c.ledger = newLedger(t, rows, placing{columns: columns, spell: spell}, func(_ int, cells []lisp.Value) occurrence {
		return occurrence{cells[n], cells[n+1].Int()}
	})
}

// count adds or removes a value, and reports whether it is the first or the last of its like.
func (c *valueCounts) count(t *lisp.Thread, key []byte, v lisp.Value, sign int) bool {
	entry := string(appendKey(key, v))
	before := c.remove(t, entry).count
	if after := before + int64(sign); after > 0 {
		c.restore(t, entry, occurrence{v, after})
		return before == 0
	}
	return true
}

type distinctCount struct{ valueCounts }

func (c *distinctCount) add(t *lisp.Thread, key []byte, v lisp.Value, _ []byte, sign int, result lisp.Value) lisp.Value {
	if c.count(t, key, v, sign) && result != unknown {
		return lisp.Int(result.Int() + int64(sign))
	}
	return result
}

func (c *distinctCount) find(t *lisp.Thread, key string, _ []slot) lisp.Value {
	n := int64(0)
	for _, o := range c.under(t, key) {
		if t.Step(1); !o.value.IsNil() {
			n++
		}
	}
	return lisp.Int(n)
}

// An extreme keeps the distinct values in order, so that the next is at hand when the best goes.
type extreme struct {
	valueCounts
	least bool
}

func (e *extreme) pick(a, b lisp.Value) lisp.Value {
	if e.least {
		return lisp.Min(a, b)
	}
	return lisp.Max(a, b)
}

func (e *extreme) add(t *lisp.Thread, key []byte, v lisp.Value, _ []byte, sign int, result lisp.Value) lisp.Value {
	if e.count(t, key, v, sign); sign == removed || kindOf(result) != kindOf(v) {
		return unknown
	}
	return e.pick(result, v)
}

// find lets min or max choose between the two ends. So it treats NaN as they do.
func (e *extreme) find(t *lisp.Thread, key string, counts []slot) lisp.Value {
	low, _ := e.first(t, key)
	if low.value.IsNil() {
		return lisp.Nil
	}
	_, high, _ := e.before(t, string(appendKey([]byte(key), lisp.Nil)))
	if kindOf(low.value) != kindOf(high.value) {
		lisp.Fail("%v and %v are not alike", low.value, high.value)
	}
	return e.pick(e.plain(low, &counts[0]), e.plain(high, &counts[0]))
}

// plain returns the one among equal numbers that min or max would give.
func (e *extreme) plain(o occurrence, counts *slot) lisp.Value {
	switch v, negativeZeros := o.value, counts.whole; {
	case !v.IsNumber() || counts.floats == 0 && v.IsInt():
		return v
	case counts.floats == 0:
		return lisp.Int(int64(v.Float()))
	case v.AsFloat() != 0:
		return lisp.Float(v.AsFloat())
	case negativeZeros == o.count || e.least && negativeZeros > 0:
		return negativeZero
	}
	return lisp.Float(0)
}

// An end gives the value of the first or the last row.
type end struct {
	last    bool
	byPlace *ledger[lisp.Value]
}

// beforePlace parts the key of a group from a place, so that a greater byte there follows all of its rows.
const beforePlace = 0

func (e *end) load(t *lisp.Thread, w whole, keys []*relation.Column, x *relation.Column) {
	present := w.rows.Run.Derive([]*relation.Column{x}, func(*relation.Reader) relation.Kernel {
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			return out.SetBools(r.Batch.Len(), new(expr.Mask).Without(r.Live, r.Read(x).Nils), nil)
		}
	})
	w.rows, w.places = w.rows.Where(present), w.places.after([]*relation.Column{x}, func(key []byte, _ []lisp.Value) []byte {
		return append(key, beforePlace)
	})
	n, sorted := len(keys), w.sorted(t, keys, make(directions, len(keys)))
	e.byPlace = newLedger(t, sorted.rows, sorted.places, func(_ int, cells []lisp.Value) lisp.Value { return cells[n] })
}

func (e *end) add(t *lisp.Thread, key []byte, v lisp.Value, place []byte, sign int, _ lisp.Value) lisp.Value {
	if entry := string(append(append(key, beforePlace), place...)); sign == added {
		e.byPlace.set(t, entry, v)
	} else {
		e.byPlace.remove(t, entry)
	}
	return unknown
}

func (e *end) find(t *lisp.Thread, key string, _ []slot) lisp.Value {
	if !e.last {
		v, _ := e.byPlace.first(t, key)
		return v
	}
	if entry, v, _ := e.byPlace.before(t, key+string(rune(beforePlace+1))); strings.HasPrefix(entry, key) {
		return v
	}
	return lisp.Nil
}

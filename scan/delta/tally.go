package delta

import (
	"math"
	"math/big"

	"github.com/tidwall/btree"

	"github.com/memlisp/memlisp/lisp"
)

// A tally is an aggregate from which values can also be taken away. It never gets nil.
type tally interface {
	add(t *lisp.Thread, v lisp.Value, place []byte, sign int)
	result(t *lisp.Thread) lisp.Value
}

func tallyOf(name string) func() tally {
	switch name {
	case "count":
		return func() tally { return new(count) }
	case "sum":
		return func() tally { return new(sum) }
	case "variance":
		return func() tally { return new(variance) }
	case "count-distinct":
		return func() tally { return distinctCount{} }
	case "min":
		return func() tally { return &extreme{pick: lisp.Min} }
	case "max":
		return func() tally { return &extreme{pick: lisp.Max} }
	case "first", "last":
		return func() tally { return &end{last: name == "last"} }
	}
	panic(lisp.Errorf("the aggregate %s cannot be kept up to date", name))
}

// entryBytes is about what a tally takes to remember one value.
const entryBytes = 80

type count int

func (c *count) add(_ *lisp.Thread, _ lisp.Value, _ []byte, sign int) { *c += count(sign) }

func (c *count) result(*lisp.Thread) lisp.Value { return lisp.Int(int64(*c)) }

// numeric returns v, with 1 for true and 0 for false.
func numeric(v lisp.Value) lisp.Value {
	switch v {
	case lisp.True:
		return lisp.Int(1)
	case lisp.False:
		return lisp.Int(0)
	}
	return v
}

// A sum keeps floats apart from exact values, which are integers or durations.
type sum struct {
	exact          lisp.Value
	floats         total
	exacts, others int // how many values each holds
}

func (s *sum) add(t *lisp.Thread, v lisp.Value, _ []byte, sign int) {
	switch v = numeric(v); {
	case v.IsFloat():
		s.floats.add(v.Float(), sign)
		s.others += sign
		return
	case !v.IsNumber() && !v.IsDuration():
		panic(lisp.Expected("a number or a duration", v))
	case s.exacts == 0:
		s.exact = v
	case sign == added:
		s.exact = lisp.Add(t, s.exact, v)
	default:
		s.exact = lisp.Sub(t, s.exact, v)
	}
	s.exacts += sign
}

func (s *sum) result(t *lisp.Thread) lisp.Value {
	switch {
	case s.exacts > 0 && s.others > 0:
		return lisp.Add(t, s.exact, lisp.Float(s.floats.value()))
	case s.exacts > 0:
		return s.exact
	case s.others > 0:
		return lisp.Float(s.floats.value())
	}
	return lisp.Int(0)
}

// A variance keeps the sums of the values and of their squares. They are exact, so no
// digits are lost when one is taken from the other.
type variance struct {
	n               int
	values, squares total
}

func (x *variance) add(_ *lisp.Thread, v lisp.Value, _ []byte, sign int) {
	f := numeric(v).AsFloat()
	x.n += sign
	if x.values.add(f, sign); !math.IsNaN(f) && !math.IsInf(f, 0) {
		x.squares.addSquare(f, sign)
	}
}

func (x *variance) result(*lisp.Thread) lisp.Value {
	if x.n < 2 {
		return lisp.Nil
	}
	if !x.values.finite() {
		return lisp.Float(math.NaN())
	}
	n, values, spread := float64(x.n), x.values.exactly(), x.squares.exactly()
	spread.Sub(spread.Mul(spread, big.NewFloat(n)), values.Mul(values, values))
	f, _ := new(big.Float).SetPrec(64).Quo(spread, big.NewFloat(n*(n-1))).Float64()
	return lisp.Float(max(f, 0))
}

// A distinctCount counts how often each value occurs.
type distinctCount map[string]int

func (c distinctCount) add(t *lisp.Thread, v lisp.Value, _ []byte, sign int) {
	var room [32]byte
	key := string(appendKey(room[:0], v))
	before := c[key]
	if c[key] = before + sign; before == 0 || before+sign == 0 {
		account(t, sign*(entryBytes+len(key)))
	}
	if before+sign == 0 {
		delete(c, key)
	}
}

func (c distinctCount) result(*lisp.Thread) lisp.Value { return lisp.Int(int64(len(c))) }

// An extreme keeps the distinct values in order, so that the next is at hand when the best goes.
type extreme struct {
	pick   func(a, b lisp.Value) lisp.Value
	floats int
	byKey  map[string]*occurrence
	sorted btree.Map[string, *occurrence]
}

type occurrence struct {
	value lisp.Value
	count int
}

func (e *extreme) add(t *lisp.Thread, v lisp.Value, _ []byte, sign int) {
	var room [32]byte
	key := appendKey(room[:0], v)
	if v.IsFloat() {
		e.floats += sign
		key = append(key, byte(^math.Float64bits(v.Float())>>63)) // -0.0 is less than 0.0 here
	}
	o := e.byKey[string(key)]
	if o == nil {
		if account(t, entryBytes+len(key)); e.byKey == nil {
			e.byKey = map[string]*occurrence{}
		}
		o = &occurrence{value: v}
		kept := string(key)
		e.byKey[kept] = o
		e.sorted.Set(kept, o)
	}
	if o.count += sign; o.count == 0 {
		account(t, -entryBytes-len(key))
		delete(e.byKey, string(key))
		e.sorted.Delete(string(key))
	}
}

// result lets min or max choose between the two ends. So it treats NaN as they do.
func (e *extreme) result(*lisp.Thread) lisp.Value {
	_, low, ok := e.sorted.Min()
	if !ok {
		return lisp.Nil
	}
	_, high, _ := e.sorted.Max()
	if kindOf(low.value) != kindOf(high.value) {
		lisp.Fail("%v and %v are not alike", low.value, high.value)
	}
	best := e.pick(low.value, high.value)
	if e.floats > 0 {
		return lisp.Float(best.AsFloat())
	}
	return best
}

// An end gives the value of the first or the last row.
type end struct {
	last    bool
	byPlace btree.Map[string, lisp.Value]
}

func (e *end) add(t *lisp.Thread, v lisp.Value, place []byte, sign int) {
	if account(t, sign*(entryBytes+len(place))); sign == added {
		e.byPlace.Load(string(place), v)
	} else {
		e.byPlace.Delete(string(place))
	}
}

func (e *end) result(*lisp.Thread) (v lisp.Value) {
	if e.last {
		_, v, _ = e.byPlace.Max()
	} else {
		_, v, _ = e.byPlace.Min()
	}
	return v
}

package lisp

import (
	"bytes"
	"strings"
	"unsafe"
)

// Eqv is eqv?: the same object, or the same number with the same exactness. 0.0
// is not -0.0, and all NaNs are one.
func Eqv(a, b Value) bool {
	if a == b {
		return true
	}
	switch k := a.Kind(); {
	case k != b.Kind():
		return false
	case k == KindFloat:
		return a.isNaN() && b.isNaN()
	case k == KindBig:
		return a.Big().Cmp(b.Big()) == 0
	case k == KindDuration:
		return a.span() == b.span()
	case k == KindObject:
		return a.Object() == b.Object()
	case k == KindString, k == KindVector, k == KindBytevector, k == KindPair:
		return a.ptr == b.ptr && a.length() == b.length()
	}
	return false
}

// Equal is equal?, and the rule by which keys group. Numbers compare by value,
// so 10 equals 10.0, 0.0 equals -0.0 and NaN equals NaN. Pairs, vectors, records
// and hash tables compare by content, however deep or circular it is.
func Equal(a, b Value) bool { return probe{}.equal(a, b) }

// Equal is the function Equal, but counts its steps and so can be cancelled.
func (t *Thread) Equal(a, b Value) bool { return probe{thread: t}.equal(a, b) }

// A probe says on whose behalf values are compared or hashed.
type probe struct {
	thread   *Thread // which counts the work; it may be nil
	keyDepth int     // the hash tables inside whose keys the values are
}

func (p probe) equal(a, b Value) bool {
	if !a.isContainer() {
		if p.thread != nil {
			p.thread.StepOver(a)
		}
		return equalAtoms(a, b)
	}
	c := comparison{probe: p}
	_, _, differ := c.firstDifference(a, b)
	return !differ
}

func equalAtoms(a, b Value) bool {
	switch {
	case a == b:
		return true
	case a.IsInt() && b.IsInt(), a.IsSymbol():
		return false
	case a.IsString():
		return b.IsString() && a.Str() == b.Str()
	case a.IsNumber():
		return b.IsNumber() && compareNumbers(a, b) == 0
	case a.IsBytevector():
		return b.IsBytevector() && bytes.Equal(a.Bytevector(), b.Bytevector())
	}
	return Eqv(a, b)
}

// LooseEqual is equal??. It is Equal, except that it ignores letter case, a
// string equals the number, date or timestamp that it spells, and a date equals
// the timestamps of its day. It gives nil if a or b is nil.
func LooseEqual(t *Thread, a, b Value) Value {
	if a.IsNil() || b.IsNil() {
		return Nil
	}
	t.StepOver(a)
	t.StepOver(b)
	c := comparison{thread: t, loose: true}
	_, _, differ := c.firstDifference(a, b)
	return Bool(!differ)
}

func looselyEqualAtoms(a, b Value) bool {
	if b.IsString() {
		a, b = b, a
	}
	switch {
	case a.IsString() && b.IsString(), a.IsSymbol() && b.IsSymbol():
		return strings.EqualFold(a.AsName(), b.AsName())
	case a.IsChar() && b.IsChar():
		return strings.EqualFold(string(a.Char()), string(b.Char()))
	case a.IsString() && b.IsNumber():
		n, err := ParseNumber(strings.TrimSpace(a.Str()), 10, DefaultMaxIntBits)
		return err == nil && compareNumbers(n, b) == 0
	case a.IsString() && b.isMoment():
		moment, ok := parseMoment(strings.TrimSpace(a.Str()))
		return ok && Compare(moment, b) == Same
	case a.isMoment() && b.isMoment():
		return Compare(a, b) == Same
	}
	return equalAtoms(a, b)
}

func (v Value) isContainer() bool {
	const containers = 1<<KindPair | 1<<KindVector | 1<<KindRecord | 1<<KindHashTable | 1<<KindValues
	return uint64(containers)>>v.Kind()&1 != 0
}

// parts returns the values in a container, not a copy, and nil for any other
// value. For a hash table they are its keys and values in turn, among vacancies.
func (v Value) parts() []Value {
	switch v.Kind() {
	case KindPair:
		return unsafe.Slice((*Value)(v.ptr), 2)
	case KindVector, KindValues:
		return v.Vector()
	case KindRecord:
		return v.RecordFields()
	case KindHashTable:
		return v.HashTable().items
	default:
		return nil
	}
}

// A comparison walks two values side by side. Remembering which containers it
// has matched ends cycles, but costs far more than walking. So it alternates
// long careless stretches with short careful ones, and stays careful for as long
// as it keeps meeting matched containers: the method of Adams and Dybvig.
type comparison struct {
	probe
	loose   bool
	steps   int             // into the current pair of stretches
	classes map[Value]Value // a union-find forest of matched containers
}

const (
	carelessSteps = 2000
	carefulSteps  = 20
	maxKeyDepth   = 200
)

// firstDifference returns the first parts of a and b that differ.
func (c *comparison) firstDifference(a, b Value) (x, y Value, differ bool) {
	type rest struct{ a, b []Value }
	stack := make([]rest, 0, 8)
	for {
		switch {
		case a == b:
		case (a.IsString() || a.IsBytevector()) && a.length() > carelessSteps && c.matched(a, b, a.length()):
		case !a.isContainer():
			if c.loose && !looselyEqualAtoms(a, b) || !c.loose && !equalAtoms(a, b) {
				return a, b, true
			}
		case a.Kind() != b.Kind():
			return a, b, true
		case c.matched(a, b, len(a.parts())):
		case a.IsPair() && a.Car() == b.Car():
			a, b = a.Cdr(), b.Cdr()
			continue
		default:
			as, bs, ok := c.align(a, b)
			if !ok {
				return a, b, true
			}
			if len(as) > 0 {
				stack = append(stack, rest{as, bs})
			}
		}
		if len(stack) == 0 {
			return Nil, Nil, false
		}
		top := &stack[len(stack)-1]
		a, b, top.a, top.b = top.a[0], top.b[0], top.a[1:], top.b[1:]
		if len(top.a) == 0 {
			stack = stack[:len(stack)-1]
		}
	}
}

// align lines up the parts of two containers of one kind, if their shapes agree.
func (c *comparison) align(a, b Value) (as, bs []Value, ok bool) {
	if !a.IsHashTable() {
		as, bs = a.parts(), b.parts()
		return as, bs, len(as) == len(bs) && (!a.IsRecord() || a.RecordType() == b.RecordType())
	}
	g, h := a.HashTable(), b.HashTable()
	if g.Len() != h.Len() || g.strict != h.strict {
		return nil, nil, false
	}
	if c.keyDepth > maxKeyDepth {
		Fail("hash tables are nested more than %d deep in each other's keys", maxKeyDepth)
	}
	for key, value := range g.All {
		place, _ := h.find(key, probe{c.thread, c.keyDepth + 1})
		if place < 0 {
			return nil, nil, false
		}
		as, bs = append(as, value), append(bs, h.items[place+1])
	}
	return as, bs, true
}

// matched reports whether a and b, which take size steps to compare, are already
// taken to be equal.
func (c *comparison) matched(a, b Value, size int) bool {
	if c.steps+size < carelessSteps {
		c.steps += size
		return false
	}
	if c.thread != nil {
		c.thread.Step(1 + size/partsPerStep)
	}
	if c.classes == nil {
		c.classes = map[Value]Value{}
	}
	if a, b = c.class(a), c.class(b); a == b {
		c.steps = carelessSteps
		return true
	}
	c.classes[a] = b
	c.steps = (max(c.steps, carelessSteps) + 1) % (carelessSteps + carefulSteps)
	return false
}

func (c *comparison) class(v Value) Value {
	for {
		parent, ok := c.classes[v]
		if !ok {
			return v
		}
		if grandparent, ok := c.classes[parent]; ok {
			c.classes[v] = grandparent
		}
		v = parent
	}
}

package group

import (
	"math"
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// An Op is a way to combine values whose result does not depend on how they are
// bracketed, apart from the rounding of floats.
type Op uint8

// The operations. Sum and Product raise an error for values on which brackets could
// matter, such as dates.
const (
	Sum Op = iota + 1
	Product
	Min
	Max
	Collect // gathers the values into a list
)

// Combine returns a op b, for an operation other than Collect. It skips nil.
func (op Op) Combine(t *lisp.Thread, a, b lisp.Value) lisp.Value {
	switch {
	case a.IsNil():
		return b
	case b.IsNil():
		return a
	case op == Sum:
		return lisp.Add(t, a, b)
	case op == Product:
		return lisp.Mul(t, a, b)
	case op == Min:
		return lisp.Min(a, b)
	}
	return lisp.Max(a, b)
}

// An Accumulator folds values by group. The result of a group is made of up to three
// partial results: of its integers, of its floats, and of everything else.
type Accumulator struct {
	op     Op
	groups int
	ints   partials[int64]
	floats partials[float64]
	boxed  []lisp.Value
	lists  [][]lisp.Value // for Collect
	items  int            // in lists
	nils   shard.Bitmap   // the groups that were given a nil

	intType shard.Type
	load    uint64      // bounds the magnitude of each sum in ints
	cutoff  expr.Cutoff // the least or greatest so far, without groups
}

// NewAccumulator returns an accumulator without groups.
func NewAccumulator(op Op) *Accumulator {
	a := &Accumulator{op: op}
	switch op {
	case Min:
		a.ints.identity, a.floats.identity = math.MaxInt64, math.Inf(1)
	case Max:
		a.ints.identity, a.floats.identity = math.MinInt64, math.Inf(-1)
	default:
		a.floats.identity = math.Copysign(0, -1)
	}
	return a
}

// Expect prepares for so many groups, whose numbers come in any order, and some perhaps never.
func (a *Accumulator) Expect(groups int) { a.groups = groups }

// A Batch is the input of Accumulator.Add.
type Batch struct {
	Values *expr.Vec
	Live   *expr.Mask
	// Groups has the group of each place, as Keys.Number gave it, and Count is
	// Keys.Len. If Groups is nil, all is in group 0 and Count is 1.
	Groups []uint32
	Count  int
}

// Add folds a batch in.
func (a *Accumulator) Add(t *lisp.Thread, b Batch) {
	before, v := a.groups, b.Values
	a.groups = b.Count
	if a.op == Collect {
		a.collect(b)
		return
	}
	var present, exact expr.Mask
	if v.Nils != nil {
		a.markNils(&b, present.And(b.Live, v.Nils))
		b.Live = present.Without(b.Live, v.Nils)
	}
	if b.Groups == nil && (a.op == Min || a.op == Max) {
		b.Live = a.cutoff.Keep(v, b.Live, &present)
		defer a.tighten(t)
	}
	if v.Exact != nil {
		a.addExact(t, b, exact.And(b.Live, v.Exact))
		b.Live = present.Without(b.Live, v.Exact)
	}
	switch count := b.Live.Count(); {
	case count == 0:
	case a.op != Product && v.Type == shard.Float:
		a.floats.fold(a.op, v.Floats(), b, count, before)
	case a.takesInts(t, v.Type, max(magnitude(v.Min), magnitude(v.Max)), count):
		if a.op != Sum || b.Groups != nil || !a.sumUndecoded(v, b.Live, count) {
			a.ints.fold(a.op, v.Ints(), b, count, before)
		}
	case v.Type == shard.String && (a.op == Min || a.op == Max):
		a.improveStrings(t, &b)
	default:
		for i := range b.Live.All() {
			a.addBoxed(t, b.group(i), v.At(i))
		}
	}
}

// markNils notes the groups of the given places.
func (a *Accumulator) markNils(b *Batch, places *expr.Mask) {
	if !places.Any() {
		return
	}
	a.nils = extended(a.nils, shard.Words(a.groups), 0)
	switch nils := a.nils; {
	case b.Groups == nil:
		nils[0] |= 1
	case len(nils) > len(places) || nils.Count() < a.groups:
		var others expr.Mask
		if g, ok := Prevailing(b.Groups, &others); ok && nils.Has(int(g)) {
			places = others.And(&others, places)
		}
		for w, word := range places {
			for ; word != 0; word &= word - 1 {
				// Most are marked already, and a store would make the next row wait.
				if g := b.Groups[64*w+bits.TrailingZeros64(word)]; nils[g/64]>>(g%64)&1 == 0 {
					nils[g/64] |= 1 << (g % 64)
				}
			}
		}
	}
}

// improveStrings passes quickly over the strings that change no minimum or maximum.
func (a *Accumulator) improveStrings(t *lisp.Thread, b *Batch) {
	a.boxed = extended(a.boxed, a.groups, lisp.Nil)
	strings := b.Values.Strings()
	for i := range b.Live.All() {
		if best := a.boxed[b.group(i)]; !best.IsString() || (strings[i] < best.Str()) == (a.op == Min) {
			a.addBoxed(t, b.group(i), lisp.String(strings[i]))
		}
	}
}

func (b *Batch) group(place int) int {
	if b.Groups == nil {
		return 0
	}
	return int(b.Groups[place])
}

func magnitude(x int64) uint64 { return uint64(max(x, -x)) }

func (a *Accumulator) collect(b Batch) {
	a.lists = extended(a.lists, a.groups, nil)
	for i := range b.Live.All() {
		a.lists[b.group(i)] = append(a.lists[b.group(i)], b.Values.At(i))
		a.items++
	}
}

// takesInts reports whether ints can take count more values of a type and greatest magnitude.
func (a *Accumulator) takesInts(t *lisp.Thread, typ shard.Type, greatest uint64, count int) bool {
	summable := typ == shard.Int || typ == shard.Duration
	if a.op == Product || a.op == Sum && !summable || !typ.UsesInts() || a.intType != 0 && a.intType != typ {
		return false
	}
	if a.intType = typ; a.op != Sum {
		return true
	}
	over, load := bits.Mul64(greatest, uint64(count))
	if over != 0 || load > math.MaxInt64 {
		return false
	}
	if a.load += load; a.load > math.MaxInt64 {
		for group, sum := range a.ints.values {
			if a.ints.has(group) {
				a.addBoxed(t, group, expr.Box(typ, sum))
				a.ints.values[group] = 0
			}
		}
		a.load = load
	}
	return true
}

// addExact folds the integers among floats in.
func (a *Accumulator) addExact(t *lisp.Thread, b Batch, places *expr.Mask) {
	floats, greatest := b.Values.Floats(), uint64(0)
	for i := range places.All() {
		greatest = max(greatest, magnitude(int64(floats[i])))
	}
	typed := places.Any() && a.takesInts(t, shard.Int, greatest, places.Count())
	a.ints.grow(a.groups)
	for i := range places.All() {
		if typed {
			a.ints.add(a.op, b.group(i), int64(floats[i]))
		} else {
			a.addBoxed(t, b.group(i), b.Values.At(i))
		}
	}
}

func (a *Accumulator) addBoxed(t *lisp.Thread, group int, x lisp.Value) {
	if !x.IsNumber() && (a.op == Sum || a.op == Product) {
		if c, typed := cell.Of(x); !typed || c.Type != shard.Duration || a.op == Product {
			panic(lisp.Expected("a number", x))
		}
	}
	a.boxed = extended(a.boxed, a.groups, lisp.Nil)
	a.boxed[group] = a.op.Combine(t, a.boxed[group], x)
}

// Merge folds in the results of other, whose rows came later. Its group i is
// numbers[i] here, or i if there are no numbers, of count groups in all.
func (a *Accumulator) Merge(t *lisp.Thread, other *Accumulator, numbers []uint32, count int) {
	a.groups = count
	here := func(group int) int {
		if numbers == nil {
			return group
		}
		return int(numbers[group])
	}
	for group := range other.nils.All() {
		a.nils.Set(here(group))
	}
	for group, list := range other.lists {
		a.lists = extended(a.lists, count, nil)
		a.lists[here(group)] = append(a.lists[here(group)], list...)
	}
	a.items += other.items
	a.floats.merge(a.op, &other.floats, numbers, count)
	if other.intType != 0 && a.takesInts(t, other.intType, other.load, 1) {
		a.ints.merge(a.op, &other.ints, numbers, count)
	} else {
		for group, x := range other.ints.values {
			if other.ints.has(group) {
				a.addBoxed(t, here(group), expr.Box(other.intType, x))
			}
		}
	}
	for group, x := range other.boxed {
		if !x.IsNil() {
			a.addBoxed(t, here(group), x)
		}
	}
}

// Bytes returns about how much memory the accumulator takes.
func (a *Accumulator) Bytes() int {
	return 9*(cap(a.ints.values)+cap(a.floats.values)) + lisp.ValueSize*(cap(a.boxed)+2*cap(a.lists)+4*a.items)
}

// extended returns s with at least n elements, the new ones set to value.
func extended[T any](s []T, n int, value T) []T {
	if n > cap(s) {
		s = slices.Grow(s, max(n, 2*len(s))-len(s))
	}
	if from := len(s); from < n {
		s = s[:n]
		for i := range s[from:] {
			s[from+i] = value
		}
	}
	return s
}

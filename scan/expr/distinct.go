package expr

import (
	"math"
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// A domain gives each value of a coded column a place in a table. The places stay
// from shard to shard as long as the codes can be shifted onto them.
type domain struct {
	column *shard.Column // the last one met
	offset int           // the place of its code 0
	size   int
}

// enter moves on to c, and reports whether the places keep their meaning.
func (d *domain) enter(c *shard.Column) (kept bool) {
	last, codes := d.column, int(c.MaxCode())+1
	if d.column = c; last != nil && last.Coding() == c.Coding() && last.Type() == c.Type() {
		if c.Coding() == shard.Dictionary {
			a, b := last.Dict(), c.Dict()
			if last == c || slices.Equal(a.Strings, b.Strings) && slices.Equal(a.Ints, b.Ints) && slices.Equal(a.Floats, b.Floats) {
				return true
			}
		} else if offset := int64(d.offset) + c.Base() - last.Base(); last.Scale() == c.Scale() && 0 <= offset && offset <= int64(d.size-codes) {
			// Bases that are 2^64 apart, less a little, would look near.
			if (offset > int64(d.offset)) == (c.Base() > last.Base()) {
				d.offset = int(offset)
				return true
			}
		}
	}
	d.offset = codes/8 + 16 // the next shard's range is likely to differ a little
	d.size = codes + 2*d.offset
	return false
}

// narrowColumn returns the one column that n reads, if that has few enough codes
// for a table of results to pay.
func (m *Machine) narrowColumn(n *Node) *Vec {
	if !n.ofOneColumn() {
		return nil
	}
	for n.kind != column {
		n = n.args[slices.IndexFunc(n.args, func(arg *Node) bool { return arg.column >= 0 })]
	}
	v := m.loadColumn(n, m.register(n))
	if c := v.column; c == nil || c.Layout() == shard.Sequence || int(c.MaxCode()) > min(2*c.Len(), 64*v.n) {
		return nil
	}
	return v
}

// The flags of a result in a distinctCache.
const (
	known = 1 << iota
	isTrue
	isNil
)

// A distinctCache holds the results of a node by the value of its column. It
// computes a result when a live row first needs it.
type distinctCache struct {
	domain
	flags   []uint8
	results []lisp.Value
	types   uint16 // a bit for the type of each result
	low     int64
	high    int64
	ofNil   lisp.Value
	hasNil  bool
	refused bool // a result was a new object
}

func (c *distinctCache) forget() { c.column, c.hasNil, c.refused = nil, false, false }

// evalDistinct evaluates n into r through its cache, and reports whether it could.
func (m *Machine) evalDistinct(n *Node, r *register, live *Mask) bool {
	v := m.narrowColumn(n)
	if v == nil {
		return false
	}
	if r.distinct == nil {
		r.distinct = new(distinctCache)
	}
	c := r.distinct
	if c.refused {
		return false
	}
	if !c.enter(v.column) {
		clear(sized(&c.flags, c.size))
		sized(&c.results, c.size)
		c.types, c.low, c.high = 0, math.MaxInt64, math.MinInt64
	}
	column, codes := v.Codes()
	flags, results := c.flags[c.offset:][:column.MaxCode()+1], c.results[c.offset:c.size]
	var unknown *Mask
	if len(flags) > BatchSize || slices.Contains(flags, 0) {
		unknown = r.masks[1].Without(r.masks[0].Without(live, v.Nils), flagged(codes, flags, known, &r.masks[1]))
	}
	for i := range unknown.All() {
		if code := codes.At(i); flags[code] == 0 {
			m.inCaches.Start(m.thread)
			results[code] = m.compute(n, cell.Value(m.thread, column.Value(code)))
			m.inCaches.Add(m.thread, results[code])
			flags[code] = c.note(n, results[code])
		}
		if c.refused {
			return false
		}
	}
	nils := r.masks[1].And(live, v.Nils)
	if nils.Any() && !c.hasNil {
		c.ofNil, c.hasNil = m.compute(n, lisp.Nil), true
	}
	if c.hasNil {
		c.note(n, c.ofNil)
	}
	if !c.refused {
		c.expand(r, live, codes, nils)
	}
	return !c.refused
}

// note takes account of a result, and returns its flags.
func (c *distinctCache) note(n *Node, x lisp.Value) uint8 {
	t, i := typeOf(x)
	c.types |= 1 << t
	c.refused = c.refused || n.fresh && !effects.IsAtom(x)
	if t == 0 {
		return known | isNil
	}
	c.low, c.high = min(c.low, i), max(c.high, i)
	if x.Truthy() {
		return known | isTrue
	}
	return known
}

// expand gives each place of r the result for its code, or for nil.
func (c *distinctCache) expand(r *register, live *Mask, codes shard.Lanes, nils *Mask) {
	flags, results, n := c.flags[c.offset:][:c.column.MaxCode()+1], c.results[c.offset:c.size], codes.Len()
	marks := func(flag uint8, ofNil bool, out *Mask) *Mask {
		if flagged(codes, flags, flag, out); ofNil {
			return out.union(out, nils)
		}
		return out.Without(out, nils)
	}
	switch present := c.types &^ 1; present {
	case 1 << shard.Bool:
		r.SetBools(n, marks(isTrue, c.ofNil.Truthy(), &r.truthRoom), nil)
	case 1 << shard.Int:
		gather(codes, results, nils, c.ofNil, r.NewInts(shard.Int, n, c.low, c.high), lisp.Value.Int)
	case 1 << shard.Float:
		gather(codes, results, nils, c.ofNil, r.NewFloats(n), lisp.Value.Float)
	default:
		r.SetValues(gather(codes, results, nils, c.ofNil, sized(&r.valueRoom, n), func(x lisp.Value) lisp.Value { return x }), live)
		return
	}
	if c.types&1 != 0 {
		r.Nils = marks(isNil, c.ofNil.IsNil(), &r.nilRoom)
	}
}

// gather is small enough to be inlined, and unbox with it.
func gather[T any](codes shard.Lanes, results []lisp.Value, nils *Mask, ofNil lisp.Value, out []T, unbox func(lisp.Value) T) []T {
	for i := range out {
		out[i] = unbox(results[codes.At(i)])
	}
	for i := range nils.All() {
		out[i] = unbox(ofNil)
	}
	return out
}

// flagged sets out to the places whose code has the flag in table.
func flagged(codes shard.Lanes, table []uint8, flag uint8, out *Mask) *Mask {
	switch {
	case codes.U8 != nil:
		var set kernel.ByteSet
		for code, flags := range table {
			if flags&flag != 0 {
				set.Add(uint8(code))
			}
		}
		kernel.InSet(codes.U8, &set, out[:])
	case codes.U16 != nil:
		kernel.InTable(codes.U16, table, flag, out[:])
	default:
		kernel.InTable(codes.U32, table, flag, out[:])
	}
	return out
}

// A Numbering remembers which number a function gave to the value of a node, by
// the value of its column. The zero Numbering is ready.
type Numbering struct {
	domain
	numbers []uint32 // each plus one
}

// Number sets out[i] to number(value of n in place i) for the whole batch, in order.
// It calls number only for values of n's column that are new to cache. It reports
// false, and does nothing, unless n reads just one narrow column.
func (m *Machine) Number(n *Node, cache *Numbering, number func(lisp.Value) uint32, out []uint32) bool {
	v := m.narrowColumn(n)
	if v == nil {
		return false
	}
	if !cache.enter(v.column) {
		clear(sized(&cache.numbers, cache.size+1))
	}
	table, ofNil := cache.numbers[cache.offset:cache.size], &cache.numbers[:cache.size+1][cache.size]
	column, codes := v.Codes()
	from := 0
	present := func(to int) {
		for from < to {
			if from += lookUpNumbers(codes, table, from, to, out); from < to {
				code := codes.At(from)
				table[code] = 1 + number(m.compute(n, cell.Value(m.thread, column.Value(code))))
			}
		}
	}
	for i := range v.Nils.All() {
		if i >= v.n {
			break
		}
		if present(i); *ofNil == 0 {
			*ofNil = 1 + number(m.compute(n, lisp.Nil))
		}
		out[i], from = *ofNil-1, i+1
	}
	present(v.n)
	return true
}

// lookUpNumbers fills out until it meets a code that has no number, and returns how many it did.
func lookUpNumbers(codes shard.Lanes, table []uint32, from, to int, out []uint32) int {
	switch {
	case codes.U8 != nil:
		return kernel.LookUp(codes.U8[from:to], 0, table, out[from:to])
	case codes.U16 != nil:
		return kernel.LookUp(codes.U16[from:to], 0, table, out[from:to])
	}
	return kernel.LookUp(codes.U32[from:to], 0, table, out[from:to])
}

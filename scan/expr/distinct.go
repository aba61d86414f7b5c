package expr

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// The flags of a result in a distinctCache.
const (
	known = 1 << iota
	isTrue
	isNil
)

// A distinctCache holds the results of a node by the one value that they depend on. It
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

	codeRoom []uint16
}

func (c *distinctCache) forget() {
	if c != nil {
		c.domain, c.hasNil, c.refused = domain{}, false, false
	}
}

func usable(c **distinctCache) bool {
	if *c == nil {
		*c = new(distinctCache)
	}
	return !(*c).refused
}

// codedValues is a batch of values as codes.
type codedValues struct {
	codes shard.Lanes
	count int // of the possible codes
	nils  *Mask
	kept  bool // what the cache has still holds
	value func(code uint32) lisp.Value
}

// evalDistinct evaluates n into r once for each value of its column, and reports whether it could.
func (m *Machine) evalDistinct(n *Node, r *register, live *Mask) bool {
	v := m.narrowColumn(n)
	if v == nil || !usable(&r.byColumn) {
		return false
	}
	column, codes := v.Codes()
	value := func(code uint32) lisp.Value { return cell.Value(m.thread, column.Value(code)) }
	in := codedValues{codes, int(column.MaxCode()) + 1, v.Nils, r.byColumn.enter(column), value}
	return r.byColumn.eval(r, live, &in, func(x lisp.Value) lisp.Value { return m.compute(n, x) })
}

// callForEachValue makes r's call once for each value of v, which stands for the one
// operand that varies. It reports false unless those are integers from a short range.
func (r *register) callForEachValue(operand int, v *Vec, live *Mask) bool {
	const valuesPerPlace = 8
	span, args := uint64(v.Max-v.Min), r.node.args
	if v.Type == 0 || !v.Type.UsesInts() || span >= uint64(valuesPerPlace*v.n) ||
		slices.ContainsFunc(args[:operand], varies) || slices.ContainsFunc(args[operand+1:], varies) || !usable(&r.byOperand) {
		return false
	}
	c, typ, low := r.byOperand, v.Type, v.Min
	codes := sized(&c.codeRoom, v.n)
	for i, x := range v.Ints() {
		codes[i] = uint16(min(uint64(x-low), span)) // places that do not count may hold anything
	}
	value := func(code uint32) lisp.Value { return Box(typ, low+int64(code)) }
	in := codedValues{shard.Lanes{U16: codes}, int(span) + 1, v.Nils, c.enterRange(scale{typ: typ}, low, int(span)+1), value}
	return c.eval(r, live, &in, func(x lisp.Value) lisp.Value { return r.callWith(0, operand, x) })
}

// eval makes r the results of compute for a batch, unless they are new objects.
func (c *distinctCache) eval(r *register, live *Mask, in *codedValues, compute func(lisp.Value) lisp.Value) bool {
	if !in.kept {
		clear(sized(&c.flags, c.size))
		sized(&c.results, c.size)
		c.types, c.low, c.high = 0, math.MaxInt64, math.MinInt64
	}
	m, flags, results := r.machine, c.flags[c.offset:][:in.count], c.results[c.offset:c.size]
	var unknown *Mask
	if bytes.IndexByte(flags, 0) >= 0 {
		unknown = r.masks[1].Without(r.masks[0].Without(live, in.nils), flagged(in.codes, flags, known, &r.masks[1]))
	}
	for i := range unknown.All() {
		if code := in.codes.At(i); flags[code] == 0 {
			m.inCaches.Start(m.thread)
			results[code] = compute(in.value(code))
			m.inCaches.Add(m.thread, results[code])
			flags[code] = c.note(r.node, results[code])
		}
		if c.refused {
			return false
		}
	}
	nils := r.masks[1].And(live, in.nils)
	if nils.Any() && !c.hasNil {
		c.ofNil, c.hasNil = compute(lisp.Nil), true
	}
	if c.hasNil {
		c.note(r.node, c.ofNil)
	}
	if !c.refused {
		c.expand(r, live, in.codes, flags, nils)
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
func (c *distinctCache) expand(r *register, live *Mask, codes shard.Lanes, flags []uint8, nils *Mask) {
	results, n := c.results[c.offset:c.size], codes.Len()
	marks := func(flag uint8, ofNil bool, out *Mask) *Mask {
		if flagged(codes, flags, flag, out); ofNil {
			return out.union(out, nils)
		}
		return out.Without(out, nils)
	}
	present := c.types &^ 1
	switch only := shard.Type(bits.TrailingZeros16(present)); {
	case present == 1<<shard.Bool:
		r.SetBools(n, marks(isTrue, c.ofNil.Truthy(), &r.truthRoom), nil)
	case present == 1<<shard.Float:
		gatherNumbers(codes, results, nils, c.ofNil, r.NewFloats(n))
	case present != 0 && present == 1<<only && only.UsesInts():
		gatherNumbers(codes, results, nils, c.ofNil, r.NewInts(only, n, c.low, c.high))
	default:
		values := sized(&r.valueRoom, n)
		for i := range values {
			values[i] = results[codes.At(i)]
		}
		for i := range nils.All() {
			values[i] = c.ofNil
		}
		if present&(1<<shard.Any) == 0 {
			r.SetValues(values, live)
			return
		}
		r.reset(shard.Any, n)
		r.values, r.truth, r.has = values, marks(isTrue, c.ofNil.Truthy(), &r.truthRoom), hasValues|hasTruth
	}
	if c.types&1 != 0 {
		r.Nils = marks(isNil, c.ofNil.IsNil(), &r.nilRoom)
	}
}

// gatherNumbers copies the bits of results, which are those of a T in every type that has one.
func gatherNumbers[T kernel.Number](codes shard.Lanes, results []lisp.Value, nils *Mask, ofNil lisp.Value, numbers []T) {
	out := unsafe.Slice((*int64)(unsafe.Pointer(&numbers[0])), len(numbers))
	gatherBits(codes.U8, results, out)
	gatherBits(codes.U16, results, out)
	gatherBits(codes.U32, results, out)
	for i := range nils.All() {
		out[i] = ofNil.Int()
	}
}

func gatherBits[L shard.Lane](codes []L, results []lisp.Value, out []int64) {
	for i, code := range codes {
		out[i] = results[code].Int()
	}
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

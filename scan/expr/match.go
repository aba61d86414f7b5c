package expr

import (
	"cmp"
	"math"
	"slices"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/shard"
)

// A matcher marks the values of one type that pass a test.
type matcher struct {
	typ       shard.Type
	ok        bool // the test has a condition for this type
	condition shard.Condition
	nilPasses bool

	// The condition in the codes of the last column: a range, or flags for a set.
	column   *shard.Column
	low, end int
	flags    []uint8

	// A set, for decoded values.
	ints    sieve[int64]
	floats  sieve[float64]
	strings map[string]struct{}
}

// evalTest evaluates n.test into r, and reports whether it could.
func (m *Machine) evalTest(n *Node, r *register, live *Mask) bool {
	if r.matcher != nil && !r.matcher.ok && !n.test.operand.isCheap() {
		return false // spare the operand a second evaluation
	}
	v := m.Eval(n.test.operand, live)
	constant := m.constant(n.test.constant)
	if r.matcher == nil || r.matcher.typ != v.Type {
		if r.matcherRoom == nil {
			r.matcherRoom = new(matcher)
		}
		r.matcher, *r.matcherRoom = r.matcherRoom, matcher{typ: v.Type}
		r.matcher.condition, r.matcher.nilPasses, r.matcher.ok = n.test.condition(m.thread, v.Type, constant)
	}
	if !r.matcher.ok {
		return false
	}
	hits := &r.masks[0]
	r.matcher.match(v, hits)
	switch {
	case n.test.keepsNil() && constant.IsNil():
		r.SetConstant(constant, v.n)
	case n.test.keepsNil():
		r.SetBools(v.n, hits, v.Nils)
	case r.matcher.nilPasses:
		r.SetBools(v.n, hits.union(hits, v.Nils), nil)
	default:
		r.SetBools(v.n, hits.Without(hits, v.Nils), nil)
	}
	return true
}

// A Cutoff finds the values that lie beyond a limit. The zero Cutoff has no limit.
type Cutoff struct{ matcher }

// Set makes the limit a value that is not NaN. Beyond it are the greater values or,
// if descending, the lesser ones; and the limit itself if inclusive.
func (c *Cutoff) Set(limit shard.Cell, descending, inclusive bool) {
	beyond := shard.Condition{Op: shard.InRange, Low: limit, LowOpen: !inclusive}
	if descending {
		beyond = shard.Condition{Op: shard.InRange, High: limit, HighOpen: !inclusive}
	}
	if old := &c.condition; old.Low != beyond.Low || old.High != beyond.High || old.LowOpen != beyond.LowOpen || old.HighOpen != beyond.HighOpen {
		c.typ, c.condition, c.column = limit.Type, beyond, nil
	}
}

// Excludes reports whether a value lies beyond the limit.
func (c *Cutoff) Excludes(x shard.Cell) bool {
	return c.typ != 0 && x.Type == c.typ && c.condition.Covers(x)
}

// Keep sets out to the places of live, less those that are known to lie beyond the
// limit. Nil does; NaN and the values of another type do not.
func (c *Cutoff) Keep(v *Vec, live, out *Mask) *Mask {
	if c.typ == 0 {
		return out.Without(live, nil)
	}
	var beyond Mask
	if v.Type == c.typ {
		c.match(v, &beyond)
	}
	return out.Without(live, beyond.union(&beyond, v.Nils))
}

func (x *matcher) match(v *Vec, out *Mask) {
	c := &x.condition
	switch {
	case c.Op == shard.InRange && v.column != nil:
		x.codesInRange(v, out)
	case c.Op == shard.InRange:
		valuesInRange(v, c, out)
	case c.Op == shard.InSet && v.column != nil && int(v.column.MaxCode()) < 2*shard.MaxRows:
		x.codesInSet(v, out)
	case c.Op == shard.InSet:
		x.valuesInSet(v, out)
	default:
		*out = Mask{}
	}
}

func (x *matcher) codesInRange(v *Vec, out *Mask) {
	if x.column != v.column {
		x.column = v.column
		x.low, x.end = x.condition.Codes(v.column)
	}
	if x.low == x.end {
		*out = Mask{}
		return
	}
	if x.low == 0 && x.end > int(v.column.MaxCode()) {
		*out = everyPlace
		return
	}
	switch _, codes := v.Codes(); {
	case codes.U8 != nil:
		kernel.InRange(codes.U8, uint8(x.low), uint8(x.end-1), out[:])
	case codes.U16 != nil:
		kernel.InRange(codes.U16, uint16(x.low), uint16(x.end-1), out[:])
	default:
		kernel.InRange(codes.U32, uint32(x.low), uint32(x.end-1), out[:])
	}
}

func valuesInRange(v *Vec, c *shard.Condition, out *Mask) {
	switch v.Type {
	case shard.String:
		stringsInRange(v.Peek(), c, out)
	case shard.Float:
		low, high := c.Low.Float, c.High.Float
		if c.Low.IsNil() {
			low = math.Inf(-1)
		}
		if c.High.IsNil() {
			high = math.Inf(1)
		}
		closedRange(v.Floats(), c, low, high, math.Inf(-1), math.Inf(1), math.Nextafter, out)
	default:
		low, high := c.Low.Int, c.High.Int
		if c.Low.IsNil() {
			low = math.MinInt64
		}
		if c.High.IsNil() {
			high = math.MaxInt64
		}
		next := func(x, towards int64) int64 { return x + int64(cmp.Compare(towards, x)) }
		closedRange(v.Ints(), c, low, high, math.MinInt64, math.MaxInt64, next, out)
	}
}

// closedRange moves the open ends of a range one value inwards, for the kernel.
func closedRange[T kernel.Number](values []T, c *shard.Condition, low, high, least, greatest T, next func(x, towards T) T, out *Mask) {
	if c.LowOpen && low == greatest || c.HighOpen && high == least {
		*out = Mask{}
		return
	}
	if c.LowOpen {
		low = next(low, greatest)
	}
	if c.HighOpen {
		high = next(high, least)
	}
	kernel.InRange(values, low, high, out[:])
}

func stringsInRange(values []string, c *shard.Condition, out *Mask) {
	*out = Mask{}
	low, high, unbounded := c.Low.Str, c.High.Str, c.High.IsNil()
	if c.Low == c.High && !unbounded {
		for i, s := range values {
			if s == low {
				out.Set(i)
			}
		}
		return
	}
	for i, s := range values {
		if s >= low && (!c.LowOpen || s != low) && (unbounded || s <= high && (!c.HighOpen || s != high)) {
			out.Set(i)
		}
	}
}

func (x *matcher) codesInSet(v *Vec, out *Mask) {
	column, codes := v.Codes()
	if x.column != column {
		x.column = column
		clear(sized(&x.flags, int(column.MaxCode())+1))
		members := x.condition.Values
		first, _ := slices.BinarySearchFunc(members, column.Value(0), shard.Cell.Compare)
		for _, member := range members[first:] {
			point := shard.Equal(0, member)
			code, end := point.Codes(column)
			if code > int(column.MaxCode()) {
				break
			}
			if code < end {
				x.flags[code] = isTrue
			}
		}
	}
	flagged(codes, x.flags[:column.MaxCode()+1], isTrue, out)
}

func (x *matcher) valuesInSet(v *Vec, out *Mask) {
	*out = Mask{}
	members := x.condition.Values
	switch v.Type {
	case shard.String:
		if x.strings == nil {
			x.strings = make(map[string]struct{}, len(members))
			for _, member := range members {
				x.strings[member.Str] = struct{}{}
			}
		}
		for i, s := range v.Peek() {
			if _, found := x.strings[s]; found {
				out.Set(i)
			}
		}
	case shard.Float:
		x.floats.match(members, func(c shard.Cell) float64 { return c.Float }, v.Floats(), out)
	default:
		x.ints.match(members, func(c shard.Cell) int64 { return c.Int }, v.Ints(), out)
	}
}

// A sieve is a sorted set behind a bitmap of hashes, which turns most strangers away.
type sieve[T kernel.Number] struct {
	members []T
	hashes  *[1 << 10]uint64
}

func sieveHash[T kernel.Number](x T) uint64 {
	return math.Float64bits(float64(x)+0) * 0x9e3779b97f4a7c15 >> 48 // adding 0 turns -0.0 into 0.0
}

func (s *sieve[T]) match(members []shard.Cell, unbox func(shard.Cell) T, values []T, out *Mask) {
	if s.hashes == nil {
		s.hashes = new([1 << 10]uint64)
		for _, member := range members {
			h := sieveHash(unbox(member))
			s.members = append(s.members, unbox(member))
			s.hashes[h/64] |= 1 << (h % 64)
		}
	}
	for i, x := range values {
		if h := sieveHash(x); s.hashes[h/64]>>(h%64)&1 != 0 {
			if _, found := slices.BinarySearch(s.members, x); found {
				out.Set(i)
			}
		}
	}
}

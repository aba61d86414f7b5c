package join

import (
	"math"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// members is a set of integer keys as a bitmap, which stays in a nearer cache than their index.
type members struct {
	typ       shard.Type // 0 if the keys do not suit a bitmap
	low, high int64
	bits      shard.Bitmap // for low to high, and one more that is not set
	gapless   bool
}

func newMembers(t *lisp.Thread, x *index) *members {
	const bitsPerKey, leastBits = 256, 1 << 16
	if len(x.keys) != 1 {
		return new(members)
	}
	m, keys := &members{low: math.MaxInt64, high: math.MinInt64}, x.keys[0].Values()
	for _, key := range keys {
		t.Step(1)
		switch c, typed := cell.Of(key); {
		case key.IsNil():
		case !typed || !c.Type.UsesInts() || m.typ != 0 && m.typ != c.Type:
			return new(members)
		default:
			m.typ, m.low, m.high = c.Type, min(m.low, c.Int), max(m.high, c.Int)
		}
	}
	if m.typ == 0 || uint64(m.high-m.low) > uint64(bitsPerKey*len(keys)+leastBits) {
		return new(members)
	}
	size := int(m.high-m.low) + 1
	x.rows.Run.Hold(t, size/8)
	m.bits = make(shard.Bitmap, shard.Words(size+1))
	for _, key := range keys {
		if c, _ := cell.Of(key); !c.IsNil() {
			m.bits.Set(int(c.Int - m.low))
		}
	}
	m.gapless = m.bits.Count() == size
	return m
}

// mark sets the places of v that hold a member. It decodes nothing if the bounds of v settle it.
func (m *members) mark(v *expr.Vec, found *expr.Mask) {
	switch {
	case v.Max < m.low || m.high < v.Min:
	case m.gapless && m.low <= v.Min && v.Max <= m.high:
		found.Fill(v.Len())
	case m.gapless:
		kernel.InRange(v.Ints(), m.low, m.high, found[:])
	default:
		keys, bits, low, outside := v.Ints(), m.bits, m.low, uint64(m.high-m.low)+1
		for from := 0; from < len(keys); from += 64 {
			var word uint64
			for i, key := range keys[from:min(from+64, len(keys))] {
				place := min(uint64(key-low), outside)
				word |= bits[place/64] >> (place % 64) & 1 << (i % 64)
			}
			found[from/64] = word
		}
	}
	found.Without(found, v.Nils)
}

// contains returns the column that is wanted where some row has the given keys, and the opposite elsewhere.
func (x *index) contains(t *lisp.Thread, keys []*relation.Column, wanted bool) *relation.Column {
	if x.members == nil {
		x.members = newMembers(t, x)
	}
	c := x.rows.Run.Derive(keys, func(*relation.Reader) relation.Kernel {
		find := x.finder(keys)
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			var found expr.Mask
			if m := x.members; m.typ != 0 && m.typ == r.Read(keys[0]).Type {
				m.mark(r.Read(keys[0]), &found)
			} else {
				numbers := out.NewInts(shard.Int, r.Batch.Len(), 0, 0)
				find(r, numbers)
				kernel.InRange(numbers, 0, math.MaxInt64, found[:])
			}
			if !wanted {
				found.Without(r.Live, &found)
			}
			return out.SetBools(r.Batch.Len(), &found, nil)
		}
	})
	c.Type = shard.Bool
	return c
}

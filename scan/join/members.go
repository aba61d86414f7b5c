package join

import (
	"math"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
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
	if len(x.keys) != 1 {
		return new(members)
	}
	typ, low, entries := x.keys[0].Range()
	for ; len(entries) > 0 && entries[0] == 0; low++ {
		entries = entries[1:]
	}
	for len(entries) > 0 && entries[len(entries)-1] == 0 {
		entries = entries[:len(entries)-1]
	}
	if len(entries) == 0 {
		return new(members)
	}
	x.rows.Run.Hold(t, len(entries)/8)
	m := &members{typ: typ, low: low, high: low + int64(len(entries)-1), bits: make(shard.Bitmap, shard.Words(len(entries)+1))}
	for from, to := range parallel.Spans(t, len(entries)) {
		kernel.InRange(entries[from:to], 1, math.MaxUint32, m.bits[from/64:])
	}
	m.gapless = m.bits.Count() == len(entries)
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
		switch column, codes := v.Codes(); {
		case column == nil || column.Coding() != shard.Offset:
			markKeys(m, v.Ints(), 0, found)
		default:
			markKeys(m, codes.U8, column.Base(), found)
			markKeys(m, codes.U16, column.Base(), found)
			markKeys(m, codes.U32, column.Base(), found)
		}
	}
	found.Without(found, v.Nils)
}

// markKeys sets the places where base plus the key is a member.
func markKeys[K shard.Lane | int64](m *members, keys []K, base int64, found *expr.Mask) {
	bits, shift, outside := m.bits, uint64(base-m.low), uint64(m.high-m.low)+1
	for from := 0; from < len(keys); from += 64 {
		var word uint64
		block := keys[from:min(from+64, len(keys))]
		for i := len(block) - 1; i >= 0; i-- {
			place := min(uint64(block[i])+shift, outside)
			word += word + bits[place/64]>>(place%64)&1
		}
		found[from/64] = word
	}
}

// contains returns the column that is wanted where some row has the given keys, and the opposite elsewhere.
func (x *index) contains(t *lisp.Thread, keys []*relation.Column, wanted bool) *relation.Column {
	if x.members == nil {
		x.members = newMembers(t, x)
	}
	c := x.rows.Run.Derive(keys, func(*relation.Reader) relation.Kernel {
		find, byCodes := x.finder(keys), new(finder)
		if len(keys) == 1 {
			byCodes.table = x.keys[0]
		}
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			var found expr.Mask
			switch m := x.members; {
			case m.typ != 0 && m.typ == r.Read(keys[0]).Type:
				m.mark(r.Read(keys[0]), &found)
			case len(keys) == 1 && byCodes.mark(r.Read(keys[0]), &found):
			default:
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

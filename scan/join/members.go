package join

import (
	"math"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/distinct"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// members is a set of integer keys as a flag for each, which stays in a nearer cache than their index.
type members struct {
	typ       shard.Type // 0 if the keys do not suit
	low, high int64
	flags     []uint8 // for low to high, and one more that is not set
	gapless   bool
	// numbered means that the keys also ascend, so that each one's number is its distance from low.
	numbered bool
}

func newMembers(t *lisp.Thread, run *relation.Run, set *distinct.Set) *members {
	typ, low, entries := set.Range()
	for ; len(entries) > 0 && entries[0] == 0; low++ {
		entries = entries[1:]
	}
	for len(entries) > 0 && entries[len(entries)-1] == 0 {
		entries = entries[:len(entries)-1]
	}
	if len(entries) == 0 {
		return new(members)
	}
	run.Hold(t, len(entries))
	m := &members{typ: typ, low: low, high: low + int64(len(entries)-1), flags: make([]uint8, len(entries)+1)}
	least, misplaced := uint32(1), uint32(0)
	for from, to := range parallel.Spans(t, len(entries)) {
		for i := from; i < to; i++ {
			m.flags[i], least = uint8(min(entries[i], 1)), min(least, entries[i])
			misplaced |= entries[i] ^ uint32(i+1)
		}
	}
	m.gapless, m.numbered = least > 0, misplaced == 0
	return m
}

// holds reports whether the bounds of v show that all of its values are members.
func (m *members) holds(v *expr.Vec) bool {
	return m.gapless && m.typ == v.Type && m.low <= v.Min && v.Max <= m.high
}

// markMembers sets the places of v that hold a member. It decodes as little as it can.
func (f *finder) markMembers(v *expr.Vec, found *expr.Mask) {
	m := f.members
	switch {
	case v.Max < m.low || m.high < v.Min:
		return
	case m.holds(v):
		found.Fill(v.Len())
		return
	case m.gapless:
		kernel.InRange(v.Ints(), m.low, m.high, found[:])
		return
	}
	if column, codes := v.Codes(); column != nil && column.Coding() == shard.Offset && column.MaxCode() <= math.MaxUint16 {
		if f.flagged != column {
			f.flagged, f.flags = column, append(f.flags[:0], make([]uint8, column.MaxCode()+1)...)
			first := max(column.Base(), m.low)
			copy(f.flags[first-column.Base():], m.flags[first-m.low:])
		}
		markCodes(codes, f.flags, found)
		return
	}
	keys, outside := v.Ints(), uint64(len(m.flags)-1)
	f.places = append(f.places[:0], make([]uint32, len(keys))...)
	for i, key := range keys {
		f.places[i] = uint32(min(uint64(key-m.low), outside))
	}
	kernel.Flagged(f.places, m.flags, found[:])
}

func markCodes(codes shard.Lanes, flags []uint8, found *expr.Mask) {
	kernel.Flagged(codes.U8, flags, found[:])
	kernel.Flagged(codes.U16, flags, found[:])
	kernel.Flagged(codes.U32, flags, found[:])
}

// contains returns the column that is wanted where some row has the given keys, and the opposite elsewhere.
func (x *index) contains(keys []*relation.Column, wanted bool) *relation.Column {
	c := x.rows.Run.Derive(keys, func(*relation.Reader) relation.Kernel {
		s := x.searcher(keys)
		return func(r *relation.Reader, out *expr.Vec) *expr.Vec {
			var found expr.Mask
			if len(x.keys) != 1 || !s.finders[0].mark(r.Read(keys[0]), &found) {
				numbers := out.NewInts(shard.Int, r.Batch.Len(), 0, 0)
				s.find(r, numbers)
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

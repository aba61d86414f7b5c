package distinct

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A block describes 64 ids, which belong to one piece.
type block struct {
	firsts uint64 // those whose value no lesser id has
	before uint32 // how many such there are in earlier blocks
	piece  uint32
}

// numberOf reports whether an id is the first with its value, and if so returns its number.
func (s *Set) numberOf(id uint32) (number uint32, first bool) {
	if s.blocks == nil {
		return id, true
	}
	b := &s.blocks[id/64]
	return b.before + uint32(bits.OnesCount64(b.firsts&(1<<(id%64)-1))), b.firsts>>(id%64)&1 != 0
}

func (s *Set) eachPiece(t *lisp.Thread, do func(p *piece, room *scratch)) {
	parallel.Run(t, s.rows.Run.Engine.Pool.Size(len(s.pieces), len(s.Numbers)), len(s.pieces), func(t *lisp.Thread, q *parallel.Queue) {
		var room scratch
		for i := range q.All {
			t.Poll()
			do(s.pieces[i], &room)
		}
	})
}

// unite numbers the values of all pieces, and then the rows. It reports false if two strings had the same hash.
func (s *Set) unite(t *lisp.Thread) bool {
	switch s.settleType(); {
	case s.typ == shard.Any:
		s.uniteBoxed(t)
	case len(s.pieces) == 1:
		if s.Len = s.pieces[0].len; s.Nils > 0 {
			for from, to := range parallel.Spans(t, len(s.Numbers)) {
				for i, place := range s.Numbers[from:to] {
					s.Numbers[from+i] = min(place, uint32(s.Len))
				}
			}
		}
	case !s.uniteWords(t):
		return false
	}
	if s.Nils > 0 {
		s.Len++
	}
	return true
}

// settleType finds the one type of the pieces. Integers beside floats become floats if none of them changes.
func (s *Set) settleType() {
	var types uint16
	for _, p := range s.pieces {
		types |= 1 << p.typ
	}
	if types &^= 1; bits.OnesCount16(types) == 1 {
		s.typ = shard.Type(bits.TrailingZeros16(types))
		return
	}
	if s.typ = shard.Any; types != 1<<shard.Int|1<<shard.Float || slices.ContainsFunc(s.pieces, func(p *piece) bool {
		return p.typ == shard.Int && p.len > 0 && (slices.Min(p.words) < -relation.MaxExact || slices.Max(p.words) > relation.MaxExact)
	}) {
		return
	}
	s.typ, s.Blurred = shard.Float, true
	for _, p := range s.pieces {
		for i := 0; p.typ == shard.Int && i < p.len; i++ {
			p.words[i] = int64(math.Float64bits(float64(p.words[i])))
		}
	}
}

func (s *Set) uniteBoxed(t *lisp.Thread) {
	s.boxed, s.Blurred = group.NewIndex(len(s.Numbers)), true
	for _, p := range s.pieces {
		s.rows.Run.Hold(t, p.len*(lisp.ValueSize+lisp.HashEntrySize))
		p.numbers = make([]uint32, p.len, p.len+1)
		for i := range p.numbers {
			t.Step(1)
			p.numbers[i] = s.boxed.Number(p.value(i))
		}
	}
	s.Len = len(s.boxed.Values())
	s.eachPiece(t, func(p *piece, _ *scratch) { p.renumber(uint32(s.Len)) })
}

func (s *Set) uniteWords(t *lisp.Thread) bool {
	const wordsPerPartition, mostPartitions = 1 << 13, 1 << 9
	ids := 0
	for _, p := range s.pieces {
		p.first, ids = uint32(ids), ids+64*shard.Words(p.len)
	}
	parts := min(1<<bits.Len(uint(ids/wordsPerPartition)), mostPartitions)
	s.rows.Run.Hold(t, 9*ids+4*parts*len(s.pieces))
	s.eachPiece(t, func(p *piece, room *scratch) { p.partition(parts, room) })
	s.findFirsts(t, parts, ids)
	s.markFirsts(t, ids)
	var collided atomic.Bool
	s.eachPiece(t, func(p *piece, _ *scratch) {
		c := comparison{differ: func(int) { collided.Store(true) }}
		for i, id := range p.numbers {
			if p.numbers[i], _ = s.numberOf(id); s.typ == shard.String && id != p.first+uint32(i) {
				other := s.pieces[s.blocks[id/64].piece]
				c.add(p.strings[i], &other.strings[id-other.first], i)
			}
		}
		c.finish()
		p.renumber(uint32(s.Len))
		p.numbers = nil
	})
	s.rows.Run.Release(t, 4*ids)
	if s.lookUps > 0 {
		parallel.Each(t, s.rows.Run.Engine.Pool.Size(parts, ids), parts, func(t *lisp.Thread, part int) {
			t.Poll()
			s.tables[part].Renumber(func(id uint32) uint32 { number, _ := s.numberOf(id); return number })
		})
	}
	return !collided.Load()
}

// findFirsts finds, one partition at a time, the least id that has each word.
func (s *Set) findFirsts(t *lisp.Thread, parts, ids int) {
	if s.lookUps > 0 {
		s.tables = make(group.Partitions, parts)
	}
	parallel.Run(t, s.rows.Run.Engine.Pool.Size(parts, 4*ids), parts, func(t *lisp.Thread, q *parallel.Queue) {
		var table group.IntIndex
		words := ids / parts // a guess, and later what the partition before had
		for part := range q.All {
			t.Poll()
			if s.lookUps > 0 {
				table.Reset(words + words/32)
			} else {
				table.Reset(2 * words) // it is used again and again, so it may as well be roomy
			}
			for _, p := range s.pieces {
				from, to := p.starts[part], p.starts[part+1]
				words = table.Claim(p.words[from:to], p.ids[from:to], p.numbers[from:to])
			}
			if s.lookUps > 0 {
				s.rows.Run.Hold(t, table.Bytes())
				s.tables[part], table = table, group.IntIndex{}
			}
		}
	})
}

// markFirsts brings what findFirsts has found back into the order of the ids, and counts the values.
func (s *Set) markFirsts(t *lisp.Thread, ids int) {
	s.blocks = make([]block, ids/64)
	s.eachPiece(t, func(p *piece, room *scratch) {
		found, blocks := sized(&room.numbers, p.len), s.blocks[p.first/64:]
		copy(found, p.numbers)
		for i, id := range p.ids {
			p.numbers[id-p.first] = found[i]
		}
		for from := 0; from < p.len; from += 64 {
			var firsts uint64
			for i, id := range p.numbers[from:min(from+64, p.len)] {
				firsts |= (uint64(id^(p.first+uint32(from+i))) - 1) >> 63 << (i & 63)
			}
			blocks[from/64].firsts = firsts
		}
	})
	for i, p := range s.pieces {
		blocks := s.blocks[p.first/64:][:shard.Words(p.len)]
		for j := range blocks {
			blocks[j].before, blocks[j].piece = uint32(s.Len), uint32(i)
			s.Len += bits.OnesCount64(blocks[j].firsts)
		}
	}
}

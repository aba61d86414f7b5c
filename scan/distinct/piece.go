package distinct

import (
	"math"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/shard"
)

// A piece lists the values of some adjacent rows. It may list one several times.
type piece struct {
	rows []uint32 // the place of each row's value in the list, or ofNil
	typ  shard.Type
	len  int

	words   []int64
	strings []string
	boxed   *group.Index // instead, if typ is shard.Any

	// While pieces are united, each of their values has an id. Those of a piece count up from first.
	first   uint32
	ids     []uint32 // of the words, once these are sorted by partition
	starts  []int32  // of the partitions among them
	numbers []uint32 // by place: first the least id that has the same word, and in the end the number
}

const ofNil = math.MaxUint32

func (p *piece) id(word int) uint32 {
	if p.ids == nil {
		return p.first + uint32(word)
	}
	return p.ids[word]
}

func (p *piece) bytes() int {
	if p.boxed != nil {
		return p.boxed.Bytes()
	}
	return 8*cap(p.words) + 16*cap(p.strings)
}

// value returns a value in the list, before that is sorted by partition.
func (p *piece) value(word int) lisp.Value {
	switch p.typ {
	case shard.Any:
		return p.boxed.Values()[word]
	case shard.String:
		return lisp.String(p.strings[word])
	case shard.Float:
		return lisp.Float(math.Float64frombits(uint64(p.words[word])))
	}
	return expr.Box(p.typ, p.words[word])
}

// A scratch is the room of a worker that rearranges pieces.
type scratch struct {
	words   []int64
	numbers []uint32
	parts   []uint16
}

// partition sorts the words by partition, stably.
func (p *piece) partition(parts int, room *scratch) {
	words, partOf := sized(&room.words, p.len), sized(&room.parts, p.len)
	copy(words, p.words)
	next := make([]int32, parts+1)
	for i, word := range words {
		partOf[i] = uint16(group.PartitionOf(word, parts))
		next[partOf[i]+1]++
	}
	for part, start := 1, int32(0); part <= parts; part++ {
		next[part], start = start, start+next[part]
	}
	sorted, ids := p.words, make([]uint32, p.len)
	for i, part := range partOf {
		place := next[part+1]
		sorted[place], ids[place], next[part+1] = words[i], p.first+uint32(i), place+1
	}
	p.ids, p.starts, p.numbers = ids, next, make([]uint32, p.len, p.len+1)
}

// renumber gives the rows the numbers of their values.
func (p *piece) renumber(numberOfNil uint32) {
	p.numbers = append(p.numbers, numberOfNil)
	numbers, last := p.numbers, uint32(p.len)
	for i, place := range p.rows {
		p.rows[i] = numbers[min(place, last)]
	}
}

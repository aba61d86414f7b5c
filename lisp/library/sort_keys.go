package library

import (
	byteorder "encoding/binary"
	"math"
	"math/bits"

	"github.com/memlisp/memlisp/lisp"
)

// A ranked is the position of a key, and a number that sorts as the key does.
type ranked struct {
	rank uint64
	at   int32
}

// sort returns the positions of keys in order. NaN is the greatest number, and
// nil comes last in both directions.
func (rule orderRule) sort(t *lisp.Thread, keys []lisp.Value) []int32 {
	items, kind := make([]ranked, 0, len(keys)), lisp.KindNil
	var missing []int32
	for i, key := range keys {
		if key.IsNil() {
			missing = append(missing, int32(i))
			continue
		}
		if rule.textOnly {
			key.AsString()
		}
		items = append(items, ranked{at: int32(i)})
		kind = commonKind(kind, key.Kind())
	}
	spare := make([]ranked, len(items))
	switch {
	case kind == lisp.KindString:
		rule.sortStrings(t, keys, items, spare, 0)
	case rule.rankAll(keys, items, kind):
		radixSort(t, items, spare)
	default:
		rule.sortMixed(t, keys, items, spare)
	}
	order := make([]int32, len(items), len(keys))
	for i, item := range items {
		order[i] = item.at
	}
	return append(order, missing...)
}

// commonKind gives KindObject for kinds that do not share a ranking.
func commonKind(a, b lisp.Kind) lisp.Kind {
	switch {
	case a == b || a == lisp.KindNil:
		return b
	case min(a, b) == lisp.KindInt && max(a, b) == lisp.KindFloat:
		return lisp.KindFloat
	}
	return lisp.KindObject
}

func (rule orderRule) directed(rank uint64) uint64 {
	if rule.descending {
		return ^rank
	}
	return rank
}

const signBit = 1 << 63

// rankAll reports false if 64 bits cannot rank keys of this kind exactly.
func (rule orderRule) rankAll(keys []lisp.Value, items []ranked, kind lisp.Kind) bool {
	for i, item := range items {
		var rank uint64
		switch key := keys[item.at]; {
		case kind == lisp.KindInt:
			rank = uint64(key.Int()) ^ signBit
		case kind == lisp.KindDate:
			rank = uint64(key.Date()) ^ signBit
		case kind == lisp.KindTimestamp:
			rank = uint64(key.Timestamp()) ^ signBit
		case kind == lisp.KindFloat && (key.IsFloat() || -1<<53 <= key.Int() && key.Int() <= 1<<53):
			rank = floatRank(key.AsFloat())
		default:
			return false
		}
		items[i].rank = rule.directed(rank)
	}
	return true
}

func floatRank(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit // the same for both zeros
}

// sortStrings ranks strings by seven bytes from offset and by whether they go on,
// and then sorts each run of ties by the bytes that follow.
func (rule orderRule) sortStrings(t *lisp.Thread, keys []lisp.Value, items, spare []ranked, offset int) {
	const chunk, deepest = 7, 10 * 7
	if len(items) < 8 || offset >= deepest {
		mergeSort(t, items, spare, func(a, b ranked) bool {
			if rule.descending {
				a, b = b, a
			}
			return keys[a.at].Str() < keys[b.at].Str()
		})
		return
	}
	for i, item := range items {
		var word [chunk + 1]byte
		word[chunk] = byte(copy(word[:], keys[item.at].Str()[offset:]))
		items[i].rank = rule.directed(byteorder.BigEndian.Uint64(word[:]))
	}
	radixSort(t, items, spare)
	for start, end := 0, 0; start < len(items); start = end {
		for end < len(items) && items[end].rank == items[start].rank {
			end++
		}
		if end-start > 1 && byte(rule.directed(items[start].rank)) > chunk {
			rule.sortStrings(t, keys, items[start:end], spare, offset+chunk)
		}
	}
}

// sortMixed leaves it to Compare to order unlike keys, or to refuse them.
func (rule orderRule) sortMixed(t *lisp.Thread, keys []lisp.Value, items, spare []ranked) {
	isNaN := func(v lisp.Value) bool { return v.IsFloat() && math.IsNaN(v.Float()) }
	mergeSort(t, items, spare, func(a, b ranked) bool {
		if rule.descending {
			a, b = b, a
		}
		low, high := keys[a.at], keys[b.at]
		return lisp.Compare(low, high) == lisp.Less || isNaN(high) && !isNaN(low)
	})
}

// radixSort is stable. It deals the items out by the highest eight bits in which
// they differ, and sorts each pile the same way.
func radixSort(t *lisp.Thread, items, spare []ranked) {
	const short = 32
	t.Step(len(items))
	if len(items) <= short {
		for i, item := range items {
			for ; i > 0 && item.rank < items[i-1].rank; i-- {
				items[i] = items[i-1]
			}
			items[i] = item
		}
		return
	}
	least, most := items[0].rank, items[0].rank
	for _, item := range items {
		least, most = min(least, item.rank), max(most, item.rank)
	}
	if least == most {
		return
	}
	shift := max(bits.Len64(most-least)-8, 0)
	var next [256]int32
	for _, item := range items {
		next[byte((item.rank-least)>>shift)]++
	}
	var start int32
	for pile, size := range next {
		next[pile], start = start, start+size
	}
	for _, item := range items {
		pile := byte((item.rank - least) >> shift)
		spare[next[pile]] = item
		next[pile]++
	}
	copy(items, spare)
	start = 0
	for _, end := range next {
		if shift > 0 && end-start > 1 {
			radixSort(t, items[start:end], spare)
		}
		start = end
	}
}

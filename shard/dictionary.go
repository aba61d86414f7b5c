package shard

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/internal/swiss"
)

// The Dictionary coding keeps each distinct value once, in ascending order:
//
//	values  west east west     Dict east west
//	codes      1    0    1

// numberDistinct gives each value the number of its first appearance, in ids,
// and returns the distinct values. It gives up if there are more than limit.
func numberDistinct(values []int64, limit int, ids []uint16) ([]int64, bool) {
	shift := 64 - bits.Len(uint(2*limit))
	table := make([]uint16, 1<<(64-shift)) // an id plus one; zero is a free place
	distinct := make([]int64, 0, min(limit, 256))
	for i, v := range values {
		place := uint64(v) * 0x9e3779b97f4a7c15 >> shift
		for table[place] != 0 && distinct[table[place]-1] != v {
			place = (place + 1) & uint64(len(table)-1)
		}
		if table[place] == 0 {
			if len(distinct) == limit {
				return nil, false
			}
			distinct = append(distinct, v)
			table[place] = uint16(len(distinct))
		}
		ids[i] = table[place] - 1
	}
	return distinct, true
}

// numberDistinctStrings is numberDistinct for strings. It skips nil rows.
func numberDistinctStrings(values []string, nils Bitmap, limit int, ids []uint16) ([]string, bool) {
	// Most dictionaries are small, and a cache in front spares them the hashing.
	var recent [256]uint16
	var distinct []string
	var known swiss.Map[string, uint16]
	for i, s := range values {
		if nils.Has(i) {
			ids[i] = 0
			continue
		}
		place := uint8(len(s))
		if s != "" {
			place += s[0]*7 + s[len(s)/2]*29 + s[len(s)-1]*67
		}
		id := recent[place]
		if int(id) >= len(distinct) || distinct[id] != s {
			var found bool
			if id, found = known.Get(s); !found {
				if len(distinct) == limit || len(distinct) == earlyVerdict && i < earlyVerdict+128 && !recurs(&known, values[i:]) {
					return nil, false
				}
				id = uint16(len(distinct))
				known.Put(s, id)
				distinct = append(distinct, s)
			}
			recent[place] = id
		}
		ids[i] = id
	}
	return distinct, true
}

// earlyVerdict is after how many strings, with hardly a repeat, a dictionary is
// given up unless they come again later.
const earlyVerdict = 4096

// recurs reports whether a sample of the later values has some that are known.
func recurs(known *swiss.Map[string, uint16], later []string) bool {
	hits := 0
	for i := range 128 {
		if _, ok := known.Get(later[i*40503%len(later)]); ok {
			hits++
		}
	}
	return hits >= 12
}

// setDictionary stores as codes the rank of each row's value, given as a place
// in distinct, and returns the values in ascending order.
func setDictionary[T cmp.Ordered](c *Column, distinct []T, ids []uint16, s *Scratch) []T {
	order := make([]uint16, len(distinct))
	for i := range order {
		order[i] = uint16(i)
	}
	slices.SortFunc(order, func(a, b uint16) int { return cmp.Compare(distinct[a], distinct[b]) })
	ranks := make([]int64, len(distinct))
	for rank, id := range order {
		ranks[id] = int64(rank)
	}
	c.coding, c.maxCode = Dictionary, uint32(len(distinct)-1)
	c.setCodes(lookUp(ranks, ids, room(&s.ints, len(ids))), 0, s)
	return lookUp(distinct, order, make([]T, len(distinct)))
}

// dictionaryLimit returns the most distinct numbers for which a dictionary is
// clearly smaller than n slots of the given width.
func dictionaryLimit(n, width int) int {
	switch width {
	case 1:
		return 0
	case 2:
		return min(n/16, 256)
	}
	return max(n/16, min(n/4, 256))
}

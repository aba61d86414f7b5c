package memo

import (
	"cmp"
	"math"
	"slices"
)

// A Need is met by an offer of the same key, with at least that rank.
type Need struct {
	Key  uint64
	Rank float64
}

// An Inquiry describes a query by keys, whose meaning is the matcher's business.
type Inquiry struct {
	// Offers holds the highest rank of each key.
	Offers map[uint64]float64
	// Wishes are alternatives. An entry that gives keys must grant one of them.
	Wishes []Wish
}

// A Wish is granted by an entry that gives at least one key of each set.
type Wish [][]uint64

// Admits reports whether e is worth comparing with the query.
func (q *Inquiry) Admits(e *Entry) bool {
	for _, need := range e.Needs {
		if rank, ok := q.Offers[need.Key]; !ok || rank < need.Rank {
			return false
		}
	}
	return len(e.Gives) == 0 || slices.ContainsFunc(q.Wishes, e.grants)
}

func (e *Entry) grants(wish Wish) bool {
	for _, keys := range wish {
		if !slices.ContainsFunc(keys, func(key uint64) bool { return slices.Contains(e.Gives, key) }) {
			return false
		}
	}
	return true
}

// SortByCost puts first the entries with the fewest rows to read and, among those, the most ops.
func SortByCost(entries []*Entry) {
	rows := make(map[*Entry]int, len(entries))
	for _, e := range entries {
		rows[e] = math.MaxInt
		if r := e.Latest(); r != nil {
			rows[e] = r.Table.Len()
		}
	}
	slices.SortStableFunc(entries, func(a, b *Entry) int {
		return cmp.Or(cmp.Compare(rows[a], rows[b]), cmp.Compare(len(b.Needs), len(a.Needs)))
	})
}

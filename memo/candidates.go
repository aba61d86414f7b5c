package memo

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/memlisp/memlisp/lisp"
)

// A Group is the entries that queries on one base can be matched with. It is immutable.
type Group struct {
	Entries []*Entry
	// Longest is the length of their longest text.
	Longest int

	scalars atomic.Pointer[map[uint64]bool] // by their hashes
}

// MayHave reports whether one of the queries may have a constant that is a scalar. False is certain.
func (g *Group) MayHave(t *lisp.Thread, constant lisp.Value) bool {
	known := g.scalars.Load()
	if known == nil {
		all := map[uint64]bool{}
		for _, e := range g.Entries {
			for _, hash := range e.scalarHashes(t) {
				all[hash] = true
			}
		}
		known = &all
		g.scalars.Store(known)
	}
	return (*known)[lisp.Hash(constant)]
}

func (e *Entry) scalarHashes(t *lisp.Thread) []uint64 {
	if known := e.scalars.Load(); known != nil {
		return *known
	}
	var hashes []uint64
	e.Form.EachScalar(t, func(v lisp.Value) { hashes = append(hashes, lisp.Hash(v)) })
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	e.scalars.Store(&hashes)
	return hashes
}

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

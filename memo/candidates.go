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

	indexed atomic.Pointer[groupIndex]
}

// A groupIndex keeps the cost of a search from growing with the entries that it does not find.
type groupIndex struct {
	scalars     map[uint64]bool // by their hashes
	byFirstNeed map[uint64][]*Entry
	ranks       map[uint64][]float64 // at which each key is needed
}

func (g *Group) index(t *lisp.Thread) *groupIndex {
	if known := g.indexed.Load(); known != nil {
		return known
	}
	x := &groupIndex{map[uint64]bool{}, map[uint64][]*Entry{}, map[uint64][]float64{}}
	for _, e := range g.Entries {
		for _, hash := range e.scalarHashes(t) {
			x.scalars[hash] = true
		}
		x.byFirstNeed[e.Needs[0].Key] = append(x.byFirstNeed[e.Needs[0].Key], e)
		for _, need := range e.Needs {
			x.ranks[need.Key] = append(x.ranks[need.Key], need.Rank)
		}
	}
	g.indexed.Store(x)
	return x
}

// MayHave reports whether one of the queries may have a constant that is a scalar. False is certain.
func (g *Group) MayHave(t *lisp.Thread, constant lisp.Value) bool {
	return g.index(t).scalars[lisp.Hash(constant)]
}

// Ranks returns those at which entries need a key. Callers must not change the slice.
func (g *Group) Ranks(t *lisp.Thread, key uint64) []float64 { return g.index(t).ranks[key] }

// Admitted returns the entries that are worth comparing with a query, oldest first.
func (g *Group) Admitted(t *lisp.Thread, q *Inquiry) (found []*Entry) {
	for key := range q.Offers {
		for _, e := range g.index(t).byFirstNeed[key] {
			if q.admits(e) {
				found = append(found, e)
			}
		}
	}
	slices.SortFunc(found, func(a, b *Entry) int { return cmp.Compare(a.ID, b.ID) })
	return found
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

func (q *Inquiry) admits(e *Entry) bool {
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

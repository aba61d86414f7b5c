package builtins

import (
	"hash/fnv"
	"math"
	"slices"
	"sort"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
)

// The keys by which the matcher finds the entries that are worth comparing with a query.
var memoKeyBuiltins = []lisp.Builtin{
	{
		Name: "%memo-key", Params: "search shape [limit rising?]", Effects: lisp.Fresh,
		Doc: "Returns (hash . rank) for a part of the search's source. With a limit, the rank rises or falls with that.",
		Fn:  makeKey,
	},
	{
		Name: "%memo-candidates", Params: "base [offers wishes]", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns the entries that start from base, cheapest first. With offers, it leaves out those that need more.",
		Fn:  listCandidates,
	},
	{
		Name: "%memo-ranks", Params: "base key", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns the ranks at which entries that start from base need a key, as an ascending vector.",
		Fn2: neededRanks,
	},
	{
		Name: "%memo-ranks-met", Params: "limit ranks rising?",
		Doc: "Returns how many of the ranks a key with that limit meets.",
		Fn3: func(_ *lisp.Thread, limit, ranks, rising lisp.Value) lisp.Value {
			needed, rank := ranks.AsVector(), rankOf(limit, rising)
			return count(sort.Search(len(needed), func(i int) bool { return needed[i].AsFloat() > rank }))
		},
	},
}

// makeKey's hash is saved with entries, so it has no seed.
func makeKey(t *lisp.Thread, args []lisp.Value) lisp.Value {
	s, hash, rank := asSearch(args[0]), fnv.New64a(), 0.0
	_, _ = hash.Write([]byte(s.closer.Close(fill(t, args[1], s.values)).Text))
	if len(args) == 4 {
		rank = rankOf(args[2], args[3])
	}
	return t.Cons(lisp.Int(int64(hash.Sum64())), lisp.Float(rank))
}

// rankOf returns a finite number that does not fall as a value of one kind rises, or else as it falls.
func rankOf(v, rising lisp.Value) (rank float64) {
	switch {
	case v.IsDate():
		rank = float64(v.Date())
	case v.IsTimestamp():
		rank = float64(v.Timestamp())
	case v.IsString():
		var start [6]byte
		copy(start[:], v.Str())
		for _, b := range start {
			rank = rank*256 + float64(b)
		}
	default:
		rank = max(-math.MaxFloat64, min(v.AsFloat(), math.MaxFloat64))
	}
	if !rising.Truthy() {
		return -rank
	}
	return rank
}

func asNeed(key lisp.Value) memo.Need {
	return memo.Need{Key: uint64(key.AsPair().Car.AsInt()), Rank: key.Cdr().AsFloat()}
}

func asKeys(list lisp.Value) (keys []uint64) {
	for key := range list.Items() {
		keys = append(keys, asNeed(key).Key)
	}
	return keys
}

func inquiryOf(offers, wishes lisp.Value) *memo.Inquiry {
	q := &memo.Inquiry{Offers: map[uint64]float64{}}
	for key := range offers.Items() {
		offer := asNeed(key)
		if rank, ok := q.Offers[offer.Key]; !ok || rank < offer.Rank {
			q.Offers[offer.Key] = offer.Rank
		}
	}
	for sets := range wishes.Items() {
		var wish memo.Wish
		for keys := range sets.Items() {
			wish = append(wish, asKeys(keys))
		}
		q.Wishes = append(q.Wishes, wish)
	}
	return q
}

func listCandidates(t *lisp.Thread, args []lisp.Value) lisp.Value {
	s := SessionOf(t)
	var found []*memo.Entry
	s.eachGroup(t, constantValue(args[0]), lisp.Empty, func(g *memo.Group) {
		if len(args) == 3 {
			found = append(found, g.Admitted(t, inquiryOf(args[1], args[2]))...)
		} else {
			found = append(found, g.Entries...)
		}
	})
	found = slices.DeleteFunc(found, func(e *memo.Entry) bool { return !s.sees(e, e.Latest()) })
	memo.SortByCost(found)
	list := lisp.Empty
	for _, e := range slices.Backward(found) {
		list = t.Cons(entryValue(t, e), list)
	}
	return list
}

func neededRanks(t *lisp.Thread, base, key lisp.Value) lisp.Value {
	var ranks []float64
	SessionOf(t).eachGroup(t, constantValue(base), lisp.Empty, func(g *memo.Group) { ranks = append(ranks, g.Ranks(t, asNeed(key).Key)...) })
	slices.Sort(ranks)
	var values []lisp.Value
	for _, rank := range slices.Compact(ranks) {
		values = append(values, lisp.Float(rank))
	}
	t.AllocN(len(values), lisp.ValueSize)
	return lisp.Vector(values)
}

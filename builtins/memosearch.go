package builtins

import (
	"errors"
	"hash/fnv"
	"math"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/memo/closed"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

// What the matcher in the standard library needs to know about entries.
var memoSearchBuiltins = []lisp.Builtin{
	{
		Name: "%memo-applies?", Params: "base ops", Effects: lisp.ReadsTables,
		Doc: "Tells whether memoization is on, and some entry starts from the base of a query or of one of its operands.",
		Fn2: func(t *lisp.Thread, base, ops lisp.Value) lisp.Value {
			return lisp.Bool(SessionOf(t).longestText(t, base, ops) > 0 && memoEnabled.Get(t).Truthy())
		},
	},
	{
		Name: "%memo-search", Params: "source [bounded?]", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Starts to look for entries that serve source. If it is bounded, gives #f for one whose values are much larger than any entry's.",
		Fn:  startSearch,
	},
	{
		Name: "%memo-source", Params: "search",
		Doc: "Returns the source of a search, in which procedures and tables that mean the same are eq?.",
		Fn1: func(_ *lisp.Thread, v lisp.Value) lisp.Value { return asSearch(v).Canonical(asSearch(v).source) },
	},
	{
		Name: "%memo-cached", Params: "search rules thunk", Effects: lisp.ReadsTables | lisp.Calls2,
		Doc: "Returns what thunk gave for an equal source, while the entries, the schemas and the rules are the same.",
		Fn3: cachedRewrite,
	},
	{
		Name: "%memo-key", Params: "search datum [limit rising?]", Effects: lisp.Fresh,
		Doc: "Returns a key for datum. With a limit, its rank rises or falls with that.",
		Fn:  makeKey,
	},
	{
		Name: "%memo-candidates", Params: "search base [offers wishes]", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Returns the entries that start from base, cheapest first. With offers, it leaves out those that need more.",
		Fn:  listCandidates,
	},
	{
		Name: "%memo-query", Params: "search entry", Effects: lisp.Fresh,
		Doc: "Returns (base op ...) for an entry, with the procedures and tables of the search unless that is #f.",
		Fn2: func(t *lisp.Thread, search, entry lisp.Value) lisp.Value {
			if !search.Truthy() {
				return SessionOf(t).openForm(t, asEntry(entry).Form)
			}
			return asSearch(search).Open(&asEntry(entry).Form, SessionOf(t).reference)
		},
	},
	{
		Name: "%memo-read", Params: "entry count?", Effects: lisp.ReadsTables,
		Doc: "Returns the present result of an entry as a temporary table, or the message of the error that computing it raises.",
		Fn2: readEntry,
	},
	{
		Name: "%memo-entry?", Params: "x",
		Doc: "Tells whether x is an entry.",
		Fn1: func(_ *lisp.Thread, x lisp.Value) lisp.Value {
			v, ok := x.Object().(*tableValue)
			return lisp.Bool(ok && v.entry != nil)
		},
	},
	entryField("%memo-rules", "the added rules that it was computed under, or nil", func(e *memo.Entry) lisp.Value { return e.Rules }),
	entryField("%memo-label", "its ops as text", func(e *memo.Entry) lisp.Value { return lisp.String(e.Label) }),
	entryField("%memo-path", "the name that tells it from the others", func(e *memo.Entry) lisp.Value { return lisp.String(entryPath(e)) }),
	entryField("%memo-view?", "whether it is a view", func(e *memo.Entry) lisp.Value { return lisp.Bool(e.IsView()) }),
}

func entryField(name, doc string, get func(*memo.Entry) lisp.Value) lisp.Builtin {
	return lisp.Builtin{
		Name: name, Params: "entry", Doc: "Returns, of an entry, " + doc + ".",
		Fn1: func(_ *lisp.Thread, entry lisp.Value) lisp.Value { return get(asEntry(entry)) },
	}
}

func asEntry(v lisp.Value) *memo.Entry {
	e := lisp.AsObject[*tableValue](v, "a stored result").entry
	if e == nil {
		panic(lisp.Expected("a stored result", v))
	}
	return e
}

// longestText returns that of the entries on the tables of a query, or 0 if there are none.
func (s *Session) longestText(t *lisp.Thread, base, ops lisp.Value) int {
	shared, private := s.catalog(t), s.memo.shelf.Catalog()
	if len(shared.Entries())+len(private.Entries()) == 0 {
		return 0
	}
	longest := 0
	eachBase(base, ops, func(v *tableValue) {
		name := v.name
		if v.entry != nil {
			name = v.entry.Base
		}
		_, a := shared.On(name)
		_, b := private.On(name)
		longest = max(longest, a, b)
	})
	return longest
}

// eachBase visits the base of a query and those of its operands, which are a table or (query table op …).
func eachBase(base, ops lisp.Value, visit func(*tableValue)) {
	if v, ok := base.Object().(*tableValue); ok {
		visit(v)
	}
	for op := range ops.Items() {
		if !op.IsPair() || !op.Cdr().IsPair() {
			continue
		}
		if base, ops := splitSource(op.Cdr().Car()); IsTable(base) {
			eachBase(base, ops, visit)
		}
	}
}

func splitSource(source lisp.Value) (base, ops lisp.Value) {
	if source.IsPair() && source.Cdr().IsPair() {
		return source.Cdr().Car(), source.Cdr().Cdr()
	}
	return source, lisp.Empty
}

// A search holds a query while it is matched, so that its values are spelled once.
type search struct {
	*closed.Closer
	source lisp.Value
	form   closed.Form
}

func (*search) TypeName() string { return "search" }

func asSearch(v lisp.Value) *search { return lisp.AsObject[*search](v, "a search") }

func startSearch(t *lisp.Thread, args []lisp.Value) lisp.Value {
	const slack = 64 << 10
	limit := maxFormBytes
	if len(args) > 1 {
		base, ops := splitSource(args[0])
		limit = slack + 4*SessionOf(t).longestText(t, base, ops)
	}
	found := &search{Closer: closed.NewCloser(t, limit), source: args[0]}
	err := t.Try(func() { found.form = found.Close(found.source) })
	if errors.Is(err, closed.ErrTooLarge) && len(args) > 1 {
		return lisp.False
	}
	lisp.Check(err)
	return lisp.NewObject(found)
}

// A rewrite is the outcome of matching, and what it rests on.
type rewrite struct {
	query, outcome  closed.Form
	shared, private *memo.Catalog
	rules           lisp.Value
	schemas         [][]shard.ColumnDef
}

func cachedRewrite(t *lisp.Thread, v, rules, match lisp.Value) lisp.Value {
	const bound, heldBytes = 2 << 20, 4 << 10
	s, found := SessionOf(t), asSearch(v)
	now := rewrite{query: found.form, shared: s.catalog(t), private: s.memo.shelf.Catalog(), rules: rules}
	base, ops := splitSource(found.source)
	eachBase(base, ops, func(v *tableValue) {
		now.schemas = append(now.schemas, s.Source(t, lisp.NewObject(v)).Columns())
	})
	if r, ok := s.memo.rewrites.Get(found.form.Text, bound); ok && r.shared == now.shared && r.private == now.private &&
		r.rules == rules && slices.EqualFunc(r.schemas, now.schemas, slices.Equal) {
		return found.Open(&r.outcome, s.reference)
	}
	outcome := t.Call(match)
	now.outcome = found.Close(outcome)
	s.memo.rewrites.Put(found.form.Text, new(now), heldBytes+len(now.outcome.Text), bound)
	return outcome
}

// makeKey returns (hash . rank). The hash is saved with entries, so it has no seed.
func makeKey(t *lisp.Thread, args []lisp.Value) lisp.Value {
	hash, rank := fnv.New64a(), 0.0
	_, _ = hash.Write([]byte(asSearch(args[0]).Close(args[1]).Text))
	if len(args) == 4 {
		if rank = rankOf(args[2]); !args[3].Truthy() {
			rank = -rank
		}
	}
	return t.Cons(lisp.Int(int64(hash.Sum64())), lisp.Float(rank))
}

// rankOf returns a finite number that does not fall as a value of one kind rises.
func rankOf(v lisp.Value) (rank float64) {
	switch {
	case v.IsDate():
		return float64(v.Date())
	case v.IsTimestamp():
		return float64(v.Timestamp())
	case v.IsString():
		var start [6]byte
		copy(start[:], v.Str())
		for _, b := range start {
			rank = rank*256 + float64(b)
		}
		return rank
	}
	return max(-math.MaxFloat64, min(v.AsFloat(), math.MaxFloat64))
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
	s, base := SessionOf(t), lisp.AsObject[*tableValue](args[1], "a table").name
	var inquiry *memo.Inquiry
	if len(args) == 4 {
		inquiry = inquiryOf(args[2], args[3])
	}
	var found []*memo.Entry
	for _, catalog := range [...]*memo.Catalog{s.catalog(t), s.memo.shelf.Catalog()} {
		entries, _ := catalog.On(base)
		for _, e := range entries {
			if (inquiry == nil || inquiry.Admits(e)) && s.sees(e, e.Latest()) {
				found = append(found, e)
			}
		}
	}
	memo.SortByCost(found)
	list := lisp.Empty
	for _, e := range slices.Backward(found) {
		list = t.Cons(lisp.NewObject(&tableValue{entry: e, interp: t.Interp()}), list)
	}
	return list
}

// rowsOf returns the present result of an entry that the session may see.
func (s *Session) rowsOf(t *lisp.Thread, e *memo.Entry) *shard.Table {
	result := s.current(t, e)
	if !s.sees(e, result) {
		lisp.Fail("the stored result reads a schema that is not open to this interpreter")
	}
	return result.Table
}

func readEntry(t *lisp.Thread, entry, counts lisp.Value) lisp.Value {
	var rows *shard.Table
	e := asEntry(entry)
	if err := t.Try(func() { rows = SessionOf(t).rowsOf(t, e) }); err != nil {
		scan.CheckNotFatal(err)
		return t.String(err.Error())
	}
	if counts.Truthy() {
		e.Hit()
	}
	return frozen(rows)
}

package builtins

import (
	"errors"
	"runtime"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/codec"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/memo/closed"
	"github.com/memlisp/memlisp/shard"
)

// A query is matched by its shape, as it is planned. An entry that has one of the query's
// values gets its placeholder, so the outcome holds for every query of that shape in which
// the same values are known to entries, and the others give the same answers.

var memoMatchBuiltins = append([]lisp.Builtin{
	{
		Name: "%memo-match", Params: "source reuse? match", Effects: lisp.ReadsTables | lisp.Calls2,
		Doc: "Calls match on a search, and fills the shape that it gives. Gives nil if the values of source are much larger than any entry's.",
		Fn3: func(t *lisp.Thread, source, reuse, match lisp.Value) (found lisp.Value) {
			SessionOf(t).Read(t, func() { found = matchByShape(t, source, reuse, match) })
			return found
		},
	},
	{
		Name: "%memo-search", Params: "source", Effects: lisp.ReadsTables | lisp.Fresh,
		Doc: "Starts to look for entries that serve source.",
		Fn1: func(t *lisp.Thread, source lisp.Value) lisp.Value {
			s := shapeOf(t, source)
			defer s.release()
			return lisp.NewObject(newSearch(t, source, s.values, closed.NewCloser(t, maxFormBytes)))
		},
	},
	{
		Name: "%memo-source", Params: "search",
		Doc: "Returns the shape of the source of a search. Values that mean the same have one placeholder.",
		Fn1: func(_ *lisp.Thread, v lisp.Value) lisp.Value { return asSearch(v).source },
	},
	{
		Name: "%memo-filled", Params: "search shape",
		Doc: "Returns a shape with the values of the search.",
		Fn2: func(t *lisp.Thread, v, shape lisp.Value) lisp.Value { return fill(t, shape, asSearch(v).values) },
	},
	{
		Name: "%memo-shape", Params: "search entry", Effects: lisp.Fresh,
		Doc: "Returns (base op ...) for an entry, with placeholders for the values that the search has.",
		Fn2: func(t *lisp.Thread, v, entry lisp.Value) lisp.Value {
			s := asSearch(v)
			return mapConstants(t, s.closer.Open(&asEntry(entry).Form, SessionOf(t).reference), s.placeholderFor)
		},
	},
}, memoKeyBuiltins...)

// A search holds a query while it is matched, so that its values are spelled once.
type search struct {
	*variant
	closer       *closed.Closer
	source       lisp.Value
	canonical    []lisp.Value // for each value, the one that the closer gives for all that mean the same
	placeholders []lisp.Value
}

func (*search) TypeName() string { return "search" }

func asSearch(v lisp.Value) *search { return lisp.AsObject[*search](v, "a search") }

func newSearch(t *lisp.Thread, source lisp.Value, values []lisp.Value, closer *closed.Closer) *search {
	s := &search{variant: &variant{values: values}, closer: closer}
	for i, v := range values {
		s.canonical = append(s.canonical, unquoted(closer.Canonical(lisp.Quoted(t, v))))
		s.placeholders = append(s.placeholders, lisp.NewObject(&placeholder{s.variant, i}))
	}
	s.source = mapConstants(t, s.shape(t, source), func(x lisp.Value) lisp.Value {
		i := lisp.AsObject[*placeholder](x, "a placeholder").index
		if first := sharedPlace(s.canonical, s.canonical[i]); first >= 0 {
			i = first
		}
		return s.placeholders[i]
	})
	return s
}

func (s *search) placeholderFor(constant lisp.Value) lisp.Value {
	if i := slices.IndexFunc(s.canonical, func(v lisp.Value) bool { return sameConstant(v, unquoted(constant)) }); i >= 0 {
		return s.placeholders[i]
	}
	return constant
}

// matchByShape runs inside Read, so that it sees one set of entries throughout.
func matchByShape(t *lisp.Thread, source, reuse, match lisp.Value) lisp.Value {
	const bound, variantBytes = 4 << 20, 4 << 10
	s, shape := SessionOf(t), shapeOf(t, source)
	defer shape.release()
	p := pinner{shaper: shape, groups: make([]*memo.Group, 0, 4)}
	base, ops := splitSource(source)
	s.eachGroup(t, base, ops, func(g *memo.Group) { p.groups = append(p.groups, g) })
	if err := t.Try(p.pinValues); errors.Is(err, closed.ErrTooLarge) {
		return lisp.Nil
	} else if err != nil {
		lisp.Check(err)
	}
	shared, private := s.catalog(t), s.memo.shelf.Catalog()
	defer runtime.KeepAlive([...]*memo.Catalog{shared, private})
	cache := s.rewrites(shared, private)
	known, _ := cache.Get(string(shape.key), bound)
	if !reuse.Truthy() {
		known.variants = nil
	}
	v := serving(t, known.variants, shape.values)
	if v == nil {
		found := newSearch(t, source, shape.values, p.speller())
		v = found.variant
		v.result = weakened(t, t.Call1(match, lisp.NewObject(found)))
		if v.values = nil; reuse.Truthy() {
			known = rewrite{v.before(known.variants), p.forms}
			cache.Put(string(shape.key), known, len(known.variants)*(variantBytes+len(shape.key)), bound)
		}
	}
	return restored(t, v.result, shape.values)
}

// A pinner adds to the key of a shape those of its values that some entry may have too.
type pinner struct {
	*shaper
	groups []*memo.Group
	closer *closed.Closer
	forms  []closed.Form
}

func (p *pinner) pinValues() {
	for _, v := range p.values {
		p.key = append(p.key, markValue)
		if table, ok := v.Object().(*tableValue); ok && table.name != (shard.Name{}) {
			p.spell(table.name.Schema)
			p.spell(table.name.Table)
		} else if !closed.IsScalar(v) {
			form := p.speller().Close(lisp.Quoted(p.t, v))
			p.forms = append(p.forms, form)
			p.spell(form.Text)
		} else if slices.ContainsFunc(p.groups, func(g *memo.Group) bool { return g.MayHave(p.t, v) }) {
			p.spell(codec.Encode(p.t, v))
		}
	}
}

// speller returns a closer that gives up on values that are too large to be an entry's.
func (p *pinner) speller() *closed.Closer {
	if p.closer == nil {
		const slack = 64 << 10
		longest := 0
		for _, g := range p.groups {
			longest = max(longest, g.Longest)
		}
		p.closer = closed.NewCloser(p.t, slack+4*longest)
	}
	return p.closer
}

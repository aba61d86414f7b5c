package lisp

import (
	"cmp"
	"slices"
)

// rules is a syntax-rules macro, with its patterns and templates parsed.
type rules struct {
	scope *scope
	cases []rule
}

type rule struct {
	pattern, template *shape
	variables         int
	inserted          []Value // the symbols that the template adds
}

// A shape is a pattern or a template.
type shape struct {
	kind  shapeKind
	datum Value
	index int // of a variable or an inserted symbol

	items []*shape // of a list or vector
	tail  *shape   // of a list

	repeats int       // how many ellipses follow it
	uses    []mention // the variables inside it, if it repeats
}

// A mention is a pattern variable under some number of ellipses.
type mention struct{ variable, depth int }

type shapeKind uint8

const (
	shapeDatum shapeKind = iota
	shapeAny             // _
	shapeVariable
	shapeSymbol // a literal in a pattern, an inserted symbol in a template
	shapeList
	shapeVector
)

// A ruleParser turns one rule into shapes.
type ruleParser struct {
	*use
	ellipsis  Value // nil for the usual one
	literals  []Value
	variables []Value
	depths    []int // how many ellipses each variable is under
	mentioned []mention
	inserted  []Value
}

func (u *use) syntaxRules() *rules {
	base, args := ruleParser{use: u}, u.args
	if args[0].Datum.IsSymbol() && len(args) > 1 {
		base.ellipsis, args = args[0].Datum, args[1:]
	}
	for _, f := range u.list(args[0].Datum, 0, variadic) {
		base.literals = append(base.literals, u.identifier(f.Datum))
	}
	r := &rules{scope: u.scope}
	for _, f := range args[1:] {
		outer := u.enter(f.Pos)
		p, parts := base, u.list(f.Datum, 2, 2)
		if !parts[0].Datum.IsPair() {
			u.badSyntax()
		}
		pattern := p.pattern(parts[0].Datum.Cdr(), 0)
		template := p.template(parts[1].Datum, 0, false)
		r.cases = append(r.cases, rule{pattern, template, len(p.variables), p.inserted})
		u.leave(outer)
	}
	return r
}

func (p *ruleParser) isEllipsis(v Value) bool {
	if !v.IsSymbol() || slices.Contains(p.literals, v) {
		return false
	}
	return v == p.ellipsis || p.ellipsis.IsNil() && p.t.isKeyword(v, p.scope, "...")
}

// sequence parses a list or vector under depth ellipses. parse is given each part
// and the number of ellipses after it.
func (p *ruleParser) sequence(v Value, depth int, escaped bool, parse func(part Value, repeats int) *shape) *shape {
	defer p.leave(p.enter(v.Pos()))
	s := &shape{kind: shapeList}
	if v.IsVector() {
		s.kind, v = shapeVector, List(v.Vector()...)
	}
	for v.IsPair() {
		part, repeats := v.Car(), 0
		for v = v.Cdr(); !escaped && v.IsPair() && p.isEllipsis(v.Car()); v = v.Cdr() {
			repeats++
			p.spend(expansionWork)
		}
		p.spend(expansionWork)
		before := len(p.mentioned)
		item := parse(part, repeats)
		if item.repeats = repeats; repeats > 0 {
			item.uses = p.mentionsSince(before, depth)
		}
		s.items = append(s.items, item)
	}
	s.tail = parse(v, 0)
	return s
}

// mentionsSince returns the latest mentions, each variable once, with their
// depths counted from outer.
func (p *ruleParser) mentionsSince(start, outer int) []mention {
	mentions := slices.Clone(p.mentioned[start:])
	for i := range mentions {
		mentions[i].depth -= outer
	}
	slices.SortFunc(mentions, func(a, b mention) int { return cmp.Or(a.variable-b.variable, a.depth-b.depth) })
	return slices.CompactFunc(mentions, func(a, b mention) bool { return a.variable == b.variable })
}

func (p *ruleParser) pattern(v Value, depth int) *shape {
	switch {
	case v.IsPair() || v.IsVector():
		ellipses := 0
		return p.sequence(v, depth, false, func(part Value, repeats int) *shape {
			if ellipses += repeats; ellipses > 1 {
				p.fail("a list in a pattern may have only one ellipsis:", v)
			}
			return p.pattern(part, depth+repeats)
		})
	case !v.IsSymbol():
		return &shape{datum: v}
	case slices.Contains(p.literals, v):
		return &shape{kind: shapeSymbol, datum: v}
	case p.t.isKeyword(v, p.scope, "_"):
		return &shape{kind: shapeAny}
	case p.isEllipsis(v):
		p.fail("an ellipsis must follow a pattern")
	case slices.Contains(p.variables, v):
		p.fail("a pattern variable appears twice:", v)
	}
	index := len(p.variables)
	p.variables, p.depths, p.mentioned = append(p.variables, v), append(p.depths, depth), append(p.mentioned, mention{index, depth})
	return &shape{kind: shapeVariable, index: index}
}

func (p *ruleParser) template(v Value, depth int, escaped bool) *shape {
	switch {
	case v.IsPair() && !escaped && p.isEllipsis(v.Car()): // (... template)
		return p.template(p.list(v, 2, 2)[1].Datum, depth, true)
	case v.IsPair() || v.IsVector():
		return p.sequence(v, depth, escaped, func(part Value, repeats int) *shape {
			before := len(p.mentioned)
			s := p.template(part, depth+repeats, escaped)
			if repeats > 0 && !slices.ContainsFunc(p.mentioned[before:], func(m mention) bool { return p.depths[m.variable] >= repeats }) {
				p.fail("too many ellipses after", part)
			}
			return s
		})
	case !v.IsSymbol():
		return &shape{datum: v}
	}
	if i := slices.Index(p.variables, v); i >= 0 {
		if p.depths[i] > depth {
			p.fail("too few ellipses after", v)
		}
		p.mentioned = append(p.mentioned, mention{i, depth})
		return &shape{kind: shapeVariable, index: i}
	}
	i := slices.Index(p.inserted, v)
	if i < 0 {
		i, p.inserted = len(p.inserted), append(p.inserted, v)
	}
	return &shape{kind: shapeSymbol, index: i}
}

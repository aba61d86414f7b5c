package lisp

import "slices"

// A matched is what a pattern variable stands for: a form, or under an ellipsis
// a sequence of matches.
type matched struct {
	form  Value
	each  []matched
	depth int    // how many levels of each there are
	from  *shape // the pattern that was repeated
}

// A ruleUse applies one rule of syntax-rules to one form.
type ruleUse struct {
	*use
	home    *scope // where the macro was defined
	rule    *rule
	matches []matched
	aliases []Value
}

func (r *rules) expand(u *use) Value {
	for i := range r.cases {
		c := ruleUse{use: u, home: r.scope, rule: &r.cases[i]}
		c.matches = make([]matched, c.rule.variables)
		if c.match(c.rule.pattern, u.form.Cdr()) {
			c.aliases = make([]Value, len(c.rule.inserted))
			return c.build(c.rule.template)
		}
	}
	panic(&Error{Pos: u.pos, Proc: u.keyword.name, Message: "no rule matches", Irritants: []Value{u.form}})
}

func (c *ruleUse) match(p *shape, v Value) bool {
	switch p.kind {
	case shapeAny:
		return true
	case shapeVariable:
		c.matches[p.index] = matched{form: v}
		return true
	case shapeSymbol:
		return v.IsSymbol() && c.t.sameMeaning(p.datum, c.home, v, c.scope)
	case shapeVector:
		return v.IsVector() && c.matchList(p, List(v.Vector()...))
	case shapeList:
		return c.matchList(p, v)
	}
	return p.datum.Kind() == v.Kind() && Equal(p.datum, v)
}

func (c *ruleUse) matchList(p *shape, v Value) bool {
	for i, item := range p.items {
		if item.repeats == 0 {
			if !v.IsPair() || !c.match(item, v.Car()) {
				return false
			}
			v = v.Cdr()
			continue
		}
		n, _ := v.ListLength()
		if n -= len(p.items) - i - 1; n < 0 {
			return false
		}
		c.spend(n * len(item.uses) / 4)
		all := make([]matched, n*len(item.uses))
		for j := range n {
			if !c.match(item, v.Car()) {
				return false
			}
			for k, use := range item.uses {
				all[k*n+j] = c.matches[use.variable]
			}
			v = v.Cdr()
		}
		for k, use := range item.uses {
			c.matches[use.variable] = matched{each: all[k*n : (k+1)*n], depth: use.depth, from: item}
		}
	}
	return c.match(p.tail, v)
}

func (c *ruleUse) build(s *shape) Value {
	switch s.kind {
	case shapeDatum:
		return s.datum
	case shapeVariable:
		return c.matches[s.index].form
	case shapeSymbol:
		if c.aliases[s.index].IsNil() {
			c.aliases[s.index] = newAlias(c.rule.inserted[s.index], c.home)
		}
		return c.aliases[s.index]
	}
	items := make([]Value, 0, len(s.items))
	for _, item := range s.items {
		items = c.repeat(items, item, item.repeats)
	}
	if s.kind == shapeVector {
		return Vector(items)
	}
	return ListOnto(items, c.build(s.tail))
}

// repeat appends the forms of a template that is followed by ellipses.
func (c *ruleUse) repeat(items []Value, s *shape, ellipses int) []Value {
	if ellipses == 0 {
		c.spend(1)
		return append(items, c.build(s))
	}
	variables := c.repeating(s, s.repeats-ellipses)
	saved := make([]matched, len(variables))
	for k, variable := range variables {
		if saved[k] = c.matches[variable]; len(saved[k].each) != len(saved[0].each) {
			c.fail("the parts that one ellipsis repeats differ in length in", c.form)
		}
	}
	for j := range saved[0].each {
		for k, variable := range variables {
			c.matches[variable] = saved[k].each[j]
		}
		items = c.repeat(items, s, ellipses-1)
	}
	for k, variable := range variables {
		c.matches[variable] = saved[k]
	}
	return items
}

// repeating returns the variables that an ellipsis after s steps through, when
// outer ones after s are stepping already. A variable that has ellipses to spare
// is left for the inner ones, unless it was matched along with one that has not:
// both ((a b ...) ...) from (a ...) (b ...) and ((a b) ... ...) from
// ((a b ...) ...) do what their authors mean.
func (c *ruleUse) repeating(s *shape, outer int) (variables []int) {
	var from []*shape
	for _, use := range s.uses {
		if m := c.matches[use.variable]; m.depth >= use.depth-outer {
			from = append(from, m.from)
		}
	}
	for _, use := range s.uses {
		if m := c.matches[use.variable]; m.depth > 0 && (from == nil || slices.Contains(from, m.from)) {
			variables = append(variables, use.variable)
		}
	}
	if variables == nil {
		c.fail("the template has too many ellipses for", c.form)
	}
	return variables
}

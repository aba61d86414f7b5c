package lisp

import "slices"

// A definition binds an identifier to a macro or to a value. The value is
// expanded later, when all the names of a body are known.
type definition struct {
	id          Value
	pos         Pos
	macro       *macro
	value       func() Node
	isProcedure bool
}

// A bodyItem is a definition, or an expression if it has no variable.
type bodyItem struct {
	variable *Var
	value    func() Node
}

// body expands definitions and expressions, in a new scope inside s.
func (x *expander) body(forms []Form, s *scope) Node {
	if !slices.ContainsFunc(forms, func(f Form) bool { return x.mayDefine(f.Datum, s) }) {
		if len(forms) == 1 {
			return x.expr(forms[0], s)
		}
		return x.seq(x.exprs(forms, s))
	}
	return x.finishBody(x.scanBody(forms, s.child(), nil))
}

// mayDefine reports whether form could turn out to be anything but an expression.
func (x *expander) mayDefine(form Value, s *scope) bool {
	if !form.IsPair() || !form.Car().IsSymbol() {
		return false
	}
	m := x.macro(form.Car(), s)
	return m != nil && m.expression == nil
}

// sequence expands the forms of a clause, or of a begin inside an expression.
// They may define, but for nothing outside them, so they must not end that way.
func (x *expander) sequence(forms []Form, s *scope) Node {
	if len(forms) == 1 {
		return x.expr(forms[0], s)
	}
	items := x.scanBody(forms, s.child(), nil)
	if len(items) > 0 && items[len(items)-1].variable != nil {
		x.failAs("define", "cannot end a clause, since nothing outside would see", Symbol(items[len(items)-1].variable.Name))
	}
	return x.finishBody(items)
}

func (x *expander) finishBody(items []bodyItem) Node {
	definitions := len(items)
	for definitions > 0 && items[definitions-1].variable == nil {
		definitions--
	}
	nodes := make([]Node, len(items))
	for i, item := range items {
		nodes[i] = item.value()
	}
	if definitions == 0 {
		return x.seq(nodes)
	}
	vars := make([]*Var, definitions)
	for i := range vars {
		if vars[i] = items[i].variable; vars[i] == nil {
			vars[i] = &Var{Name: "_"}
		}
	}
	return x.letrec(vars, slices.Clip(nodes[:definitions]), x.seq(nodes[definitions:]))
}

func (x *expander) letrec(vars []*Var, inits []Node, body Node) Node {
	if len(vars) == 0 {
		return body
	}
	n := &Letrec{At: At{x.pos}, Vars: vars, Inits: inits, Body: body}
	n.findLoop()
	return n
}

// scanBody expands forms just far enough to bind what they define in s.
func (x *expander) scanBody(forms []Form, s *scope, items []bodyItem) []bodyItem {
	for _, f := range forms {
		outer := x.enter(f.Pos)
		switch form, m := x.expandHead(f.Datum, s); {
		case m != nil && m.splice != nil:
			items = x.scanBody(m.splice(x.newUse(m, form, s)), s, items)
		case m != nil && m.define != nil:
			for _, d := range m.define(x.newUse(m, form, s)) {
				items = x.defineLocal(d, s, items)
			}
		default:
			f = Form{form, x.pos}
			items = append(items, bodyItem{value: func() Node { return x.expr(f, s) }})
		}
		x.leave(outer)
	}
	return items
}

func (x *expander) defineLocal(d definition, s *scope, items []bodyItem) []bodyItem {
	if d.macro != nil {
		s.bind(d.id, binding{macro: d.macro})
		return items
	}
	if b, _ := s.find(d.id); b.local != nil { // Defining it again assigns it.
		b.local.Assigned = true
		return append(items, bodyItem{value: func() Node { return &SetLocal{At{d.pos}, b.local, d.value()} }})
	}
	v := &Var{Name: d.id.SymbolName()}
	s.bind(d.id, binding{local: v})
	return append(items, bodyItem{v, d.value})
}

// later returns the value of a definition, to be expanded at u's position.
func (u *use) later(value func() Node) func() Node {
	return func() Node {
		outer := u.enter(u.at.Pos)
		n := value()
		u.leave(outer)
		return n
	}
}

func (u *use) define() []definition {
	target := u.args[0].Datum
	if target.IsPair() {
		if len(u.args) < 2 {
			u.badSyntax()
		}
		id := u.identifier(target.Car())
		value := u.later(func() Node { return named(u.procedure(target.Cdr(), u.args[1:]), id) })
		return []definition{{id: id, pos: u.pos, value: value, isProcedure: true}}
	}
	if len(u.args) != 2 {
		u.badSyntax()
	}
	if (target.IsBool() || target.IsNil()) && target == u.args[1].Datum {
		return nil // Many programs begin with (define true #t), which is so already.
	}
	value := u.later(func() Node { return named(u.expr(u.args[1], u.scope), target) })
	return []definition{{id: u.identifier(target), pos: u.pos, value: value, isProcedure: startsWith(u.args[1].Datum, "lambda")}}
}

// named gives n the name of id, if n is a lambda that has none.
func named(n Node, id Value) Node {
	if l, ok := n.(*Lambda); ok && l.Name == "" {
		l.Name = id.SymbolName()
	}
	return n
}

func (u *use) defineValues() []definition {
	ids, hasRest := u.formals(u.args[0].Datum)
	all := FreshSymbol("values")
	definitions := []definition{{id: all, pos: u.pos, value: u.later(func() Node {
		return u.expectValues(u.expr(u.args[1], u.scope), ids, hasRest)
	})}}
	for i, id := range ids {
		definitions = append(definitions, definition{id: id, pos: u.pos, value: u.later(func() Node {
			return u.pickValue(u.variable(all, u.scope), i, hasRest && i == len(ids)-1)
		})})
	}
	return definitions
}

func (u *use) expectValues(values Node, ids []Value, hasRest bool) Node {
	count := len(ids)
	if hasRest {
		count--
	}
	return u.helper("let-values", values, u.constant(Int(int64(count))), u.constant(Bool(hasRest)))
}

func (u *use) pickValue(values Node, i int, isRest bool) Node {
	if isRest {
		return u.helper("values-tail", values, u.constant(Int(int64(i))))
	}
	return u.helper("values-ref", values, u.constant(Int(int64(i))))
}

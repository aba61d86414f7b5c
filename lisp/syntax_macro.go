package lisp

import "strconv"

func (u *use) defineSyntax() []definition {
	id := u.identifier(u.args[0].Datum)
	return []definition{{id: id, macro: u.transformer(id, u.args[1].Datum, u.scope)}}
}

func (u *use) letSyntax() Node {
	ids, specs := u.bindings(u.args[0].Datum)
	inner, home := u.scope.child(), u.scope
	if u.keyword.name == "letrec-syntax" {
		home = inner
	}
	for i, id := range ids {
		inner.bind(id, binding{macro: u.transformer(id, specs[i].Datum, home)})
	}
	return u.body(u.args[1:], inner)
}

// transformer returns the macro that spec describes: a syntax-rules form, or the
// name of another macro.
func (u *use) transformer(id, spec Value, s *scope) *macro {
	if spec.IsSymbol() {
		if m := u.macro(spec, s); m != nil {
			return m
		}
	}
	spec, m := u.expandHead(spec, s)
	if m == nil || m.name != "syntax-rules" {
		u.fail("expected a syntax-rules form, got", spec)
	}
	rules := u.newUse(m, spec, s).syntaxRules()
	return &macro{name: id.SymbolName(), transform: rules.expand, definition: spec, scope: s}
}

func (u *use) syntaxError() Node {
	irritants := make([]Value, len(u.args)-1)
	for i, f := range u.args[1:] {
		irritants[i] = u.literal(f.Datum)
	}
	panic(&Error{Pos: u.pos, Message: Text(u.t, u.args[0].Datum, Display), Irritants: irritants, anonymous: true})
}

// defineMacro evaluates a transformer at once, since the next form may use it.
func (u *use) defineMacro() []definition {
	u.needsInterp()
	d := u.define()[0]
	s := u.statement(d.value())
	var proc Value
	if u.shared {
		proc = u.t.Call(newProto(s.lambda, nil).newClosure(0))
	} else {
		proc = u.t.execute(&s, new(Value))
	}
	if !proc.IsProcedure() {
		u.fail("expected a procedure, got", proc)
	}
	m := &macro{name: d.id.SymbolName(), transform: (*use).callTransformer, definition: proc, scope: u.scope}
	return []definition{{id: d.id, macro: m}}
}

func (u *use) callTransformer() Value {
	n, ok := u.form.Cdr().ListLength()
	if !ok {
		u.fail("the operands must be a proper list:", u.form)
	}
	u.spend(n / 4)
	// Only the standard transformers are known to depend on nothing but their operands.
	u.unrepeatable = u.unrepeatable || !u.keyword.scope.outermost().isStandard()
	args := make([]Value, 0, 8)
	for operand := range u.form.Cdr().Items() {
		args = append(args, u.plain(operand))
	}
	outer := u.t.expanding
	u.t.expanding = u
	form, err := u.t.Apply(u.keyword.definition, args...)
	u.t.expanding = outer
	if err != nil {
		// The form is what the user can correct, more often than the macro.
		e := *asError(err)
		if e.escape == nil && !e.aboutSyntax {
			e.Pos, e.aboutSyntax = u.pos, true
		}
		panic(&e)
	}
	return form
}

// plain replaces the aliases in v that mean the same as their symbols, so that
// a transformer can recognise its keywords after they have been through
// syntax-rules.
func (u *use) plain(v Value) Value {
	switch {
	case v.alias() != nil:
		a, b := u.t.lookup(v, u.scope), u.t.lookup(v.bare(), u.scope)
		u.unrepeatable = u.unrepeatable || a.ns != nil && a.ns != b.ns // Defining b may change the outcome.
		if a.binding == b.binding || a.binding == (binding{}) && b.cell != nil && b.cell.value.isUnassigned() {
			return v.bare()
		}
	case (v.IsPair() || v.IsVector()) && !v.IsConstant():
		return u.rebuild(v, u.plain, 0)
	}
	return v
}

var gensyms = Local[*int]{New: func(*Thread) *int { return new(int) }}

var macroBuiltins = []Builtin{
	{Name: "gensym", Params: "[prefix]", Effects: Shared,
		Doc: "Returns a symbol that differs from every other, for a variable in the result of define-macro.",
		Fn: func(t *Thread, args []Value) Value {
			n := gensyms.Get(t)
			*n++
			name := Optional(args, 0, String("g")).AsName() + strconv.Itoa(*n)
			t.Alloc(SymbolSize + len(name))
			return FreshSymbol(name)
		}},
	{Name: "syntax-local?", Params: "symbol", Effects: Shared,
		Doc: "Inside define-macro, returns #t if symbol is a local variable where the macro is used.",
		Fn1: func(t *Thread, id Value) Value {
			return Bool(id.IsSymbol() && t.lookup(id, t.currentUse().scope).local != nil)
		}},
	{Name: "syntax-close", Params: "symbol", Effects: Shared,
		Doc: "Inside define-macro, returns a name that means what symbol does where the macro is defined.",
		Fn1: func(t *Thread, id Value) Value {
			t.Alloc(SymbolSize)
			return newAlias(id.As(KindSymbol), t.currentUse().keyword.scope)
		}},
	{Name: "syntax-position", Params: "[form]", Effects: Shared | Fresh,
		Doc: "Returns (file line column) for a form of the program, or else for the use of the macro that is expanding, or #f.",
		Fn: func(t *Thread, args []Value) Value {
			pos := t.syntaxPos(Optional(args, 0, Nil))
			if !pos.IsValid() {
				return False
			}
			return t.List(String(pos.File), Int(int64(pos.Line)), Int(int64(pos.Col)))
		}},
	{Name: "syntax-error-at", Params: "form message irritant ...",
		Doc: "Raises an error at the position of form, or else at the use of the macro that is expanding.",
		Fn: func(t *Thread, args []Value) Value {
			e := scriptError(t, args[1:])
			if e.Pos, e.aboutSyntax = t.syntaxPos(args[0]), true; e.Proc == "" && t.expanding != nil {
				e.Proc = t.expanding.keyword.name
			}
			panic(e)
		}},
}

func (t *Thread) currentUse() *use {
	if t.expanding == nil {
		Fail("no define-macro is expanding")
	}
	return t.expanding
}

func (t *Thread) syntaxPos(form Value) Pos {
	if pos := form.Pos(); pos.IsValid() || t.expanding == nil {
		return pos
	}
	return t.expanding.at.Pos
}

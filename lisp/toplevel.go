package lisp

// A statement is what a top-level form expands to, once for each form inside a
// begin: either code to run or a macro to bind.
type statement struct {
	lambda  *Lambda
	assigns []*SetGlobal // all those inside lambda
	macro   *macro
	id      Value
	top     *scope
}

// definition returns the define that s consists of, or nil.
func (s *statement) definition() *SetGlobal {
	if s.lambda != nil {
		if set, ok := s.lambda.Body.(*SetGlobal); ok && set.Define {
			return set
		}
	}
	return nil
}

// topLevel expands a form and passes its statements to x.emit. Each is emitted
// before the next is expanded, since it may define what that needs.
func (x *expander) topLevel(f Form, top *scope) {
	defer x.leave(x.enter(f.Pos))
	if x.scratch == nil && x.t.syntaxDepth < maxScratchDepth {
		x.scratch = scratches.Get().(*scratch)
		defer func() { scratches.Put(x.scratch); x.scratch = nil }()
	}
	defer x.scratch.release(x.scratch.mark())
	form, m := x.expandHead(f.Datum, top)
	switch {
	case m == nil || m.expression != nil:
		x.emit(x.statement(x.expanded(form, m, top)))
	case m.splice != nil:
		forms := m.splice(x.newUse(m, form, top))
		x.following += len(forms)
		for _, inner := range forms {
			x.following--
			x.topLevel(inner, top)
		}
	case m.declare != nil:
		x.following++
		m.declare(x.newUse(m, form, top))
		x.following--
	default:
		for _, d := range m.define(x.newUse(m, form, top)) {
			x.defineGlobal(d, top)
		}
	}
}

func (x *expander) defineGlobal(d definition, top *scope) {
	if d.macro != nil {
		x.emit(statement{macro: d.macro, id: d.id, top: top})
		return
	}
	set := &SetGlobal{At: At{d.pos}, Global: &Global{d.id.SymbolName(), d.id, top}, Define: true}
	if d.isProcedure && x.macro(d.id, top) != nil {
		set.Value = new(Lambda)
		x.t.claim(set) // It may call itself.
	}
	set.Value = d.value()
	x.emit(x.statement(set))
}

// statement finishes the tree of a top-level form.
func (x *expander) statement(n Node) statement {
	lambda := &Lambda{At: At{x.pos}, Body: n, topLevel: true}
	a := analyzer{t: x.t, open: make([]openLambda, 0, 4)}
	a.lambda(lambda, false)
	return statement{lambda: lambda, assigns: a.assigns}
}

// execute runs s. code caches its procedure.
func (t *Thread) execute(s *statement, code *Value) Value {
	if s.macro != nil {
		t.rebind(t.namespace(s.top), s.id, binding{macro: s.macro})
		return Unspecified
	}
	// The commonest statements are not worth compiling.
	if set := s.definition(); set != nil && isImmediate(set.Value) {
		if code.IsNil() {
			*code = immediateValue(set.Value, t.in)
		}
		t.claimAll(s.assigns).value = *code
		return Unspecified
	}
	if k, ok := s.lambda.Body.(*Const); ok {
		return k.Value
	}
	if t.claimAll(s.assigns); code.IsNil() {
		*code = newProto(s.lambda, t.in).newClosure(0)
	}
	return t.Call(*code)
}

// claimAll claims the cells that a statement assigns, and returns the first.
func (t *Thread) claimAll(assigns []*SetGlobal) (first *cell) {
	for i, set := range assigns {
		if c := t.claim(set); i == 0 {
			first = c
		}
	}
	return first
}

// isImmediate reports whether a top-level expression has a value without any
// code being run.
func isImmediate(n Node) bool {
	switch n.(type) {
	case *Const, *Lambda:
		return true
	}
	return false
}

func immediateValue(n Node, owner *Interp) Value {
	if k, ok := n.(*Const); ok {
		return k.Value
	}
	return newProto(n.(*Lambda), owner).newClosure(0)
}

func (t *Thread) eval(form Form, top *scope, ahead *lookahead) Value {
	v := Unspecified
	x := expander{t: t, ahead: ahead, emit: func(s statement) { v = t.execute(&s, new(Value)) }}
	x.topLevel(form, top)
	return v
}

func (t *Thread) evalSource(file, src string, top *scope) Value {
	forms, err := ReadSource(file, src)
	Check(err)
	return t.evalForms(forms, top, func(i int, ahead *lookahead) Value { return t.eval(forms[i], top, ahead) })
}

// evalForms has eval run each of the forms of a text, and returns the last value.
func (t *Thread) evalForms(forms []Form, top *scope, eval func(i int, ahead *lookahead) Value) Value {
	v, ahead := Unspecified, lookahead{forms: forms}
	for ahead.current = range forms {
		t.pauseIn(top)
		v = eval(ahead.current, &ahead)
	}
	t.pauseIn(top)
	return v
}

package lisp

import "slices"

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
	form, m := x.expandHead(f.Datum, top)
	switch {
	case m == nil || m.expression != nil:
		x.emit(x.statement(x.expanded(form, m, top)))
	case m.splice != nil:
		for _, inner := range m.splice(x.newUse(m, form, top)) {
			x.topLevel(inner, top)
		}
	case m.declare != nil:
		m.declare(x.newUse(m, form, top))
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
	a := analyzer{t: x.t}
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

// Eval evaluates a datum at the top level.
func (t *Thread) Eval(form Form) Value { return t.eval(form, &programScope, nil) }

// EvalSource runs the forms of src one at a time and returns the last value.
func (t *Thread) EvalSource(file, src string) Value { return t.evalSource(file, src, &programScope) }

func (t *Thread) eval(form Form, top *scope, ahead *lookahead) Value {
	v := Unspecified
	x := expander{t: t, ahead: ahead, emit: func(s statement) { v = t.execute(&s, new(Value)) }}
	x.topLevel(form, top)
	return v
}

func (t *Thread) evalSource(file, src string, top *scope) Value {
	forms, err := ReadSource(file, src)
	Check(err)
	v, ahead := Unspecified, lookahead{forms: forms}
	for i, form := range forms {
		ahead.current = i
		t.pauseIn(top)
		v = t.eval(form, top, &ahead)
	}
	t.pauseIn(top)
	return v
}

// A lookahead knows which procedures the rest of a file defines. A program may
// call its own match or query above the definition, as it could in a Scheme
// that has no macros of those names.
type lookahead struct {
	forms   []Form
	current int
	defined map[Value]int // the last form that defines each
}

func (l *lookahead) definesLater(name Value) bool {
	if l.defined == nil {
		l.defined = map[Value]int{}
		for i, f := range l.forms {
			for _, id := range definedProcedures(f.Datum) {
				l.defined[id] = i
			}
		}
	}
	return l.defined[name] > l.current
}

// definedProcedures recognises (define (name …) …), (define name (lambda …)) and
// the same with case-lambda, and the accessors and modifiers of a record type.
func definedProcedures(form Value) (names []Value) {
	parts := elements(form)
	switch {
	case len(parts) < 3:
	case startsWith(form, "define") && parts[1].IsPair():
		return []Value{parts[1].Car()}
	case startsWith(form, "define") && (startsWith(parts[2], "lambda") || startsWith(parts[2], "case-lambda")):
		return parts[1:2]
	case startsWith(form, "define-record-type") && len(parts) > 3:
		for _, field := range parts[4:] {
			if field.IsPair() {
				names = append(names, elements(field.Cdr())...)
			}
		}
	}
	return names
}

// elements returns those of a proper list, and none for anything else.
func elements(list Value) []Value {
	if _, proper := list.ListLength(); !proper {
		return nil
	}
	return slices.Collect(list.Items())
}

func startsWith(form Value, name string) bool {
	return form.IsPair() && form.Car().IsSymbol() && form.Car().SymbolName() == name
}

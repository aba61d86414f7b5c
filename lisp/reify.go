package lisp

import (
	"maps"
	"slices"
	"strconv"
)

// (%reify expression) gives expression as data, with its macros expanded and the
// present values of its variables, for a library that interprets some names itself.
// It runs only the parts that are written ,part.
//
// The result has the syntax if, and, or, begin, let, letrec*, lambda, set! and quote.
// Bound variables are %v1, %v2 and so on, by depth. A variable of the program is
// (%local name value) or (%global name value). A name that is standard, is syntax
// or has no value stays a symbol.

// A reification collects the unquoted parts of the expression being expanded.
type reification struct {
	outer  *reification // the one whose expression holds this one, if any
	scope  *scope
	params []*Var
	parts  []Node
}

func (u *use) reify() Node {
	r := &reification{outer: u.reifying, scope: u.scope}
	u.reifying = r
	lambda := &Lambda{At: u.at, Name: ReifiedName, Body: u.expr(u.args[0], u.scope)}
	u.reifying = r.outer
	var closure Node = lambda
	if r.outer != nil { // Its names are not the outer expression's, which gets it as a value.
		u.passBound(r, lambda.Body)
		closure = u.ref(r.outer.add(lambda))
	}
	lambda.Params = r.params
	return u.helper("reify", append([]Node{closure}, r.parts...)...)
}

func (r *reification) add(part Node) *Var {
	param := &Var{Name: "part"}
	r.params, r.parts = append(r.params, param), append(r.parts, part)
	return param
}

// passBound makes a part of each variable in body that the outer expression binds.
func (u *use) passBound(r *reification, body Node) {
	Walk(body, func(n Node) bool {
		if set, ok := n.(*SetLocal); ok && r.outer.binds(set.Var, r.scope) {
			u.failAs("set!", "a query inside a query cannot assign "+set.Var.Name)
		}
		if ref, ok := n.(*LocalRef); ok && r.outer.binds(ref.Var, r.scope) && !slices.Contains(r.params, ref.Var) {
			r.params, r.parts = append(r.params, ref.Var), append(r.parts, u.ref(ref.Var))
		}
		return true
	})
}

// binds reports whether r's expression binds x, in s or a scope around it.
func (r *reification) binds(x *Var, s *scope) bool {
	for ; s != nil && s != r.scope; s = s.parent {
		if slices.ContainsFunc(s.names, func(n scoped) bool { return n.local == x }) ||
			slices.Contains(slices.Collect(maps.Values(s.index)), binding{local: x}) {
			return true
		}
	}
	return false
}

// unquote expands ,part in the scope around the expression.
func (u *use) unquote() Node {
	r := u.reifying
	if r == nil || len(u.args) != 1 {
		return u.misplaced()
	}
	u.reifying = r.outer
	part := u.expr(u.args[0], r.scope)
	u.reifying = r
	return u.ref(r.add(part))
}

// A reifier turns the body of a closure into data.
type reifier struct {
	t        *Thread
	closure  Value
	parts    []Value
	bound    []*Var
	assigned []Node // each set! of a variable of the program
}

func reify(t *Thread, args []Value) Value {
	r := reifier{t: t, closure: args[0], parts: args[1:]}
	lambda := r.closure.Lambda()
	Walk(lambda.Body, func(n Node) bool {
		switch n := n.(type) {
		case *SetGlobal:
			r.assigned = append(r.assigned, n)
		case *SetLocal:
			if slices.Contains(lambda.Free, n.Var) {
				r.assigned = append(r.assigned, n)
			}
		}
		return true
	})
	return r.datum(lambda.Body)
}

// Quoted returns an expression whose value is v.
func Quoted(t *Thread, v Value) Value {
	if v.IsPair() || v.IsSymbol() || v.IsEmpty() {
		return t.List(Symbol("quote"), v)
	}
	return v
}

func (r *reifier) datum(node Node) Value {
	switch n := node.(type) {
	case *Const:
		return Quoted(r.t, n.Value)
	case *LocalRef:
		return r.local(n)
	case *GlobalRef:
		return r.global(n)
	case *SetLocal:
		if i := slices.Index(r.bound, n.Var); i >= 0 {
			return r.t.List(Symbol("set!"), boundName(i), r.datum(n.Value))
		}
		return r.setter(n.Value, func(value Node) Node { return &SetLocal{n.At, n.Var, value} })
	case *SetGlobal:
		return r.setter(n.Value, func(value Node) Node { return &SetGlobal{At: n.At, Global: n.Global, Value: value} })
	case *If:
		return r.t.Cons(Symbol("if"), r.data(n.Test, n.Then, n.Else))
	case *And:
		return r.chain("and", n.First, n.Then)
	case *Or:
		return r.chain("or", n.First, n.Else)
	case *Seq:
		return r.t.Cons(Symbol("begin"), r.data(n.Body...))
	case *Lambda:
		return r.lambda(n)
	case *Let:
		return r.let("let", n.Vars, n.Inits, n.Body)
	case *Letrec:
		return r.let("letrec*", n.Vars, n.Inits, n.Body)
	case *Call:
		return r.t.Cons(r.datum(n.Proc), r.data(n.Args...))
	}
	panic(Errorf("cannot turn a %T into data", node))
}

func (r *reifier) data(nodes ...Node) Value {
	list := Empty
	for _, n := range slices.Backward(nodes) {
		list = r.t.Cons(r.datum(n), list)
	}
	return list
}

// chain returns (keyword first rest), with the operands of rest if it is the same form.
func (r *reifier) chain(keyword string, first, rest Node) Value {
	head, operands := Symbol(keyword), r.data(rest)
	if last := operands.Car(); last.IsPair() && last.Car() == head {
		operands = last.Cdr()
	}
	return r.t.Cons(head, r.t.Cons(r.datum(first), operands))
}

func boundName(depth int) Value { return Symbol("%v" + strconv.Itoa(depth+1)) }

func (r *reifier) lambda(n *Lambda) Value {
	depth, formals := len(r.bound), Empty
	if r.bound = append(r.bound, n.Params...); n.Rest != nil {
		r.bound, formals = append(r.bound, n.Rest), boundName(len(r.bound))
	}
	for i := range slices.Backward(n.Params) {
		formals = r.t.Cons(boundName(depth+i), formals)
	}
	body := r.datum(n.Body)
	r.bound = r.bound[:depth]
	return r.t.List(Symbol("lambda"), formals, body)
}

func (r *reifier) let(keyword string, vars []*Var, inits []Node, body Node) Value {
	depth, bindings := len(r.bound), Empty
	r.bound = append(r.bound, vars...)
	for i, init := range slices.Backward(inits) {
		bindings = r.t.Cons(r.t.List(boundName(depth+i), r.datum(init)), bindings)
	}
	form := r.t.List(Symbol(keyword), bindings, r.datum(body))
	r.bound = r.bound[:depth]
	return form
}

func (r *reifier) local(ref *LocalRef) Value {
	x := ref.Var
	if i := slices.Index(r.bound, x); i >= 0 {
		return boundName(i)
	}
	if i := slices.Index(r.closure.Lambda().Params, x); i >= 0 {
		return Quoted(r.t, r.parts[i])
	}
	if slices.ContainsFunc(r.assigned, func(n Node) bool { return assigns(n, x) }) {
		return r.t.List(r.procedure(nil, ref))
	}
	if v, ok := r.closure.Captured(x); ok {
		return x.Showing().of(r.t, v)
	}
	return Symbol(x.Name)
}

func (r *reifier) global(ref *GlobalRef) Value {
	g := ref.Global
	if slices.ContainsFunc(r.assigned, func(n Node) bool {
		set, ok := n.(*SetGlobal)
		return ok && set.Global.id == g.id
	}) {
		return r.t.List(r.procedure(nil, ref))
	}
	showing, v := r.t.Showing(g)
	return showing.of(r.t, v)
}

// setter returns a call that assigns a variable of the program.
func (r *reifier) setter(value Node, set func(value Node) Node) Value {
	param := &Var{Name: "value", uses: 1}
	return r.t.List(r.procedure([]*Var{param}, set(&LocalRef{At{value.Position()}, param})), r.datum(value))
}

// procedure returns a closure that shares the variables of the one being reified.
func (r *reifier) procedure(params []*Var, body Node) Value {
	free := r.closure.Lambda().Free
	v := newProto(&Lambda{At: At{body.Position()}, Params: params, Body: body, Free: free}, r.t.in).newClosure(len(free))
	copy(v.Vector()[1:], r.closure.Vector()[1:])
	return v
}

// Standard returns the value of a standard variable, whatever the program has redefined.
func (t *Thread) Standard(name string) (Value, bool) {
	c := t.standardCell(name)
	if c == nil {
		return Nil, false
	}
	return t.valueOf(c), true
}

// IsStandardProcedure reports whether v was made by the code of a standard library.
func (v Value) IsStandardProcedure() bool {
	return v.is(KindClosure) && v.header().proto().owner == nil
}

// EvalStandard evaluates a datum, which has no position, among the standard names.
func (t *Thread) EvalStandard(datum Value) Value {
	return t.eval(Form{Datum: datum}, &scope{ns: new(namespace)}, nil)
}

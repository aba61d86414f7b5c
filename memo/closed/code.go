package closed

import "github.com/memlisp/memlisp/lisp"

// A source turns the tree of one closure back into an expression. Its own
// variables are numbered, and those outside it are replaced by their values.
type source struct {
	*speller
	closure lisp.Value
	locals  map[*lisp.Var]int
	reified *reified // the lambda that is being spelled, if it is one
}

func (s *speller) procedure(closure lisp.Value) lisp.Value {
	code := source{speller: s, closure: closure, locals: map[*lisp.Var]int{}}
	return code.expression(closure.Lambda())
}

func form(keyword string, operands ...lisp.Value) lisp.Value {
	return lisp.Cons(lisp.Symbol(keyword), lisp.List(operands...))
}

func (s *source) expression(node lisp.Node) lisp.Value {
	s.spend(2, 0)
	if alias, ok := s.alias(node); ok {
		return alias
	}
	if v, ok := s.outer(node); ok {
		return s.value(v)
	}
	switch n := node.(type) {
	case *lisp.LocalRef:
		return s.variable(n.Var)
	case *lisp.GlobalRef:
		return unbound(n.Global.Name)
	case *lisp.SetLocal:
		return form("set!", s.variable(n.Var), s.expression(n.Value))
	case *lisp.SetGlobal:
		return form("set!", unbound(n.Global.Name), s.expression(n.Value))
	case *lisp.If:
		return form("if", s.expressions(n.Test, n.Then, n.Else)...)
	case *lisp.And:
		return form("and", s.expressions(n.First, n.Then)...)
	case *lisp.Or:
		return form("or", s.expressions(n.First, n.Else)...)
	case *lisp.Seq:
		return form("begin", s.expressions(n.Body...)...)
	case *lisp.Lambda:
		if n.Name == lisp.ReifiedName && s.reified == nil {
			return s.reifiedLambda(n)
		}
		return s.lambda(n)
	case *lisp.Let:
		return s.let("let", n.Vars, n.Inits, n.Body)
	case *lisp.Letrec:
		return s.let("letrec*", n.Vars, n.Inits, n.Body)
	case *lisp.Call:
		return lisp.Cons(s.callee(n), lisp.List(s.expressions(n.Args...)...))
	}
	panic(lisp.Errorf("cannot turn a %T into data", node))
}

func (s *source) lambda(n *lisp.Lambda) lisp.Value {
	params, rest := s.bind(n.Params...), lisp.Empty
	if n.Rest != nil {
		rest = s.bind(n.Rest)[0]
	}
	return form("lambda", lisp.ListOnto(params, rest), s.expression(n.Body))
}

// callee is expression, except that it knows how many arguments a builtin gets.
func (s *source) callee(call *lisp.Call) lisp.Value {
	if v, _ := s.outer(call.Proc); v.Builtin() != nil {
		s.noteNames(v.Builtin(), call.Args)
		if name, ok := s.standardName(v); ok && s.reified == nil {
			s.traits.addCall(v.Builtin(), len(call.Args))
			return name
		}
	}
	return s.expression(call.Proc)
}

func (s *source) noteNames(b *lisp.Builtin, args []lisp.Node) {
	if len(args) < 2 {
		return
	}
	schema, known := s.outer(args[0])
	if table, _ := s.outer(args[1]); known {
		s.traits.addNames(b, schema, table)
	}
}

// outer returns the value of a constant, or of a variable outside the closure.
func (s *source) outer(node lisp.Node) (lisp.Value, bool) {
	switch n := node.(type) {
	case *lisp.Const:
		return n.Value, true
	case *lisp.GlobalRef:
		return s.t.Global(n.Global)
	case *lisp.LocalRef:
		return s.closure.Captured(n.Var)
	}
	return lisp.Nil, false
}

func unbound(name string) lisp.Value { return lisp.Symbol("%unbound:" + name) }

func (s *source) variable(x *lisp.Var) lisp.Value {
	if number, ok := s.locals[x]; ok {
		return numbered("%l", number)
	}
	return unbound(x.Name)
}

func (s *source) expressions(nodes ...lisp.Node) []lisp.Value {
	list := make([]lisp.Value, len(nodes))
	for i, n := range nodes {
		list[i] = s.expression(n)
	}
	return list
}

func (s *source) bind(vars ...*lisp.Var) []lisp.Value {
	names := make([]lisp.Value, len(vars))
	for i, x := range vars {
		names[i] = numbered("%l", len(s.locals))
		s.locals[x] = len(s.locals)
	}
	return names
}

func (s *source) let(keyword string, vars []*lisp.Var, inits []lisp.Node, body lisp.Node) lisp.Value {
	bindings := s.bind(vars...)
	for i, init := range inits {
		bindings[i] = lisp.List(bindings[i], s.expression(init))
	}
	return form(keyword, lisp.List(bindings...), s.expression(body))
}

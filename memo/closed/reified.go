package closed

import (
	"strconv"

	"github.com/memlisp/memlisp/lisp"
)

// A reified lambda is an expression of a query, in which the names of variables matter, since
// they may be those of columns. It gets a local variable that is shown alike for each.
type reified struct {
	first    int // the number of its first own variable
	bindings []lisp.Value
}

func (s *source) reifiedLambda(n *lisp.Lambda) lisp.Value {
	s.reified = &reified{first: len(s.locals)}
	defer func() { s.reified = nil }()
	name, lambda := lisp.Symbol(lisp.ReifiedName), s.lambda(n)
	return form("let", lisp.List(s.reified.bindings...), form("letrec*", lisp.List(lisp.List(name, lambda)), name))
}

// alias returns the variable that stands for a node, if that comes from outside a reified lambda.
func (s *source) alias(node lisp.Node) (lisp.Value, bool) {
	if s.reified == nil {
		return lisp.Nil, false
	}
	var showing lisp.Showing
	switch n := node.(type) {
	case *lisp.Const:
		showing.Kind = lisp.ShowValue
	case *lisp.GlobalRef:
		showing, _ = s.t.Showing(n.Global)
	case *lisp.LocalRef:
		if number, bound := s.locals[n.Var]; bound && number >= s.reified.first {
			return lisp.Nil, false
		}
		showing = n.Var.Showing()
	default:
		return lisp.Nil, false
	}
	value := lisp.False
	if v, ok := s.outer(node); ok {
		value = s.value(v)
	} else if ref, local := node.(*lisp.LocalRef); local {
		value = s.variable(ref.Var)
	}
	alias := showing.Alias("%a" + strconv.Itoa(len(s.reified.bindings)))
	s.reified.bindings = append(s.reified.bindings, lisp.List(alias, value))
	return alias, true
}

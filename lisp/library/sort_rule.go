package library

import "github.com/memlisp/memlisp/lisp"

// An orderRule says that a procedure compares a key of each argument with a
// standard comparison. Such keys can be computed once an element and then
// sorted without calling anything.
type orderRule struct {
	descending bool
	textOnly   bool
	key        keyFunc // nil for the element itself
}

type keyFunc func(element lisp.Value) lisp.Value

// analyseOrder recognises the standard comparisons, and lambdas such as
// (lambda (a b) (> (f a) (f b))) in which f is built from pure builtins.
func analyseOrder(t *lisp.Thread, less lisp.Value) (orderRule, bool) {
	lambda := less.Lambda()
	if lambda == nil {
		return standardOrder(less)
	}
	call, ok := lambda.Body.(*lisp.Call)
	if !ok || len(call.Args) != 2 || len(lambda.Params) != 2 || lambda.Rest != nil {
		return orderRule{}, false
	}
	m := mirror{t, less, lambda.Params[0], lambda.Params[1]}
	compare, _ := m.fixed(call.Proc)
	rule, ok := standardOrder(compare)
	if !ok {
		return rule, false
	}
	if rule.key = m.key(call.Args[0], call.Args[1], 0); rule.key == nil {
		rule.key, rule.descending = m.key(call.Args[1], call.Args[0], 0), !rule.descending
	}
	return rule, rule.key != nil
}

func standardOrder(compare lisp.Value) (orderRule, bool) {
	b := compare.Builtin()
	if b == nil || !b.IsStandard() {
		return orderRule{}, false
	}
	switch b.Name {
	case "<", "<=":
		return orderRule{}, true
	case ">", ">=":
		return orderRule{descending: true}, true
	case "string<?", "string<=?":
		return orderRule{textOnly: true}, true
	case "string>?", "string>=?":
		return orderRule{textOnly: true, descending: true}, true
	}
	return orderRule{}, false
}

// A mirror checks that two expressions in a closure do the same to a and to b.
type mirror struct {
	t       *lisp.Thread
	closure lisp.Value
	a, b    *lisp.Var
}

// fixed returns the value of a constant, or of a variable from outside the closure.
func (m mirror) fixed(node lisp.Node) (lisp.Value, bool) {
	switch node := node.(type) {
	case *lisp.Const:
		return node.Value, true
	case *lisp.GlobalRef:
		return m.t.Global(node.Global)
	case *lisp.LocalRef:
		if node.Var != m.a && node.Var != m.b {
			return m.closure.Captured(node.Var)
		}
	}
	return lisp.Nil, false
}

// shared returns the one fixed value that both expressions have.
func (m mirror) shared(ofA, ofB lisp.Node) (lisp.Value, bool) {
	v, ok := m.fixed(ofA)
	other, otherOK := m.fixed(ofB)
	return v, ok && otherOK && (v == other || v.IsString() && other.IsString() && v.Str() == other.Str())
}

// key returns the function that ofA applies to a and ofB to b, or nil if there is none.
func (m mirror) key(ofA, ofB lisp.Node, depth int) keyFunc {
	if v, ok := m.shared(ofA, ofB); ok {
		return func(lisp.Value) lisp.Value { return v }
	}
	const deepest = 16
	switch ofA := ofA.(type) {
	case *lisp.LocalRef:
		if ofB, ok := ofB.(*lisp.LocalRef); ok && ofA.Var == m.a && ofB.Var == m.b {
			return func(element lisp.Value) lisp.Value { return element }
		}
	case *lisp.Call:
		if ofB, ok := ofB.(*lisp.Call); ok && len(ofA.Args) == len(ofB.Args) && depth < deepest {
			return m.call(ofA, ofB, depth+1)
		}
	}
	return nil
}

func (m mirror) call(ofA, ofB *lisp.Call, depth int) keyFunc {
	proc, ok := m.shared(ofA.Proc, ofB.Proc)
	if b := proc.Builtin(); !ok || b == nil || b.Effects&^lisp.Fresh != 0 {
		return nil
	}
	operands, args := make([]keyFunc, len(ofA.Args)), make([]lisp.Value, len(ofA.Args))
	for i := range operands {
		if operands[i] = m.key(ofA.Args[i], ofB.Args[i], depth); operands[i] == nil {
			return nil
		}
	}
	return func(element lisp.Value) lisp.Value {
		for i, operand := range operands {
			args[i] = operand(element)
		}
		return m.t.Call(proc, args...)
	}
}

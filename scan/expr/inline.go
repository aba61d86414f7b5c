package expr

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
)

// Past these sizes, the interpreter runs the rest of an expression.
const (
	maxNodes   = 2000
	maxInlined = 12 // calls within calls
)

// An inliner turns the trees that one Summary covers into nodes.
type inliner struct {
	*Builder
	thread  *lisp.Thread
	summary *effects.Summary
	first   int   // the place of its input 0 among the program's inputs
	active  []int // the inputs being inlined
	visited int
}

// A scope holds the variables bound in the code of one input closure.
type scope struct {
	closure int
	vars    []*lisp.Var
	values  []*Node
	parent  *scope
}

// A code is a lambda with the variables around it.
type code struct {
	scope  *scope
	lambda *lisp.Lambda
}

func (s *scope) find(v *lisp.Var) *Node {
	for ; s != nil; s = s.parent {
		if i := slices.Index(s.vars, v); i >= 0 {
			return s.values[i]
		}
	}
	return nil
}

// Inline returns the node for calling the summarized procedure, which must not
// touch shared state, on args. Its inputs follow those of earlier calls of Inline
// in what Program.Machine is given.
func (b *Builder) Inline(t *lisp.Thread, summary *effects.Summary, args []*Node) *Node {
	in := b.inliner(t, summary)
	return in.apply(in.input(0), args)
}

func (b *Builder) inliner(t *lisp.Thread, summary *effects.Summary) *inliner {
	b.inputs += summary.Len()
	return &inliner{Builder: b, thread: t, summary: summary, first: b.inputs - summary.Len()}
}

func (in *inliner) input(i int) *Node { return in.add(Node{kind: input, index: in.first + i}) }

func (in *inliner) translate(s *scope, node lisp.Node) *Node {
	if in.visited++; in.visited > maxNodes {
		return in.interpret(s, node)
	}
	switch n := node.(type) {
	case *lisp.Const, *lisp.GlobalRef, *lisp.LocalRef:
		if known := in.lookUp(s, n); known != nil {
			return known
		}
	case *lisp.If:
		return in.If(in.translate(s, n.Test), in.translate(s, n.Then), in.translate(s, n.Else))
	case *lisp.And:
		return in.add(Node{kind: provided, args: in.translateAll(s, []lisp.Node{n.First, n.Then})})
	case *lisp.Or:
		return in.add(Node{kind: either, args: in.translateAll(s, []lisp.Node{n.First, n.Else})})
	case *lisp.Seq:
		last := len(n.Body) - 1
		return in.bind(s, s.closure, nil, in.translateAll(s, n.Body[:last]), n.Body[last])
	case *lisp.Let:
		if !anyAssigned(n.Vars) {
			return in.bind(s, s.closure, n.Vars, in.translateAll(s, n.Inits), n.Body)
		}
	case *lisp.Call:
		if l, ok := n.Proc.(*lisp.Lambda); ok && canInline(l, len(n.Args)) {
			return in.bind(s, s.closure, l.Params, in.translateAll(s, n.Args), l.Body)
		}
		return in.apply(in.translate(s, n.Proc), in.translateAll(s, n.Args))
	case *lisp.Letrec:
		made := in.interpret(s, n)
		if !made.symbolic {
			made.kernel = in.loop(s, n)
		}
		return made
	case *lisp.Lambda:
		made := in.interpret(s, n)
		made.code = &code{s, n}
		return made
	}
	return in.interpret(s, node)
}

func (in *inliner) translateAll(s *scope, nodes []lisp.Node) []*Node {
	out := make([]*Node, len(nodes))
	for i, n := range nodes {
		out[i] = in.translate(s, n)
	}
	return out
}

// lookUp returns the node for a variable or a constant, or nil if it has no value.
func (in *inliner) lookUp(s *scope, node lisp.Node) *Node {
	if local, ok := node.(*lisp.LocalRef); ok {
		if bound := s.find(local.Var); bound != nil {
			return bound
		}
	}
	if i, ok := in.summary.Find(s.closure, node); ok {
		return in.input(i)
	}
	if constant, ok := node.(*lisp.Const); ok {
		return in.Literal(constant.Value)
	}
	return nil
}

func (in *inliner) bind(parent *scope, closure int, vars []*lisp.Var, values []*Node, body lisp.Node) *Node {
	return in.Let(values, func(values []*Node) *Node {
		return in.translate(&scope{closure, vars, values, parent}, body)
	})
}

func anyAssigned(vars []*lisp.Var) bool {
	return slices.ContainsFunc(vars, func(v *lisp.Var) bool { return v.Assigned })
}

func canInline(l *lisp.Lambda, args int) bool {
	return l.Rest == nil && len(l.Params) == args && !anyAssigned(l.Params)
}

func (in *inliner) apply(proc *Node, args []*Node) *Node {
	if proc.kind == unknown && proc.name == writerName {
		return in.write(proc, args)
	}
	if proc.kind == unknown && proc.name == jumpName && proc.index == len(args) {
		return in.jump(args)
	}
	if c := proc.code; c != nil && canInline(c.lambda, len(args)) {
		return in.bind(c.scope, c.scope.closure, c.lambda.Params, args, c.lambda.Body)
	}
	if i := proc.index - in.first; proc.kind == input && i >= 0 {
		if insert := in.insert(in.summary.Builtin(i), args); insert != nil {
			return insert
		}
		if b := in.summary.Builtin(i); b != nil && b.IsStandard() && b.Accepts(len(args)) {
			return in.builtin(b, proc, args)
		}
		l := in.summary.Lambda(i)
		if l != nil && canInline(l, len(args)) && len(in.active) < maxInlined && !slices.Contains(in.active, i) {
			in.active = append(in.active, i)
			defer func() { in.active = in.active[:len(in.active)-1] }()
			return in.bind(nil, i, l.Params, args, l.Body)
		}
		return in.opaque(proc, args, in.summary.Builtin(i))
	}
	return in.opaque(proc, args, nil)
}

// interpret returns a call of the interpreter for an expression that has no nodes,
// such as a loop. The variables that it shares with the code around it become arguments.
func (in *inliner) interpret(s *scope, node lisp.Node) *Node {
	vars := freeVars(node)
	args := make([]*Node, len(vars))
	for i, v := range vars {
		if args[i] = in.lookUp(s, &lisp.LocalRef{Var: v}); args[i] == nil {
			return in.Unknown() // read before its definition: not runnable
		}
	}
	return in.opaque(in.Literal(in.thread.Procedure(vars, node)), args, nil)
}

// freeVars returns the variables that node uses and does not bind.
func freeVars(node lisp.Node) []*lisp.Var {
	var used, bound []*lisp.Var
	lisp.Walk(node, func(node lisp.Node) bool {
		switch n := node.(type) {
		case *lisp.LocalRef:
			used = append(used, n.Var)
		case *lisp.SetLocal:
			used = append(used, n.Var)
		case *lisp.Let:
			bound = append(bound, n.Vars...)
		case *lisp.Letrec:
			bound = append(bound, n.Vars...)
		case *lisp.Lambda:
			used = append(used, n.Free...)
			return false
		}
		return true
	})
	return slices.DeleteFunc(used, func(v *lisp.Var) bool {
		known := slices.Contains(bound, v)
		if !known {
			bound = append(bound, v)
		}
		return known
	})
}

package effects

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// maxVisits bounds the analysis. A procedure that needs more has unknown effects.
const maxVisits = 200_000

// A flow is what an expression may give: data from some origins, and some of the
// procedures that the analysis has met. It does not tell a container from its contents.
type flow struct {
	origins Origins
	procs   []*procedure
}

// A procedure is a builtin, or a lambda in the code of the input closure.
type procedure struct {
	builtin *lisp.Builtin
	lambda  *lisp.Lambda
	closure int
	result  flow
	called  bool
}

type scoped[T any] struct {
	closure int
	item    T
}

// The analyzer lets flows grow, regardless of the order of evaluation, until none changes.
type analyzer struct {
	*Summary
	thread *lisp.Thread
	values []lisp.Value // of the inputs

	variables map[scoped[*lisp.Var]]*flow
	lambdas   map[scoped[*lisp.Lambda]]*procedure
	builtins  map[*lisp.Builtin]*procedure
	called    []*procedure

	stored  flow // put into containers, so it may come out of any builtin
	exposed flow // may travel in an error or through a continuation
	changed bool
	visits  int
}

// Analyze summarizes a call of proc with n arguments. It also returns the present
// values of the inputs.
func Analyze(t *lisp.Thread, proc lisp.Value, n int) (*Summary, []lisp.Value) {
	a := &analyzer{
		Summary: &Summary{
			list: []input{{shape: shapeOf(proc, true)}}, index: map[place]int{},
			causes: map[lisp.Effects]string{},
		},
		thread:    t,
		values:    []lisp.Value{proc},
		variables: map[scoped[*lisp.Var]]*flow{},
		lambdas:   map[scoped[*lisp.Lambda]]*procedure{},
		builtins:  map[*lisp.Builtin]*procedure{},
	}
	args := make([]flow, n)
	for i := range args {
		args[i].origins = Arg(i)
	}
	for a.changed = true; a.changed; {
		a.changed = false
		a.Result = a.call(a.input(0), args).origins & (Args | Outside)
		for done := 0; done != len(a.called); done++ { // the list grows meanwhile
			p := a.called[done]
			a.grow(&p.result, a.visit(p.closure, p.lambda.Body))
		}
		if a.visits > maxVisits {
			a.note(lisp.Unknown, "more code than can be analyzed")
			break
		}
	}
	return a.Summary, a.values
}

func (f flow) with(g flow) flow {
	f.origins |= g.origins
	for _, p := range g.procs {
		if !slices.Contains(f.procs, p) {
			f.procs = append(slices.Clip(f.procs), p)
		}
	}
	return f
}

func (a *analyzer) grow(f *flow, by flow) {
	if g := f.with(by); g.origins != f.origins || len(g.procs) != len(f.procs) {
		*f, a.changed = g, true
	}
}

// entry returns the value of a map, adding a copy of initial if there is none.
func entry[K comparable, V any](m map[K]*V, key K, initial V) *V {
	if m[key] == nil {
		m[key] = new(initial)
	}
	return m[key]
}

func (a *analyzer) variable(closure int, v *lisp.Var) *flow {
	return entry(a.variables, scoped[*lisp.Var]{closure, v}, flow{})
}

func (a *analyzer) lambda(closure int, l *lisp.Lambda) flow {
	p := entry(a.lambdas, scoped[*lisp.Lambda]{closure, l}, procedure{lambda: l, closure: closure})
	return flow{procs: []*procedure{p}}
}

func (a *analyzer) captures(closure int, v *lisp.Var) bool {
	return slices.Contains(a.list[closure].lambda.Free, v)
}

// read returns the flow of an input, which it adds to the list if it is new.
func (a *analyzer) read(closure int, ref lisp.Node) flow {
	at := placeOf(closure, ref)
	if _, known := a.index[at]; !known {
		v, bound := at.read(a.thread, a.values)
		x := input{place: at, shape: shapeOf(v, bound), same: len(a.list)}
		if first := slices.Index(a.values, v); first >= 0 && x.lambda != nil {
			x.same = first
		}
		a.index[at] = len(a.list)
		a.list, a.values = append(a.list, x), append(a.values, v)
	}
	return a.input(a.list[a.index[at]].same)
}

func (a *analyzer) input(i int) flow {
	switch x := a.list[i]; {
	case x.lambda != nil:
		return a.lambda(i, x.lambda)
	case x.builtin != nil:
		return flow{procs: []*procedure{entry(a.builtins, x.builtin, procedure{builtin: x.builtin})}}
	case x.data:
		return flow{origins: Outside}
	}
	return flow{}
}

func (a *analyzer) visit(closure int, node lisp.Node) flow {
	a.visits++
	switch n := node.(type) {
	case *lisp.Const:
		if budget := 1000; isLiteral(n.Value, &budget) {
			return flow{}
		}
		return a.read(closure, n)
	case *lisp.GlobalRef:
		return a.read(closure, n)
	case *lisp.LocalRef:
		if a.captures(closure, n.Var) {
			return a.read(closure, n)
		}
		return *a.variable(closure, n.Var)
	case *lisp.SetLocal:
		if a.captures(closure, n.Var) {
			a.note(lisp.Shared, "set! of "+n.Var.Name)
		}
		a.grow(a.variable(closure, n.Var), a.visit(closure, n.Value))
	case *lisp.SetGlobal:
		a.note(lisp.Shared, "set! of "+n.Global.Name)
		a.visit(closure, n.Value)
	case *lisp.If:
		a.visit(closure, n.Test)
		return a.visit(closure, n.Then).with(a.visit(closure, n.Else))
	case *lisp.And:
		a.visit(closure, n.First)
		return a.visit(closure, n.Then)
	case *lisp.Or:
		return a.visit(closure, n.First).with(a.visit(closure, n.Else))
	case *lisp.Lambda:
		return a.lambda(closure, n)
	case *lisp.Seq:
		return a.visitAll(closure, n.Body)[len(n.Body)-1]
	case *lisp.Let:
		return a.bind(closure, n.Vars, n.Inits, n.Body)
	case *lisp.Letrec:
		return a.bind(closure, n.Vars, n.Inits, n.Body)
	case *lisp.Call:
		return a.call(a.visit(closure, n.Proc), a.visitAll(closure, n.Args))
	default:
		a.note(lisp.Unknown, "an expression that cannot be analyzed")
	}
	return flow{}
}

func (a *analyzer) visitAll(closure int, nodes []lisp.Node) []flow {
	flows := make([]flow, len(nodes))
	for i, n := range nodes {
		flows[i] = a.visit(closure, n)
	}
	return flows
}

func (a *analyzer) bind(closure int, vars []*lisp.Var, inits []lisp.Node, body lisp.Node) flow {
	for i, init := range inits {
		a.grow(a.variable(closure, vars[i]), a.visit(closure, init))
	}
	return a.visit(closure, body)
}

// isLiteral reports whether nothing in v can change or be called. A macro can put
// anything into a constant. It gives up after budget pairs and elements.
func isLiteral(v lisp.Value, budget *int) bool {
	*budget--
	switch {
	case !v.IsConstant() || *budget < 0:
		return IsAtom(v)
	case v.IsPair():
		return isLiteral(v.Car(), budget) && isLiteral(v.Cdr(), budget)
	case v.IsVector():
		return !slices.ContainsFunc(v.Vector(), func(item lisp.Value) bool { return !isLiteral(item, budget) })
	}
	return true
}

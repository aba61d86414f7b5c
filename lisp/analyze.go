package lisp

import "slices"

// Walk calls visit for n and, where that returns true, for the nodes inside it,
// in the order of the source.
func Walk(n Node, visit func(Node) bool) {
	if !visit(n) {
		return
	}
	each := func(nodes ...Node) {
		for _, child := range nodes {
			Walk(child, visit)
		}
	}
	switch n := n.(type) {
	case *SetLocal:
		each(n.Value)
	case *SetGlobal:
		each(n.Value)
	case *If:
		each(n.Test, n.Then, n.Else)
	case *And:
		each(n.First, n.Then)
	case *Or:
		each(n.First, n.Else)
	case *Lambda:
		each(n.Body)
	case *Seq:
		each(n.Body...)
	case *Let:
		each(n.Inits...)
		each(n.Body)
	case *Letrec:
		each(n.Inits...)
		each(n.Body)
	case *Call:
		each(n.Proc)
		each(n.Args...)
	}
}

// mayHave reports whether a node inside nodes is wanted. To keep compiling
// linear it says yes rather than look through large trees.
func mayHave(nodes []Node, wanted func(Node) bool) bool {
	budget := 200
	for _, n := range nodes {
		Walk(n, func(n Node) bool {
			if budget--; wanted(n) {
				budget = 0
			}
			return budget > 0
		})
		if budget <= 0 {
			return true
		}
	}
	return false
}

func assigns(n Node, x *Var) bool {
	set, ok := n.(*SetLocal)
	return ok && set.Var == x
}

func mayAssign(nodes []Node, x *Var) bool {
	return mayHave(nodes, func(n Node) bool { return assigns(n, x) })
}

func mayUse(nodes []Node, x *Var) bool {
	return mayHave(nodes, func(n Node) bool { return isRefTo(n, x) || assigns(n, x) })
}

// boxed reports whether x lives in a box, which closures share, and not in a
// register, which they copy.
func (x *Var) boxed() bool { return x.early || x.Assigned && x.captured }

// groupEnd returns the end of the bindings that get their values together with
// binding i: a run of lambdas, or that one alone.
func (n *Letrec) groupEnd(i int) int {
	end := i
	for end < len(n.Inits) {
		if _, ok := n.Inits[end].(*Lambda); !ok {
			break
		}
		end++
	}
	return max(end, i+1)
}

// findLoop notes whether n's last variable is only ever called in tail
// position, so that it needs no closure.
func (n *Letrec) findLoop() {
	last := len(n.Vars) - 1
	x := n.Vars[last]
	if lambda, ok := n.Inits[last].(*Lambda); ok && lambda.Rest == nil && !x.Assigned {
		calls := 0
		count := func(call *Call) {
			if len(call.Args) == len(lambda.Params) {
				calls++
			}
		}
		tailCalls(n.Body, x, count)
		tailCalls(lambda.Body, x, count)
		n.loops = calls == x.uses
	}
}

// tailCalls visits the calls of x that are in tail position in n.
func tailCalls(n Node, x *Var, visit func(*Call)) {
	switch n := n.(type) {
	case *Call:
		if isRefTo(n.Proc, x) {
			visit(n)
		}
	case *If:
		tailCalls(n.Then, x, visit)
		tailCalls(n.Else, x, visit)
	case *And:
		tailCalls(n.Then, x, visit)
	case *Or:
		tailCalls(n.Else, x, visit)
	case *Seq:
		tailCalls(n.Body[len(n.Body)-1], x, visit)
	case *Let:
		tailCalls(n.Body, x, visit)
	case *Letrec:
		if tailCalls(n.Body, x, visit); n.loops {
			tailCalls(n.Inits[len(n.Inits)-1].(*Lambda).Body, x, visit)
		}
	}
}

// An analyzer finds the free variables of each Lambda, and which variables need
// a box. It is the last thing to change a tree.
type analyzer struct {
	t       *Thread
	open    []openLambda // those around the node being visited
	assigns []*SetGlobal
}

type openLambda struct {
	*Lambda
	isLoop bool
}

func (a *analyzer) visit(n Node) bool {
	switch n := n.(type) {
	case *LocalRef:
		a.use(n.Var)
	case *SetLocal:
		a.use(n.Var)
	case *GlobalRef:
		if name := n.Global.Name; name == "eval" || name == "load" {
			for _, l := range a.open {
				l.evaluates = true
			}
		}
	case *SetGlobal:
		a.assigns = append(a.assigns, n)
	case *Lambda:
		a.lambda(n, false)
		return false
	case *Let:
		a.declare(n.Vars...)
		for i, x := range n.Vars {
			if k, ok := n.Inits[i].(*Const); ok {
				x.init = k
			}
		}
	case *Letrec:
		a.letrec(n)
		return false
	}
	return true
}

func (a *analyzer) declare(vars ...*Var) {
	for _, x := range vars {
		x.depth = len(a.open) + 1
	}
}

func (a *analyzer) lambda(n *Lambda, isLoop bool) {
	a.open = append(a.open, openLambda{n, isLoop})
	if a.declare(n.Params...); n.Rest != nil {
		a.declare(n.Rest)
	}
	Walk(n.Body, a.visit)
	a.open = a.open[:len(a.open)-1]
}

func (a *analyzer) letrec(n *Letrec) {
	a.declare(n.Vars...)
	for i, x := range n.Vars {
		x.init, x.pending = n.Inits[i], true
	}
	for start := 0; start < len(n.Vars); {
		end := n.groupEnd(start)
		if _, ok := n.Inits[start].(*Lambda); ok {
			for _, x := range n.Vars[start:end] {
				x.pending = false
			}
		}
		for i := start; i < end; i++ {
			if n.loops && i == len(n.Vars)-1 {
				a.lambda(n.Inits[i].(*Lambda), true)
			} else {
				Walk(n.Inits[i], a.visit)
			}
			n.Vars[i].pending = false
		}
		start = end
	}
	Walk(n.Body, a.visit)
}

func (a *analyzer) use(x *Var) {
	if x.depth == 0 {
		Fail("a macro cannot use the local variable %s while it expands", x.Name)
	}
	x.early = x.early || x.pending
	for _, l := range slices.Backward(a.open[x.depth-1:]) {
		if a.t.Step(len(l.Free) / 64); slices.Contains(l.Free, x) {
			return
		}
		l.Free = append(l.Free, x)
		x.captured = x.captured || !l.isLoop
	}
}

package effects

import "github.com/memlisp/memlisp/lisp"

// Inputs lists what a procedure reads from outside itself. Input 0 is the procedure.
type Inputs struct {
	list  []input
	index map[place]int
}

// A place is where an input is found. One of its last three fields is set.
type place struct {
	closure  int // the input that captured variable
	variable *lisp.Var
	global   *lisp.Global
	literal  *lisp.Const
}

type input struct {
	place
	shape
	// same is the first input with the same closure, which keeps recursion finite.
	same int
}

// A shape is all that the analysis knows about the value of an input.
type shape struct {
	lambda  *lisp.Lambda
	builtin *lisp.Builtin
	data    bool // neither an atom nor a procedure
	unbound bool
}

func shapeOf(v lisp.Value, bound bool) shape {
	switch v.Kind() {
	case lisp.KindBuiltin:
		return shape{builtin: v.Builtin()}
	case lisp.KindClosure:
		return shape{lambda: v.Lambda()}
	}
	return shape{data: bound && !IsAtom(v), unbound: !bound}
}

func (p *place) read(t *lisp.Thread, values []lisp.Value) (lisp.Value, bool) {
	switch {
	case p.global != nil:
		return t.Global(p.global)
	case p.variable != nil:
		return values[p.closure].Captured(p.variable)
	}
	return p.literal.Value, true
}

// Read appends the present value of each input to values[:0]. It reports false if
// one has changed its shape, so that proc needs a new analysis.
func (in *Inputs) Read(t *lisp.Thread, proc lisp.Value, values []lisp.Value) ([]lisp.Value, bool) {
	values = append(values[:0], proc)
	if shapeOf(proc, true) != in.list[0].shape {
		return values, false
	}
	for i := 1; i < len(in.list); i++ {
		x := &in.list[i]
		v, bound := x.read(t, values)
		if shapeOf(v, bound) != x.shape || x.same != i && v != values[x.same] {
			return values, false
		}
		values = append(values, v)
	}
	return values, true
}

// Unchanged reports whether the inputs still have the values that Read gave.
func (in *Inputs) Unchanged(t *lisp.Thread, values []lisp.Value) bool {
	for i := 1; i < len(in.list); i++ {
		if v, _ := in.list[i].read(t, values); v != values[i] {
			return false
		}
	}
	return true
}

// Find returns the input that a *lisp.LocalRef, *lisp.GlobalRef or *lisp.Const in the
// code of the given closure stands for. It reports false if there is none, or if
// the variable has no value.
func (in *Inputs) Find(closure int, ref lisp.Node) (int, bool) {
	i, ok := in.index[placeOf(closure, ref)]
	if !ok || in.list[i].unbound {
		return 0, false
	}
	return in.list[i].same, true
}

func placeOf(closure int, ref lisp.Node) place {
	switch ref := ref.(type) {
	case *lisp.LocalRef:
		return place{closure: closure, variable: ref.Var}
	case *lisp.GlobalRef:
		return place{global: ref.Global}
	case *lisp.Const:
		return place{literal: ref}
	}
	return place{}
}

// Lambda returns the tree of input i, or nil if it is not written in Scheme.
func (in *Inputs) Lambda(i int) *lisp.Lambda { return in.list[i].lambda }

// Builtin returns the definition of input i, or nil if it is not a builtin.
func (in *Inputs) Builtin(i int) *lisp.Builtin { return in.list[i].builtin }

// Len returns the number of inputs.
func (in *Inputs) Len() int { return len(in.list) }

package lisp

// These methods build nodes at the current position.

func (x *expander) seq(nodes []Node) Node {
	switch len(nodes) {
	case 0:
		return x.constant(Unspecified)
	case 1:
		return nodes[0]
	}
	return &Seq{At{x.pos}, nodes}
}

func (x *expander) constant(v Value) Node { return &Const{At{x.pos}, v} }

func (x *expander) ref(v *Var) Node {
	v.uses++
	return &LocalRef{At{x.pos}, v}
}

func (x *expander) thunk(body Node) Node { return &Lambda{At: At{x.pos}, Body: body} }

func (x *expander) branch(test, then, otherwise Node) Node {
	return &If{At{x.pos}, test, then, otherwise}
}

// withTemp binds value to a variable that only body can refer to.
func (x *expander) withTemp(value Node, body func(temp *Var) Node) Node {
	temp := &Var{Name: "temp"}
	return &Let{At{x.pos}, []*Var{temp}, []Node{value}, body(temp)}
}

// call calls a standard builtin, whatever the program has redefined.
func (x *expander) call(name string, args ...Node) Node {
	c := x.t.standardCell(name)
	if c == nil || !c.constant {
		x.failAs("", "this form needs the builtin "+name)
	}
	return &Call{At{x.pos}, x.constant(c.value), args}
}

func (x *expander) helper(name string, args ...Node) Node { return x.call(helperPrefix+name, args...) }

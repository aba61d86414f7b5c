package lisp

// A Parameter is a parameter object defined in Go, such as current-output-port.
// Declare it once, as a package-level variable, and list its Builtin.
type Parameter struct {
	Default func(t *Thread) Value          // the value outside any parameterize
	Convert func(t *Thread, v Value) Value // checks a new value; may be nil

	initial, converter Value // of one made by make-parameter
}

type parameterBinding struct {
	parameter *Parameter
	value     Value
	outer     *parameterBinding
}

// with returns the bindings of b and one of p. It leaves out the one that this
// hides, so that looking up does not slow down in deep recursion.
func (b *parameterBinding) with(p *Parameter, v Value) *parameterBinding {
	hidden := b
	for hidden != nil && hidden.parameter != p {
		hidden = hidden.outer
	}
	if hidden == nil {
		return &parameterBinding{p, v, b}
	}
	rest := hidden.outer
	for ; b != hidden; b = b.outer {
		rest = &parameterBinding{b.parameter, b.value, rest}
	}
	return &parameterBinding{p, v, rest}
}

// Builtin returns the definition that gives p a name.
func (p *Parameter) Builtin(name, doc string) Builtin {
	return Builtin{Name: name, Doc: doc, Data: p, Effects: Shared,
		Fn: func(t *Thread, _ []Value) Value { return p.Get(t) }}
}

// Get returns the current value of p.
func (p *Parameter) Get(t *Thread) Value {
	for b := t.params; b != nil; b = b.outer {
		if b.parameter == p {
			return b.value
		}
	}
	if p.Default != nil {
		return p.Default(t)
	}
	return p.initial
}

// With runs f with p bound to v, as parameterize does.
func (p *Parameter) With(t *Thread, v Value, f func() Value) Value {
	outer := t.params
	t.params = outer.with(p, p.convert(t, v))
	v = f()
	t.params = outer
	return v
}

func (p *Parameter) convert(t *Thread, v Value) Value {
	switch {
	case p.Convert != nil:
		return p.Convert(t, v)
	case p.converter.Truthy():
		return t.Call1(p.converter, v)
	}
	return v
}

// Holds implements Holder.
func (p *Parameter) Holds(visit func(Value)) int64 {
	visit(p.initial)
	visit(p.converter)
	return 3 * ValueSize
}

func makeParameter(t *Thread, args []Value) Value {
	t.Alloc(builtinSize)
	p := new(Parameter)
	if len(args) > 1 {
		p.converter = args[1].AsProcedure()
	}
	p.initial = p.convert(t, args[0])
	return NewBuiltin(p.Builtin("parameter", ""))
}

// parameterize takes a thunk, then parameters and their values in turn.
func parameterize(t *Thread, args []Value) Value {
	outer, inner := t.params, t.params
	for i := 1; i < len(args); i += 2 {
		var p *Parameter
		if b := args[i].Builtin(); b != nil {
			p, _ = b.Data.(*Parameter)
		}
		if p == nil {
			panic(Expected("a parameter", args[i]))
		}
		inner = inner.with(p, p.convert(t, args[i+1]))
	}
	t.params = inner
	v := t.Call(args[0])
	t.params = outer
	return v
}

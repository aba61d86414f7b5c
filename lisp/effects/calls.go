package effects

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

func join(flows []flow) (all flow) {
	for _, f := range flows {
		all = all.with(f)
	}
	return all
}

// call returns the result of calling whatever callee may be.
func (a *analyzer) call(callee flow, args []flow) (result flow) {
	a.callUnread(callee.origins, join(args))
	for _, p := range callee.procs {
		if p.builtin != nil {
			result = result.with(a.callBuiltin(p.builtin, args))
			continue
		}
		fixed := min(len(args), len(p.lambda.Params))
		result = result.with(a.enter(p, func(i int) flow {
			if i < fixed {
				return args[i]
			}
			return join(args[fixed:])
		}))
	}
	return result
}

// callUnread accounts for calling a procedure of which only the origins are known.
func (a *analyzer) callUnread(origins Origins, args flow) {
	a.Called |= origins & Args
	if origins&(Outside|made) != 0 {
		a.note(lisp.Unknown, "a procedure that is taken from data")
	}
	if origins&updater != 0 {
		a.noteWriter("$update")
	}
	if origins&supplied != 0 {
		a.grow(&a.exposed, args)
	}
}

func (a *analyzer) noteWriter(name string) {
	a.note(lisp.WritesTables, name)
	if !slices.Contains(a.Writers, name) {
		a.Writers = append(a.Writers, name)
	}
}

// enter lets arg(i) flow into each parameter of a lambda, and returns its result so far.
func (a *analyzer) enter(p *procedure, arg func(i int) flow) flow {
	if !p.called {
		p.called, a.called = true, append(a.called, p)
	}
	for i, param := range p.lambda.Params {
		a.grow(a.variable(p.closure, param), arg(i))
	}
	if rest := p.lambda.Rest; rest != nil {
		a.grow(a.variable(p.closure, rest), arg(len(p.lambda.Params)))
	}
	return p.result
}

func (a *analyzer) callBuiltin(b *lisp.Builtin, args []flow) flow {
	if b.Effects&lisp.WritesTables != 0 {
		a.noteWriter(b.Name)
	}
	if _, isParameter := b.Data.(*lisp.Parameter); isParameter && !b.IsStandard() {
		a.noteParameter()
	} else {
		a.note(b.Effects, b.Name)
	}
	var data, callees flow
	callbacks, mutates := 0, false
	for i, arg := range args {
		if b.Effects.Mutates(i) {
			a.mutate(b.Name, arg)
			mutates = true
		}
		if b.Effects.Calls(i) {
			callees, callbacks = callees.with(arg), callbacks+1
			arg = flow{origins: arg.origins} // it need not be a procedure
		}
		data = data.with(arg)
	}
	a.grow(&a.exposed, data)
	if data.origins != 0 { // some argument may be a container
		data = data.with(a.stored)
	}
	if len(args) == 0 && !b.IsStandard() {
		data.origins |= Outside // it may hand out what it holds
	}
	if callbacks == len(args) && callbacks > 0 {
		// Such builtins catch errors and make continuations, and guard calls what its clauses give.
		data = data.with(a.exposed)
		for _, p := range slices.Clone(callees.procs) {
			callees = callees.with(flow{procs: p.result.procs})
		}
	}
	if callbacks > 0 {
		data = a.callBack(b, callees, data)
	}
	if mutates {
		a.grow(&a.stored, data)
	}
	data.origins |= made
	return data
}

func (a *analyzer) mutate(name string, target flow) {
	a.Mutated |= target.origins & (Args | Outside)
	if target.origins&Outside != 0 {
		a.note(lisp.Shared, name+" on shared data")
	}
}

// callBack accounts for a builtin that calls callees on data and on their own
// results, with any number of arguments. It returns data with those results.
func (a *analyzer) callBack(b *lisp.Builtin, callees, data flow) flow {
	mark := supplied
	if b.Effects&lisp.ReadsTables != 0 {
		// A scan knows the one kind of made procedure that it gets, by-key.
		mark, callees.origins = updater, callees.origins&^made
	}
	a.callUnread(callees.origins, data)
	for _, p := range callees.procs {
		data = data.with(p.result)
	}
	arg := data.with(flow{origins: mark})
	for _, p := range callees.procs {
		switch {
		case p.builtin == nil:
			a.enter(p, func(int) flow { return arg })
		case !p.called: // here it guards against (apply apply …)
			p.called = true
			a.grow(&p.result, a.callBuiltin(p.builtin, slices.Repeat([]flow{arg}, 3)))
			p.called = false
		}
	}
	return data
}

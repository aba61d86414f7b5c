package lisp

import "slices"

// formals returns the identifiers of a parameter list, the rest parameter last.
func (u *use) formals(v Value) (ids []Value, hasRest bool) {
	n, _ := v.ListLength()
	ids = make([]Value, 0, n)
	for range n {
		ids, v = append(ids, u.identifier(v.Car())), v.Cdr()
	}
	if v.IsEmpty() {
		return ids, false
	}
	return append(ids, u.identifier(v)), true
}

// declare binds new variables in s, where they must not repeat.
func (u *use) declare(ids []Value, s *scope) []*Var {
	vars, room := make([]*Var, len(ids)), make([]Var, len(ids))
	s.names = slices.Grow(s.names, min(len(ids), maxUnindexed))
	for i, id := range ids {
		if _, repeated := s.find(id); repeated {
			u.fail("a variable is bound twice:", id)
		}
		vars[i], room[i].Name = &room[i], id.SymbolName()
		s.bind(id, binding{local: vars[i]})
	}
	return vars
}

// bindings takes ((name init) …) apart.
func (u *use) bindings(list Value) (ids []Value, inits []Form) {
	inits = u.list(list, 0, variadic)
	ids = make([]Value, len(inits))
	for i, f := range inits {
		pair := u.list(f.Datum, 2, 2)
		ids[i], inits[i] = u.identifier(pair[0].Datum), pair[1]
	}
	return ids, inits
}

func (u *use) namedExprs(ids []Value, forms []Form, s *scope) []Node {
	nodes := u.exprs(forms, s)
	for i, n := range nodes {
		named(n, ids[i])
	}
	return nodes
}

func (u *use) lambda() Node { return u.procedure(u.args[0].Datum, u.args[1:]) }

func (u *use) procedure(formals Value, body []Form) *Lambda {
	ids, hasRest := u.formals(formals)
	s := u.scope.child()
	n := &Lambda{At: u.at, Params: u.declare(ids, s)}
	if last := len(ids) - 1; hasRest {
		n.Params, n.Rest = n.Params[:last], n.Params[last]
	}
	u.lambdas++
	n.Body = u.body(body, s)
	u.lambdas--
	return n
}

// caseLambda takes its arguments as a list, and picks a clause by the length.
func (u *use) caseLambda() Node {
	args := &Var{Name: "args"}
	body := u.withTemp(u.call("length", u.ref(args)), func(count *Var) Node {
		return u.caseLambdaClauses(u.args, args, count)
	})
	return &Lambda{At: u.at, Rest: args, Body: body}
}

func (u *use) caseLambdaClauses(clauses []Form, args, count *Var) Node {
	if len(clauses) == 0 {
		return u.helper("case-lambda", u.ref(count))
	}
	defer u.leave(u.enter(Pos{}))
	parts := u.list(clauses[0].Datum, 2, variadic)
	clause := u.procedure(parts[0].Datum, parts[1:])
	let, compare := &Let{At: u.at, Vars: clause.Params, Body: clause.Body}, "="
	for i := range clause.Params {
		let.Inits = append(let.Inits, u.call("list-ref", u.ref(args), u.constant(Int(int64(i)))))
	}
	fixed := Int(int64(len(clause.Params)))
	if clause.Rest != nil {
		let.Vars, compare = append(let.Vars, clause.Rest), ">="
		let.Inits = append(let.Inits, u.call("list-tail", u.ref(args), u.constant(fixed)))
	}
	return u.branch(u.call(compare, u.ref(count), u.constant(fixed)), let, u.caseLambdaClauses(clauses[1:], args, count))
}

func (u *use) set() Node {
	id := u.identifier(u.args[0].Datum)
	switch ref := u.variable(id, u.scope).(type) {
	case *LocalRef:
		ref.Var.Assigned = true
		return &SetLocal{u.at, ref.Var, u.expr(u.args[1], u.scope)}
	default:
		return &SetGlobal{At: u.at, Global: ref.(*GlobalRef).Global, Value: u.expr(u.args[1], u.scope)}
	}
}

func (u *use) let() Node {
	if u.args[0].Datum.IsSymbol() {
		return u.namedLet()
	}
	ids, inits := u.bindings(u.args[0].Datum)
	s := u.scope.child()
	return &Let{u.at, u.declare(ids, s), u.namedExprs(ids, inits, u.scope), u.body(u.args[1:], s)}
}

func (u *use) namedLet() Node {
	if len(u.args) < 3 {
		u.badSyntax()
	}
	ids, inits := u.bindings(u.args[1].Datum)
	args := u.exprs(inits, u.scope)
	outer := u.scope.child()
	name, inner := u.declare([]Value{u.args[0].Datum}, outer)[0], outer.child()
	return u.loop(name, u.declare(ids, inner), args, u.body(u.args[2:], inner))
}

func (u *use) loop(name *Var, params []*Var, args []Node, body Node) Node {
	lambda := &Lambda{At: u.at, Name: name.Name, Params: params, Body: body}
	return u.letrec([]*Var{name}, []Node{lambda}, &Call{u.at, u.ref(name), args})
}

func (u *use) do() Node {
	var ids []Value
	var inits, steps []Form
	for _, f := range u.list(u.args[0].Datum, 0, variadic) {
		parts := u.list(f.Datum, 2, 3)
		ids, inits = append(ids, u.identifier(parts[0].Datum)), append(inits, parts[1])
		steps = append(steps, append(parts, parts[0])[2])
	}
	exit := u.list(u.args[1].Datum, 1, variadic)
	args, s, name := u.exprs(inits, u.scope), u.scope.child(), &Var{Name: "do"}
	params := u.declare(ids, s)
	test, result := u.expr(exit[0], s), u.sequence(exit[1:], s)
	var again Node = &Call{u.at, u.ref(name), u.exprs(steps, s)}
	if len(u.args) > 2 {
		again = u.seq([]Node{u.body(u.args[2:], s), again})
	}
	return u.loop(name, params, args, u.branch(test, result, again))
}

func (u *use) letStar() Node {
	ids, inits := u.bindings(u.args[0].Datum)
	var nest func(i int, s *scope) Node
	nest = func(i int, s *scope) Node {
		if i == len(ids) {
			return u.body(u.args[1:], s)
		}
		defer u.leave(u.enter(Pos{}))
		inner := s.child()
		return &Let{u.at, u.declare(ids[i:i+1], inner), u.namedExprs(ids[i:], inits[i:i+1], s), nest(i+1, inner)}
	}
	return nest(0, u.scope)
}

func (u *use) letrecForm() Node {
	ids, inits := u.bindings(u.args[0].Datum)
	s := u.scope.child()
	return u.letrec(u.declare(ids, s), u.namedExprs(ids, inits, s), u.body(u.args[1:], s))
}

func (u *use) letValues() Node {
	return u.bindValues(u.list(u.args[0].Datum, 0, variadic), u.args[1:], u.scope)
}

func (u *use) receive() Node {
	clause := Form{List(u.args[0].Datum, u.args[1].Datum), u.pos}
	return u.bindValues([]Form{clause}, u.args[2:], u.scope)
}

func (u *use) bindValues(clauses, body []Form, s *scope) Node {
	if len(clauses) == 0 {
		return u.body(body, s)
	}
	defer u.leave(u.enter(clauses[0].Pos))
	parts, from := u.list(clauses[0].Datum, 2, 2), u.scope
	if u.keyword.name == "let*-values" {
		from = s
	}
	ids, hasRest := u.formals(parts[0].Datum)
	return u.withTemp(u.expectValues(u.expr(parts[1], from), ids, hasRest), func(all *Var) Node {
		inner := s.child()
		let := &Let{At: u.at, Vars: u.declare(ids, inner)}
		for i := range ids {
			let.Inits = append(let.Inits, u.pickValue(u.ref(all), i, hasRest && i == len(ids)-1))
		}
		let.Body = u.bindValues(clauses[1:], body, inner)
		return let
	})
}

func (u *use) parameterize() Node {
	args := []Node{nil}
	for _, f := range u.list(u.args[0].Datum, 0, variadic) {
		args = append(args, u.exprs(u.list(f.Datum, 2, 2), u.scope)...)
	}
	args[0] = u.thunk(u.body(u.args[1:], u.scope))
	return u.helper("parameterize", args...)
}

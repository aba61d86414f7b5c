package lisp

func (u *use) ifForm() Node {
	return u.branch(u.expr(u.args[0], u.scope), u.expr(u.args[1], u.scope), u.sequence(u.args[2:], u.scope))
}

func (u *use) when() Node {
	return u.branch(u.expr(u.args[0], u.scope), u.sequence(u.args[1:], u.scope), u.constant(Unspecified))
}

func (u *use) unless() Node {
	return u.branch(u.expr(u.args[0], u.scope), u.constant(Unspecified), u.sequence(u.args[1:], u.scope))
}

func (u *use) and() Node {
	return u.chain(u.args, True, func(first, rest Node) Node { return &And{u.at, first, rest} })
}

func (u *use) or() Node {
	return u.chain(u.args, False, func(first, rest Node) Node { return &Or{u.at, first, rest} })
}

func (u *use) chain(forms []Form, none Value, join func(first, rest Node) Node) Node {
	switch len(forms) {
	case 0:
		return u.constant(none)
	case 1:
		return u.expr(forms[0], u.scope)
	}
	defer u.leave(u.enter(Pos{}))
	return join(u.expr(forms[0], u.scope), u.chain(forms[1:], none, join))
}

func (u *use) cond() Node { return u.clauses(u.args, u.scope, nil, false) }

func (u *use) caseForm() Node {
	return u.withTemp(u.expr(u.args[0], u.scope), func(key *Var) Node { return u.clauses(u.args[1:], u.scope, key, false) })
}

// guard passes its clauses as a procedure that returns the chosen one as a thunk.
func (u *use) guard() Node {
	parts, s := u.list(u.args[0].Datum, 1, variadic), u.scope.child()
	choose := &Lambda{At: u.at, Params: u.declare([]Value{u.identifier(parts[0].Datum)}, s)}
	choose.Body = u.clauses(parts[1:], s, nil, true)
	return u.helper("guard", u.thunk(u.body(u.args[1:], u.scope)), choose)
}

// clauses expands those of cond, or of case if there is a key. With asThunks the
// result is a thunk for the chosen clause, or #f.
func (u *use) clauses(clauses []Form, s *scope, key *Var, asThunks bool) Node {
	if len(clauses) == 0 {
		if asThunks {
			return u.constant(False)
		}
		return u.constant(Unspecified)
	}
	defer u.leave(u.enter(clauses[0].Pos))
	parts := u.list(clauses[0].Datum, 1, variadic)
	head, body := parts[0], parts[1:]
	hasArrow := len(body) == 2 && u.t.isKeyword(body[0].Datum, s, "=>")
	result := func(tested *Var) (n Node) {
		switch {
		case hasArrow && tested != nil:
			n = &Call{At{u.pos}, u.expr(body[1], s), []Node{u.ref(tested)}}
		case len(body) == 0 && tested != nil && key == nil:
			n = u.ref(tested)
		default:
			n = u.sequence(body, s)
		}
		if asThunks {
			return u.thunk(n)
		}
		return n
	}
	rest := func() Node { return u.clauses(clauses[1:], s, key, asThunks) }
	switch {
	case u.t.isKeyword(head.Datum, s, "else"):
		if len(clauses) > 1 {
			u.fail("else must be the last clause")
		}
		return result(key)
	case key != nil:
		return u.branch(u.isAmong(key, head.Datum), result(key), rest())
	case len(body) == 0 && !asThunks:
		return &Or{At{u.pos}, u.expr(head, s), rest()}
	case len(body) == 0 || hasArrow:
		return u.withTemp(u.expr(head, s), func(tested *Var) Node { return u.branch(u.ref(tested), result(tested), rest()) })
	}
	return u.branch(u.expr(head, s), result(nil), rest())
}

// maxCaseTests is the longest list of a case that is tested without a loop.
const maxCaseTests = 8

func (u *use) isAmong(key *Var, data Value) Node {
	items := u.list(data, 0, variadic)
	if len(items) == 0 || len(items) > maxCaseTests {
		return u.call("memv", u.ref(key), u.constant(u.literal(data)))
	}
	test := func(f Form) Node { return u.call("eqv?", u.ref(key), u.constant(u.literal(f.Datum))) }
	n := test(items[len(items)-1])
	for i := len(items) - 2; i >= 0; i-- {
		n = &Or{At{u.pos}, test(items[i]), n}
	}
	return n
}

// withThunk expands a form whose helper has its name and takes a thunk.
func (u *use) withThunk() Node { return u.helper(u.keyword.name, u.thunk(u.body(u.args, u.scope))) }

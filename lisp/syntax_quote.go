package lisp

import "slices"

func (u *use) quote() Node { return u.constant(u.literal(u.args[0].Datum)) }

// literal returns v as a constant, without aliases. What the reader made is
// that already, and is the only thing that may be circular.
func (x *expander) literal(v Value) Value {
	switch {
	case v.IsConstant():
		return v
	case v.IsSymbol():
		return v.bare()
	case v.IsBytevector():
		x.t.Alloc(v.length())
		return Bytevector(slices.Clone(v.Bytevector())).constant()
	case v.IsPair(), v.IsVector():
		return x.rebuild(v, x.literal, flagConstant)
	case x.shared && !isShareable(v):
		x.needsInterp()
	}
	return v
}

// isShareable reports whether v, which a macro may have put in a form, is safe
// for several interpreters to hold.
func isShareable(v Value) bool {
	switch v.Kind() {
	case KindClosure:
		return v.length() == 1 && v.header().proto().owner == nil
	case KindBuiltin:
		return v.Builtin().standard
	case KindHashTable, KindPort, KindRecord, KindValues, KindObject:
		return false
	}
	return true
}

// rebuild copies a pair or vector with f applied to its parts, and marks the
// copy with flags.
func (x *expander) rebuild(v Value, f func(Value) Value, flags uint64) Value {
	defer x.leave(x.enter(Pos{}))
	var items []Value
	rest := v
	if v.IsVector() {
		items = slices.Clone(v.Vector())
	}
	for ; rest.IsPair() && !rest.IsConstant(); rest = rest.Cdr() {
		x.spend(1)
		items = append(items, rest.Car())
	}
	x.spend(len(items) / 2)
	x.t.Alloc(len(items) * PairSize)
	for i, item := range items {
		items[i] = f(item)
	}
	if v.IsVector() {
		v = Vector(items)
		v.bits |= flags
		return v
	}
	v = f(rest)
	for _, item := range slices.Backward(items) {
		v = Cons(item, v)
		v.bits |= flags
	}
	return v
}

func (u *use) quasiquote() Node {
	if n := u.template(u.args[0].Datum, 1); n != nil {
		return n
	}
	return u.quote()
}

// isQuoting reports whether v is (keyword datum).
func (u *use) isQuoting(v Value, keyword string) bool {
	return v.IsPair() && v.Cdr().IsPair() && v.Cdr().Cdr().IsEmpty() && u.t.isKeyword(v.Car(), u.scope, keyword)
}

func operand(v Value) Form { return Form{v.Cdr().Car(), v.Cdr().CarPos()} }

// template returns code that builds v, which is inside level quasiquotes, or
// nil if v is constant.
func (u *use) template(v Value, level int) Node {
	if !v.IsPair() && !v.IsVector() {
		return nil
	}
	defer u.leave(u.enter(v.Pos()))
	switch unquotes := u.isQuoting(v, "unquote"); {
	case v.IsVector():
		if n := u.listTemplate(List(v.Vector()...), level); n != nil {
			return u.call("list->vector", n)
		}
		return nil
	case unquotes && level == 1:
		return u.expr(operand(v), u.scope)
	case unquotes || u.isQuoting(v, "unquote-splicing"):
		if level--; level == 0 {
			u.fail(",@ is allowed only inside a list or vector")
		}
	case u.isQuoting(v, "quasiquote"):
		level++
	}
	return u.listTemplate(v, level)
}

// listTemplate builds (append (list a b) spliced (list c) tail).
func (u *use) listTemplate(v Value, level int) Node {
	var parts, run []Node
	varies := false
	element := func(item Value) Node {
		if n := u.template(item, level); n != nil {
			varies = true
			return n
		}
		return u.constant(u.literal(item))
	}
	endRun := func() {
		if len(run) > 0 {
			parts, run = append(parts, u.call("list", run...)), nil
		}
	}
	for first := true; v.IsPair(); v, first = v.Cdr(), false {
		if u.spend(1); !first && (u.isQuoting(v, "unquote") || u.isQuoting(v, "quasiquote")) {
			break // (a . ,b)
		}
		if level == 1 && u.isQuoting(v.Car(), "unquote-splicing") {
			endRun()
			parts, varies = append(parts, u.expr(operand(v.Car()), u.scope)), true
		} else {
			run = append(run, element(v.Car()))
		}
	}
	if endRun(); !v.IsEmpty() {
		parts = append(parts, element(v))
	}
	switch {
	case !varies:
		return nil
	case len(parts) == 1:
		return parts[0]
	}
	return u.call("append", parts...)
}

// misplaced expands the keywords that mean something only inside another form.
func (u *use) misplaced() Node {
	panic(&Error{Pos: u.pos, Proc: u.keyword.name, Message: "is not allowed here:", Irritants: []Value{u.form}})
}

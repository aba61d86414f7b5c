package lisp

// An expander turns the forms of one top-level form into trees.
type expander struct {
	t         *Thread
	emit      func(statement)
	pos       Pos // of the nearest form that has one
	work      int // what macros have built
	following int // how many top-level forms, or bodies of libraries, are yet to end after this one
	lambdas   int // how many are around the form
	ahead     *lookahead
	reifying  *reification     // the %reify around the form, if any
	shared    bool             // the trees are for many interpreters
	assumes   map[Value]*macro // see expandedForm; nil except in Compile
	// unrepeatable is set once the result may depend on more than the form and on
	// what names are bound to, or expanding has had an effect.
	unrepeatable bool
	scratch      *scratch // may be nil
}

const (
	// maxSyntaxDepth bounds how deep a tree is, and so the Go stack of
	// everything that walks one.
	maxSyntaxDepth = 10_000
	// maxExpansion bounds the pairs that macros build for one top-level form,
	// and each use of a macro counts as expansionWork of them.
	maxExpansion  = 1 << 23
	expansionWork = 16
)

// A macro is any keyword. Exactly one of its functions is set.
type macro struct {
	name, params, doc string
	addition          bool // a special form that R7RS lacks
	min, max          int  // how many operands a special form takes

	expression func(*use) Node
	define     func(*use) []definition
	splice     func(*use) []Form // stands for the forms that it returns
	declare    func(*use)        // only at the top level
	transform  func(*use) Value

	definition Value  // what a script's macro holds on to
	scope      *scope // where it was defined
}

// A use is one form that starts with a keyword.
type use struct {
	*expander
	keyword *macro
	form    Value
	args    []Form // the operands, unless the keyword is a transformer
	scope   *scope
	at      At
}

func (x *expander) newUse(m *macro, form Value, s *scope) *use {
	u := x.scratch.use()
	*u = use{expander: x, keyword: m, form: form, scope: s, at: At{x.pos}}
	if m.transform == nil {
		u.args = u.list(form.Cdr(), m.min, m.max)
	}
	return u
}

// enter goes down into a form, at pos if that is known. Its result is for leave.
func (x *expander) enter(pos Pos) (outer Pos) {
	outer = x.pos
	if pos.IsValid() {
		x.pos = pos
	}
	if x.t.syntaxDepth++; x.t.syntaxDepth > maxSyntaxDepth {
		x.failAs("", "the program is nested too deeply, or a macro expands without end")
	}
	x.t.Step(1)
	x.t.Alloc(nodeSize)
	x.spend(1)
	return outer
}

func (x *expander) leave(outer Pos) {
	x.t.syntaxDepth--
	x.pos = outer
}

// spend counts work that only a runaway macro has too much of.
func (x *expander) spend(work int) {
	x.t.Step(work / expansionWork)
	if x.work += work; x.work > maxExpansion {
		x.failAs("", "a macro expands without end, or to a form that is too large")
	}
	if limit := x.t.in.memoryLimit(); x.work*PairSize > max(limit, 1<<20) {
		panic(&Error{Pos: x.pos, Cause: ErrMemoryLimit, anonymous: true,
			Message: ErrMemoryLimit.Error() + ": a macro expands without end, or to a form that is too large"})
	}
}

func (x *expander) failAs(keyword, message string, irritants ...Value) {
	panic(&Error{Pos: x.pos, Proc: keyword, Message: message, Irritants: irritants, anonymous: true})
}

func (u *use) fail(message string, irritants ...Value) {
	u.failAs(u.keyword.name, message, irritants...)
}

func (u *use) badSyntax() {
	u.fail("expected ("+u.keyword.name+" "+u.keyword.params+"), got", u.form)
}

// list returns the elements of a part of the form, checking how many there are.
func (u *use) list(v Value, least, most int) []Form {
	forms, ok := u.forms(v)
	if !ok || len(forms) < least || len(forms) > most {
		u.badSyntax()
	}
	return forms
}

func (x *expander) forms(v Value) ([]Form, bool) {
	n, ok := v.ListLength()
	if !ok {
		return nil, false
	}
	x.spend(n / 4)
	forms := x.scratch.forms(n)
	for i := range forms {
		forms[i], v = x.first(v), v.Cdr()
	}
	return forms, true
}

// first returns the first element of a list, with the nearest position that is known.
func (x *expander) first(list Value) Form {
	switch datum := list.Car(); {
	case datum.source() != nil:
		return Form{datum, datum.Pos()}
	case list.source() != nil:
		return Form{datum, list.CarPos()}
	default:
		return Form{datum, x.pos}
	}
}

func (u *use) identifier(v Value) Value {
	if v.IsNil() || v.IsBool() {
		u.fail("true, false and nil are values and cannot be names: expected a name, got", v)
	}
	if !v.IsSymbol() {
		u.fail("expected a name, got", v)
	}
	return v
}

// macro returns the keyword that id is in s, or nil.
func (x *expander) macro(id Value, s *scope) *macro { return x.macroMeant(x.t.lookup(id, s)) }

func (x *expander) macroMeant(meaning meaning) *macro {
	m := x.t.macroOf(meaning)
	if meaning.ns != &x.t.in.top {
		return m
	}
	if x.assumes != nil {
		if _, ok := x.assumes[meaning.id]; !ok {
			x.assumes[meaning.id] = m
		}
	}
	if x.mayBeRedefined(m) && x.ahead != nil && x.ahead.definesLater(meaning.id) {
		return nil
	}
	return m
}

// mayBeRedefined reports whether m is a standard macro that R7RS lacks, met in a
// procedure. By the time that runs, the program may have a variable of the name.
func (x *expander) mayBeRedefined(m *macro) bool {
	return m != nil && x.lambdas > 0 && (m.addition || m.scope != nil && m.scope.outermost().isStandard())
}

// expandHead rewrites form until it does not start with a transformer, and
// returns the special form that it then starts with, if any.
func (x *expander) expandHead(form Value, s *scope) (Value, *macro) {
	for form.IsPair() && form.Car().IsSymbol() {
		if pos := form.Pos(); pos.IsValid() {
			x.pos = pos
		}
		m := x.macro(form.Car(), s)
		if m == nil || m.transform == nil {
			return form, m
		}
		x.spend(expansionWork)
		form = m.transform(x.newUse(m, form, s))
	}
	return form, nil
}

func (x *expander) expr(f Form, s *scope) Node {
	outer, mark := x.enter(f.Pos), x.scratch.mark()
	form, m := x.expandHead(f.Datum, s)
	n := x.expanded(form, m, s)
	x.scratch.release(mark)
	x.leave(outer)
	return n
}

func (x *expander) exprs(forms []Form, s *scope) []Node {
	nodes := make([]Node, len(forms))
	for i, f := range forms {
		nodes[i] = x.expr(f, s)
	}
	return nodes
}

// expanded is expr for the results of expandHead.
func (x *expander) expanded(form Value, m *macro, s *scope) Node {
	switch {
	case m != nil && m.expression != nil:
		return m.expression(x.newUse(m, form, s))
	case m != nil && m.splice != nil:
		return x.sequence(m.splice(x.newUse(m, form, s)), s)
	case m != nil && m.declare != nil:
		x.failAs(m.name, "is allowed only at the top level")
	case m != nil:
		x.failAs(m.name, "is allowed only at the top level or in a body, not as an expression")
	case form.IsSymbol():
		return x.variable(form, s)
	case form.IsPair():
		return x.application(form, s)
	case form.IsEmpty():
		x.failAs("", "() is not an expression; the empty list is '()")
	}
	return x.constant(x.literal(form))
}

func (x *expander) variable(id Value, s *scope) Node {
	meaning := x.t.lookup(id, s)
	if meaning.local != nil {
		return x.ref(meaning.local)
	}
	if x.reifying == nil {
		if m := x.macroMeant(meaning); m != nil && !x.mayBeRedefined(m) {
			x.failAs(id.SymbolName(), "is syntax, and cannot be used as a value")
		}
	}
	both := &struct { // one allocation
		ref    GlobalRef
		global Global
	}{global: Global{id.SymbolName(), id, s.outermost()}}
	both.ref = GlobalRef{At{x.pos}, &both.global}
	return &both.ref
}

func (x *expander) application(form Value, s *scope) Node {
	n, ok := form.ListLength()
	if !ok {
		x.failAs("", "a call must be a proper list:", form)
	}
	for _, r := range x.t.in.env.rewrites {
		if startsWith(form, r.Name) {
			form = r.Fn(form)
			n = form.AsListLength()
		}
	}
	x.spend(n / 4)
	nodes := make([]Node, n)
	for i := 0; i < n && form.IsPair(); i++ {
		nodes[i], form = x.expr(x.first(form), s), form.Cdr()
	}
	if nodes[n-1] == nil {
		x.failAs("", "a macro has changed the call that it stands in")
	}
	if l, ok := nodes[0].(*Lambda); ok && l.Rest == nil && len(l.Params) == len(nodes)-1 {
		return &Let{At{x.pos}, l.Params, nodes[1:], l.Body}
	}
	return &Call{At{x.pos}, nodes[0], nodes[1:]}
}

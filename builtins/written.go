package builtins

import "github.com/memlisp/memlisp/lisp"

// What the query language needs to read ops without expanding them.
var writtenBuiltins = []lisp.Builtin{
	{
		Name: "%at-top-level?", Effects: lisp.Shared,
		Doc: "Inside define-macro, tells whether the macro is used where only top-level variables can be seen.",
		Fn:  func(t *lisp.Thread, _ []lisp.Value) lisp.Value { return lisp.Bool(t.ExpandsTopLevel()) },
	},
	{
		Name: "%plain-variables", Params: "forms", Effects: lisp.Unknown,
		Doc: "Returns (name constant) for each top-level variable that the forms name, or #f if they use syntax other than and, or, if and quote.",
		Fn1: func(t *lisp.Thread, forms lisp.Value) lisp.Value {
			if p := (plainForms{t: t, variables: lisp.Empty}); p.list(forms, 0) {
				return p.variables
			}
			return lisp.False
		},
	},
}

// plainForms goes through forms, and its methods report whether they are plain.
type plainForms struct {
	t         *lisp.Thread
	size      int
	variables lisp.Value
}

func (p *plainForms) form(x lisp.Value, depth int) bool {
	checkSize(&p.size, depth)
	switch {
	case x.IsSymbol():
		return p.name(x, false)
	case isQuotation(x):
		_, defined, isMacro := p.t.TopLevel(x.Car())
		return !defined && !isMacro && x.Cdr().Cdr().IsEmpty() && isLiteral(x.Cdr().Car())
	case x.IsPair() && x.Car().IsSymbol():
		return p.name(x.Car(), true) && p.list(x.Cdr(), depth)
	case x.IsPair():
		return p.list(x, depth)
	}
	return isLiteral(x)
}

func (p *plainForms) list(x lisp.Value, depth int) bool {
	for ; x.IsPair(); x = x.Cdr() {
		if !p.form(x.Car(), depth+1) {
			return false
		}
	}
	return x.IsEmpty()
}

func (p *plainForms) name(name lisp.Value, first bool) bool {
	v, defined, isMacro := p.t.TopLevel(name)
	switch text := name.SymbolName(); {
	case name.IsAlias():
		return false
	case defined:
		p.variables = p.t.Cons(p.t.List(name, lisp.Quoted(p.t, v)), p.variables)
	case first:
		return !isMacro && (text == "and" || text == "or" || text == "if" || !p.t.IsStandardSyntax(text))
	}
	return true
}

// isLiteral reports whether the expander would take x as it is, and not a copy.
func isLiteral(x lisp.Value) bool {
	return x.IsConstant() || !x.IsPair() && !x.IsVector() && !x.IsBytevector() && !x.IsAlias()
}

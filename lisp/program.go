package lisp

import (
	"context"
	"errors"
)

// A Program is source text that has been read and expanded. It is immutable,
// and any number of interpreters may run it at once.
//
// What a form means can depend on the interpreter: on a library, on a
// define-macro, or on a macro that was defined before the run. Such a form is
// expanded again when it is reached.
type Program struct {
	source     []Form
	forms      []expandedForm
	statements int
}

type expandedForm struct {
	statements []statement
	first      int  // the number of statements in earlier forms
	deferred   bool // only a running interpreter can expand it
	// assumes holds what each top-level name meant when the form began: a macro,
	// or nil for a variable.
	assumes   map[Value]*macro
	ownSyntax bool // the program had changed the syntax by then
}

var errNeedsInterp = errors.New("only a running interpreter can expand this form")

// needsInterp gives up a form that Compile cannot expand, and that is never kept.
func (x *expander) needsInterp() {
	if x.unrepeatable = true; x.assumes != nil {
		Check(errNeedsInterp)
	}
}

// Compile checks and prepares src. It runs none of its code.
func (env *Environment) Compile(file, src string) (*Program, error) {
	source, err := ReadSource(file, src)
	if err != nil {
		return nil, err
	}
	p := &Program{source: source, forms: make([]expandedForm, len(source))}
	in, ahead, unsure := env.NewInterp(Config{}), lookahead{forms: source}, false
	for i, form := range source {
		f := &p.forms[i]
		f.first, f.assumes, f.ownSyntax, ahead.current = p.statements, map[Value]*macro{}, in.top.hasSyntax, i
		err := in.Do(context.Background(), func(t *Thread) {
			x := expander{t: t, ahead: &ahead, shared: true, assumes: f.assumes}
			x.emit = func(s statement) { f.add(t, s) }
			x.topLevel(form, &programScope)
		})
		// Once a form may have defined unknown syntax, errors may be none.
		if unsure = unsure || errors.Is(err, errNeedsInterp); err != nil && !unsure {
			return nil, err
		}
		_, loads := f.assumes[Symbol("load")]
		_, evals := f.assumes[Symbol("eval")]
		unsure, f.deferred = unsure || loads || evals, err != nil
		p.statements += len(f.statements)
	}
	return p, nil
}

// add records s, and makes the change of syntax that running it would.
func (f *expandedForm) add(t *Thread, s statement) {
	f.statements = append(f.statements, s)
	if s.macro != nil {
		t.execute(&s, nil)
	} else if set := s.definition(); set != nil {
		t.rebind(&t.in.top, set.Global.id, binding{cell: &cell{value: unassigned(), owner: &t.in.top}})
	}
}

// holds reports whether f would expand in t's interpreter as it did at first.
func (f *expandedForm) holds(t *Thread) bool {
	if f.deferred || !f.ownSyntax && !t.in.top.hasSyntax {
		return !f.deferred
	}
	for id, m := range f.assumes {
		if t.macroOf(t.lookup(id, &programScope)) != m {
			return false
		}
	}
	return true
}

// Run runs a compiled program and returns its last value.
func (t *Thread) Run(p *Program) Value {
	in := t.in
	code, ok := in.programs[p]
	if !ok {
		code = make([]Value, p.statements)
		remember(&in.programs, p, code, maxCached)
	}
	return t.evalForms(p.source, &programScope, func(i int, ahead *lookahead) Value {
		f, v := &p.forms[i], Unspecified
		if !f.holds(t) {
			return t.eval(p.source[i], &programScope, ahead)
		}
		for j := range f.statements {
			v = t.execute(&f.statements[j], &code[f.first+j])
		}
		return v
	})
}

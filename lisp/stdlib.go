package lisp

import (
	"context"
	"slices"
	"sync/atomic"
)

// A stdLibrary is a standard library written in Scheme. It is expanded once a
// process. The procedures and literals that it defines and never assigns are
// constants, which all interpreters share along with their code. Its other
// definitions run in each interpreter, when that first uses one of them.
type stdLibrary struct {
	file, source string
	index        int
	outline      func() map[string]outlined

	loading   bool // guarded by env.loadMu
	loaded    atomic.Bool
	failure   error
	ns        namespace
	exports   map[Value]binding
	variables int
	start     []Value // procedures that give the variables their values
}

// exported returns the binding of name in the library that exports it, if any.
func (t *Thread) exported(name string) binding {
	l := t.in.env.exports()[name]
	if l == nil {
		return binding{}
	}
	t.ensureLoaded(l)
	b, _ := l.ns.names.Get(Symbol(name))
	return b
}

// ensureLoaded loads l, unless t is in the middle of that.
func (t *Thread) ensureLoaded(l *stdLibrary) {
	env := t.in.env
	if !l.loaded.Load() {
		if !t.in.loadsLibrary {
			env.loadMu.Lock()
			defer env.loadMu.Unlock()
		}
		if !l.loading {
			l.load(env)
		}
	}
	Check(l.failure)
}

// load expands l in an interpreter of its own, so that no script's limits or
// definitions can affect it.
func (l *stdLibrary) load(env *Environment) {
	l.loading, l.ns.library = true, l
	in := env.NewInterp(Config{})
	in.loadsLibrary = true
	l.failure = in.Do(context.Background(), func(t *Thread) {
		forms, err := ReadSource(l.file, l.source)
		Check(err)
		var statements []statement
		x := expander{t: t, shared: true, emit: func(s statement) {
			l.declare(t, s)
			statements = append(statements, s)
		}}
		for _, form := range forms {
			x.pos = form.Pos
			l.exports = x.newUse(t.standardMacro("define-library"), form.Datum, &programScope).libraryBody(&l.ns)
		}
		for _, s := range statements {
			if set := s.definition(); s.macro == nil && (set == nil || !t.claim(set).constant) {
				l.start = append(l.start, newProto(s.lambda, nil).newClosure(0))
			}
		}
	})
	l.loaded.Store(true)
}

// declare sorts the cells that s assigns into constants and variables. A
// constant gets its value at once, since a later macro may need it.
func (l *stdLibrary) declare(t *Thread, s statement) {
	if s.macro != nil {
		t.rebind(&l.ns, s.id, binding{macro: s.macro})
		return
	}
	for _, set := range s.assigns {
		c := t.claim(set)
		if c.library != nil {
			continue
		}
		if isImmediate(set.Value) && set == s.definition() && !c.constant {
			c.value, c.constant = immediateValue(set.Value, nil), true
			continue
		}
		c.constant, c.library, c.index = false, l, l.variables
		l.variables++
	}
}

// libraryVar returns where t's interpreter keeps the variable c.
func (t *Thread) libraryVar(c *cell) *Value {
	if i := c.library.index; i >= len(t.libraries) || t.libraries[i] == nil {
		t.startLibrary(c.library)
	}
	return &t.libraries[c.library.index][c.index]
}

func (t *Thread) startLibrary(l *stdLibrary) {
	if !l.loaded.Load() {
		Fail("a macro cannot use the variables of %s while that is being expanded", l.file)
	}
	in := t.in
	if !t.starting {
		in.librariesMu.Lock()
		t.starting = true
		defer func() {
			t.starting = false
			in.librariesMu.Unlock()
		}()
	}
	t.libraries, in.libraries = extend(t.libraries, l.index+1), extend(in.libraries, l.index+1)
	if t.libraries[l.index] = in.libraries[l.index]; t.libraries[l.index] != nil {
		return
	}
	variables := slices.Repeat([]Value{unassigned()}, l.variables)
	t.libraries[l.index] = variables
	err := t.Try(func() {
		t.params = nil
		for _, proc := range l.start {
			t.Call(proc)
		}
	})
	if err != nil { // It will be tried again.
		t.libraries[l.index] = nil
		Check(err)
	}
	in.libraries[l.index] = variables
}

func extend(libraries [][]Value, n int) [][]Value {
	return append(libraries, make([][]Value, max(0, n-len(libraries)))...)
}

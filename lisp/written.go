package lisp

// These let a library take a form as it was written, where expanding it would cost more than running it.

// ExpandsTopLevel reports whether the macro that is expanding was used at the program's
// top level, outside any procedure, binding form and %reify.
func (t *Thread) ExpandsTopLevel() bool {
	u := t.currentUse()
	return u.scope == &programScope && u.lambdas == 0 && u.reifying == nil
}

// IsAlias reports whether v is a name that a hygienic macro has inserted.
func (v Value) IsAlias() bool { return v.alias() != nil }

// TopLevel returns what the program has bound a name to: a value, if defined is true, or a macro.
func (t *Thread) TopLevel(name Value) (v Value, defined, isMacro bool) {
	t.in.namesMu.Lock()
	b, _ := t.in.top.names.Get(name)
	t.in.namesMu.Unlock()
	if b.cell == nil {
		return Nil, false, b.macro != nil
	}
	v = t.peek(b.cell)
	return v, !v.isUnassigned(), false
}

// IsStandardSyntax reports whether a name is that of a special form or a standard macro.
func (t *Thread) IsStandardSyntax(name string) bool { return t.in.env.isSyntax(name) }

package lisp

// StandardBuiltin returns the standard builtin of that name, or nil. Unlike
// Standard, it never loads a library.
func (t *Thread) StandardBuiltin(name string) Value {
	if g := t.in.env.goNames()[name]; g != nil && g.macro == nil {
		return t.valueOf(g.variable())
	}
	return Nil
}

// SyntaxHelper returns the builtin of that name that special forms expand to, or nil.
func (t *Thread) SyntaxHelper(name string) Value { return t.StandardBuiltin(helperPrefix + name) }

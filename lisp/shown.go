package lisp

import "strings"

// This file lets a copy of a procedure's code, in which variables have other names and
// globals have become locals, be reified as the original is.

// ReifiedName is the name of a lambda that is not called but reified.
const ReifiedName = "%reified"

// A Showing is how reifying shows a variable from outside the expression.
type Showing struct {
	// Kind is "%local", "%global" or one of the constants.
	Kind string
	Name string
}

// The kinds of showing that give only one of the two.
const (
	ShowName  = "name"
	ShowValue = "value"
)

// Alias returns a name, made of a unique one, for a local variable that is shown as s.
func (s Showing) Alias(unique string) Value {
	return Symbol(unique + "\x00" + s.Kind + "\x00" + s.Name)
}

func (s Showing) of(t *Thread, v Value) Value {
	switch s.Kind {
	case ShowName:
		return Symbol(s.Name)
	case ShowValue:
		return Quoted(t, v)
	}
	return t.List(Symbol(s.Kind), Symbol(s.Name), Quoted(t, v))
}

// Showing returns how x is shown.
func (x *Var) Showing() Showing {
	if _, alias, ok := strings.Cut(x.Name, "\x00"); ok {
		kind, name, _ := strings.Cut(alias, "\x00")
		return Showing{kind, name}
	}
	return Showing{"%local", x.Name}
}

// Showing returns how g is shown, and its value if that is shown too.
func (t *Thread) Showing(g *Global) (Showing, Value) {
	// Linking would load a library for a name that only a column has.
	t.in.namesMu.Lock()
	m := t.lookup(g.id, g.top)
	t.in.namesMu.Unlock()
	switch {
	case m.ns.library != nil: // A standard macro wrote it, and means no column.
		if v, ok := t.Global(g); ok {
			return Showing{Kind: ShowValue}, v
		}
	case m.cell != nil:
		if v := t.peek(m.cell); !v.isUnassigned() {
			return Showing{"%global", g.Name}, v
		}
	}
	return Showing{ShowName, g.Name}, Nil
}

package lisp

import (
	"slices"
	"unsafe"
)

// An alias is a symbol that a macro has inserted. It binds only itself, and
// where it is not bound it means what the original did beside the macro's
// definition. That is all there is to hygiene.
type alias struct {
	name     string // first, so that an alias has a name as any symbol does
	original Value
	scope    *scope
}

func newAlias(original Value, s *scope) Value {
	return reference(KindSymbol, unsafe.Pointer(&alias{original.SymbolName(), original, s}), flagAlias)
}

// alias returns the alias that v is, or nil.
func (v Value) alias() *alias {
	if v.IsSymbol() && v.bits&flagAlias != 0 {
		return (*alias)(v.ptr)
	}
	return nil
}

// bare returns the symbol behind any aliases.
func (v Value) bare() Value {
	for a := v.alias(); a != nil; a = v.alias() {
		v = a.original
	}
	return v
}

// A binding is what an identifier means. At most one field is set.
type binding struct {
	local *Var
	macro *macro
	cell  *cell
}

// A scope holds the identifiers that one form binds. The outermost stands for a
// top level.
type scope struct {
	parent *scope
	top    *scope
	ns     *namespace // of the outermost; nil for the program's, whichever interpreter runs it
	names  []scoped
	index  map[Value]binding // replaces names once they are many
}

type scoped struct {
	id Value
	binding
}

const maxUnindexed = 16

// programScope is never changed.
var programScope scope

func (s *scope) child() *scope { return &scope{parent: s, top: s.outermost()} }

func (s *scope) outermost() *scope {
	if s.parent == nil {
		return s
	}
	return s.top
}

func (s *scope) isStandard() bool { return s.ns != nil && s.ns.library != nil }

// find looks in s alone.
func (s *scope) find(id Value) (binding, bool) {
	if s.index != nil {
		b, ok := s.index[id]
		return b, ok
	}
	for _, n := range slices.Backward(s.names) {
		if n.id == id {
			return n.binding, true
		}
	}
	return binding{}, false
}

func (s *scope) bind(id Value, b binding) {
	if s.names = append(s.names, scoped{id, b}); s.index == nil && len(s.names) <= maxUnindexed {
		return
	}
	if s.index == nil {
		s.index = map[Value]binding{}
	}
	for _, n := range s.names {
		s.index[n.id] = n.binding
	}
	s.names = s.names[:0]
}

// A meaning is the result of looking an identifier up. If the binding is zero,
// the identifier is a standard name or is not defined yet.
type meaning struct {
	binding
	ns *namespace // where the search ended; nil if the binding is local
	id Value      // the identifier's name there
}

func (t *Thread) lookup(id Value, s *scope) meaning {
	for {
		for ; s.parent != nil; s = s.parent {
			if b, ok := s.find(id); ok {
				return meaning{b, nil, id}
			}
		}
		ns := t.namespace(s)
		b, ok := ns.names.Get(id)
		a := id.alias()
		if ok || a == nil {
			return meaning{b, ns, id}
		}
		id, s = a.original, a.scope
	}
}

func (t *Thread) namespace(top *scope) *namespace {
	if top.ns == nil {
		return &t.in.top
	}
	return top.ns
}

// macroOf returns the macro that m is, or nil.
func (t *Thread) macroOf(m meaning) *macro {
	if m.binding == (binding{}) {
		return t.standardMacro(m.id.SymbolName())
	}
	return m.macro
}

// sameMeaning compares identifiers as the literals of syntax-rules are compared.
func (t *Thread) sameMeaning(a Value, aScope *scope, b Value, bScope *scope) bool {
	x, y := t.lookup(a, aScope), t.lookup(b, bScope)
	if x.ns == nil || y.ns == nil {
		return x.binding == y.binding
	}
	return x.id == y.id || x.binding == y.binding && x.binding != binding{}
}

// isKeyword reports whether v is the auxiliary keyword name, such as else.
func (t *Thread) isKeyword(v Value, s *scope, name string) bool {
	return v.IsSymbol() && v.SymbolName() == name && t.lookup(v, s).ns != nil
}

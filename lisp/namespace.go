package lisp

import (
	"slices"
	"unsafe"

	"github.com/memlisp/memlisp/internal/suggest"
	"github.com/memlisp/memlisp/internal/swiss"
)

// A namespace is the top level of a program or library. The standard names show
// through wherever it has no binding of its own.
type namespace struct {
	names   swiss.Map[Value, binding]
	library *stdLibrary // if it is one, and so shared between interpreters
	// hasSyntax is set once it binds a macro or hides a standard one.
	hasSyntax bool
}

// TypeName implements Object, for eval.
func (*namespace) TypeName() string { return "environment" }

// A cell is a top-level variable.
type cell struct {
	value    Value
	name     string
	owner    *namespace
	constant bool // code may use its value in its place
	// A variable of a standard library has a value in each interpreter.
	library *stdLibrary
	index   int
}

// link returns the cell that g refers to now.
func (t *Thread) link(g *Global) *cell {
	t.in.namesMu.Lock() // Forks compile too.
	defer t.in.namesMu.Unlock()
	m := t.lookup(g.id, g.top)
	if m.cell != nil {
		return m.cell
	}
	if m.macro == nil {
		if c := t.standardCell(m.id.SymbolName()); c != nil {
			return c
		}
	}
	c := &cell{value: unassigned(), name: g.Name, owner: m.ns}
	if m.binding == (binding{}) && m.ns.library == nil && t.macroOf(m) == nil {
		m.ns.names.Put(m.id, binding{cell: c})
	}
	return c
}

// claim returns the cell that set assigns, after making sure that it belongs to
// the namespace. Redefining a standard or imported name thus leaves the
// original alone. It is called before the top-level form that holds set runs.
func (t *Thread) claim(set *SetGlobal) *cell {
	g := set.Global
	m := meaning{ns: t.namespace(g.top), id: g.id}
	if m.binding, _ = m.ns.names.Get(g.id); !set.Define {
		m = t.lookup(g.id, g.top)
	}
	if m.ns.library != nil && m.ns.library.loaded.Load() && (m.cell == nil || m.cell.library == nil) {
		Fail("cannot assign %s, which belongs to a standard library", g.Name)
	}
	if m.cell != nil && m.cell.owner == m.ns {
		return m.cell
	}
	c := &cell{value: unassigned(), name: g.Name, owner: m.ns}
	if (!set.Define || !isImmediate(set.Value)) && m.ns.library == nil {
		c.value = t.peek(t.link(g)) // The old value may be read first.
		if again, _ := m.ns.names.Get(m.id); again.cell != nil && again.cell.owner == m.ns {
			return again.cell
		}
	}
	t.rebind(m.ns, m.id, binding{cell: c})
	return c
}

// rebind changes what id means, and discards the code that may have relied on
// its old meaning.
func (t *Thread) rebind(ns *namespace, id Value, b binding) {
	t.allocated += bindingSize // A host may define outside a run, so this cannot fail.
	old, had := ns.names.Get(id)
	if had && old == b {
		return
	}
	name := id.SymbolName()
	if had || t.in.env.has(name) {
		t.renewKey()
	}
	ns.hasSyntax = ns.hasSyntax || b.macro != nil || t.in.env.isSyntax(name)
	ns.names.Put(id, b)
	t.in.rebindings++
}

func (t *Thread) renewKey() { t.key = t.in.env.keys.Add(1) << keyShift }

// peek returns the value of c, which may be unassigned.
func (t *Thread) peek(c *cell) Value {
	if c.library != nil {
		return *t.libraryVar(c)
	}
	return c.value
}

func (t *Thread) valueOf(c *cell) Value {
	v := t.peek(c)
	if v.isUnassigned() {
		t.failUnbound(c)
	}
	return v
}

func (t *Thread) failUnbound(c *cell) {
	e := &Error{anonymous: true}
	if t.macroOf(t.lookup(Symbol(c.name), &scope{ns: c.owner})) != nil {
		e.Message = c.name + " is syntax, which must be defined before it is used, and cannot be a value"
		panic(e)
	}
	names := slices.AppendSeq(t.in.definedNames(c.owner), t.in.env.names)
	e.Message = "undefined variable " + c.name + suggest.Hint(c.name, names)
	panic(e)
}

// definedNames returns the sorted names that have a value or a macro in ns.
func (in *Interp) definedNames(ns *namespace) []string {
	in.namesMu.Lock()
	defer in.namesMu.Unlock()
	var names []string
	for id, b := range ns.names.All {
		if id == Symbol(id.SymbolName()) && (b.cell == nil || b.cell.library != nil || !b.cell.value.isUnassigned()) {
			names = append(names, id.SymbolName())
		}
	}
	slices.Sort(names)
	return names
}

// A lateGlobal is a reference that follows redefinitions by itself.
type lateGlobal struct {
	*Global
	cell *cell
	key  uint64 // under which cell was linked
}

func (g *lateGlobal) value(t *Thread) Value {
	if g.key == t.key {
		return t.valueOf(g.cell)
	}
	c := t.link(g.Global)
	if !t.IsFork() {
		g.cell, g.key = c, t.key
	}
	return t.valueOf(c)
}

// Lookup returns the value of a global or standard variable, or raises an
// error that offers the nearest name.
func (t *Thread) Lookup(name string) Value {
	// A host that calls one procedure again and again passes the same string.
	if latest := &t.in.latest; latest.key == t.key && latest.name == String(name) && !latest.cell.value.isUnassigned() {
		return latest.cell.value
	}
	return t.lookupAfresh(name)
}

func (t *Thread) lookupAfresh(name string) Value {
	g := t.in.lookedUp[name]
	if g == nil {
		if g = (&lateGlobal{Global: &Global{name, Symbol(name), &programScope}}); !t.IsFork() {
			remember(&t.in.lookedUp, name, g, maxCached)
		}
	}
	v := g.value(t)
	if !t.IsFork() && g.cell.library == nil {
		t.in.latest = linkedName{String(name), g.cell, g.key}
	}
	return v
}

type linkedName struct {
	name Value
	cell *cell
	key  uint64
}

// Global returns the current value of g, or false if it has none.
func (t *Thread) Global(g *Global) (Value, bool) {
	if t.IsFork() {
		v := t.peek(t.link(g))
		return v, !v.isUnassigned()
	}
	if t.in.recent == nil {
		t.in.recent = new([recentGlobals]lateGlobal)
	}
	recent := &t.in.recent[uintptr(unsafe.Pointer(g))/unsafe.Sizeof(*g)%recentGlobals]
	if recent.Global != g || recent.key != t.key {
		*recent = lateGlobal{g, t.link(g), t.key}
	}
	v := t.peek(recent.cell)
	return v, !v.isUnassigned()
}

// recentGlobals is how many links Global remembers. Each scan asks for all the
// globals in its callbacks.
const recentGlobals = 61

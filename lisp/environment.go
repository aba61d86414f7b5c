package lisp

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Definitions is what an Environment is made from.
type Definitions struct {
	Builtins [][]Builtin
	Rewrites []Rewrite
	// Libraries holds *.scm files, each one define-library. Their exports are
	// visible without an import. Those of a/b.scm need (import (memlisp a b)).
	Libraries fs.FS
}

// A Rewrite changes each literal call to a name before it is expanded, whether
// the name is a local variable or a global one.
type Rewrite struct {
	Name string
	// Fn is given the whole call and returns the call to expand in its place.
	// A Builtin's value may stand in it for a procedure that cannot be shadowed.
	Fn func(call Value) Value
}

// An Environment holds the standard names. Make one for the process and share
// it between goroutines. Each part of it is prepared when it is first needed.
type Environment struct {
	rewrites []Rewrite
	goNames  func() map[string]*goName
	exports  func() map[string]*stdLibrary
	parts    func() map[string]*stdLibrary
	loadMu   sync.Mutex // held while a standard library is expanded
	keys     atomic.Uint64
}

// A goName is a builtin or a special form.
type goName struct {
	macro      *macro
	definition *Builtin
	cell       atomic.Pointer[cell]
}

// helperPrefix starts the keys of syntaxHelpers, which no symbol lookup finds
// since it is not UTF-8.
const helperPrefix = "\xff"

// NewEnvironment returns the core syntax and control procedures plus defs.
func NewEnvironment(defs Definitions) *Environment {
	return &Environment{
		rewrites: defs.Rewrites,
		goNames:  sync.OnceValue(func() map[string]*goName { return indexGoNames(defs.Builtins) }),
		exports:  sync.OnceValue(func() map[string]*stdLibrary { return indexLibraries(defs.Libraries) }),
		parts:    sync.OnceValue(func() map[string]*stdLibrary { return indexParts(defs.Libraries) }),
	}
}

func indexGoNames(topics [][]Builtin) map[string]*goName {
	topics = append([][]Builtin{controlBuiltins, exceptionBuiltins, evalBuiltins, macroBuiltins}, topics...)
	n := len(specialForms) + len(syntaxHelpers)
	for _, topic := range topics {
		n += len(topic)
	}
	index, names := make(map[string]*goName, n), make([]goName, n)
	add := func(name string, m *macro, b *Builtin) {
		n--
		names[n].macro, names[n].definition = m, b
		index[name] = &names[n]
	}
	for i := range specialForms {
		add(specialForms[i].name, &specialForms[i], nil)
	}
	for i := range syntaxHelpers {
		add(helperPrefix+syntaxHelpers[i].Name, nil, &syntaxHelpers[i])
	}
	for _, topic := range topics {
		for i := range topic {
			add(topic[i].Name, nil, &topic[i])
		}
	}
	return index
}

// variable returns the cell of a builtin, or nil for a special form.
func (g *goName) variable() *cell {
	if g.definition != nil && g.cell.Load() == nil {
		b := *g.definition
		b.parseParams()
		b.standard = true
		if b.Collects {
			keepResults(&b)
		}
		if b.Effects == 0 && !b.tailCalls && b.Fn1 != nil && b.Accepts(1) {
			b.frameless |= 1
		}
		if b.Effects == 0 && !b.tailCalls && b.Fn2 != nil && b.Accepts(2) {
			b.frameless |= 2
		}
		g.cell.CompareAndSwap(nil, &cell{value: b.value(), name: b.Name, constant: true})
	}
	return g.cell.Load()
}

func (env *Environment) has(name string) bool {
	return env.goNames()[name] != nil || env.exports()[name] != nil
}

func (env *Environment) isSyntax(name string) bool {
	if g := env.goNames()[name]; g != nil {
		return g.macro != nil
	}
	l := env.exports()[name]
	return l != nil && l.outline()[name].isSyntax
}

func isPrivate(name string) bool {
	return strings.HasPrefix(name, helperPrefix) || strings.HasPrefix(name, "%")
}

// names yields the standard names in order, without those that are private.
func (env *Environment) names(yield func(string) bool) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(env.goNames())), maps.Keys(env.exports()))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !isPrivate(name) && !yield(name) {
			return
		}
	}
}

func (t *Thread) standardMacro(name string) *macro {
	env := t.in.env
	if g := env.goNames()[name]; g != nil {
		return g.macro
	}
	if l := env.exports()[name]; l == nil || !l.outline()[name].isSyntax {
		return nil
	}
	return t.exported(name).macro
}

func (t *Thread) standardCell(name string) *cell {
	if g := t.in.env.goNames()[name]; g != nil {
		return g.variable()
	}
	return t.exported(name).cell
}

// An Entry describes a standard name, for help and completion.
type Entry struct {
	Name, Params, Doc string
	Syntax            bool
}

// Entries describes every standard name, in order of name. It compiles nothing.
// Names that start with % are for libraries to share, and are left out.
func (env *Environment) Entries() []Entry {
	var entries []Entry
	for name := range env.names {
		switch g := env.goNames()[name]; {
		case g == nil:
			entries = append(entries, env.exports()[name].entry(name))
		case g.macro != nil:
			entries = append(entries, Entry{name, g.macro.params, g.macro.doc, true})
		default:
			entries = append(entries, Entry{Name: name, Params: g.definition.Params, Doc: g.definition.Doc})
		}
	}
	return entries
}

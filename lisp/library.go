package lisp

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/memlisp/memlisp/internal/suggest"
)

// A userLibrary is a library that a script has defined or imported from a file.
// It belongs to one interpreter.
type userLibrary struct {
	ns      *namespace
	exports map[Value]binding // nil while it is being loaded
}

// standardLibraries may be imported to no effect: their names are always there.
var standardLibraries = strings.Fields(`
	scheme/base scheme/case-lambda scheme/char scheme/complex scheme/cxr scheme/eval scheme/file scheme/inexact
	scheme/lazy scheme/load scheme/process-context scheme/read scheme/repl scheme/time scheme/write scheme/r5rs
	scheme/list srfi/1 srfi/6 srfi/8 srfi/9 srfi/11 srfi/16 srfi/23 srfi/39 srfi/69`)

func isStandardLibrary(name string) bool {
	return slices.Contains(standardLibraries, name) || strings.HasPrefix(name+"/", "memlisp/")
}

// libraryName turns (a b) into "a/b".
func (u *use) libraryName(v Value) string {
	var parts []string
	for _, f := range u.list(v, 1, variadic) {
		part := f.Datum
		if !part.IsSymbol() && !part.IsInt() {
			u.fail("not a library name:", v)
		}
		parts = append(parts, Text(u.t, part, Display))
	}
	return strings.Join(parts, "/")
}

func (u *use) defineLibrary() {
	u.needsInterp()
	l := &userLibrary{ns: new(namespace)}
	name := u.libraryName(u.args[0].Datum)
	l.exports = u.libraryBody(l.ns)
	u.t.in.addLibrary(name, l)
}

func (in *Interp) addLibrary(name string, l *userLibrary) {
	if in.userLibraries == nil {
		in.userLibraries = map[string]*userLibrary{}
	}
	in.userLibraries[name] = l
}

// libraryBody handles the declarations of a define-library in ns, and returns
// the exports.
func (u *use) libraryBody(ns *namespace) map[Value]binding {
	top := &scope{ns: ns}
	ahead := u.ahead
	u.ahead = nil
	specs := u.declarations(u.args[1:], top)
	u.ahead = ahead
	exports := map[Value]binding{}
	for _, spec := range specs {
		inside, outside := spec.Datum, spec.Datum
		if startsWith(spec.Datum, "rename") {
			parts := u.list(spec.Datum, 3, 3)
			inside, outside = parts[1].Datum, parts[2].Datum
		}
		m := u.t.lookup(u.identifier(inside), top)
		if m.binding == (binding{}) && ns.library == nil {
			m.binding = u.t.standardBinding(m.id.SymbolName())
		}
		if m.binding == (binding{}) || ns.library == nil && m.cell != nil && m.cell.library == nil && m.cell.value.isUnassigned() {
			u.pos = spec.Pos
			u.fail("exported but not defined:", inside)
		}
		exports[u.identifier(outside).bare()] = m.binding
	}
	return exports
}

func (u *use) declarations(forms []Form, top *scope) (exports []Form) {
	defer u.leave(u.enter(u.pos))
	for _, f := range forms {
		u.pos = f.Pos
		switch d := f.Datum; {
		case startsWith(d, "export"):
			exports = append(exports, u.list(d.Cdr(), 0, variadic)...)
		case startsWith(d, "import"):
			u.newUse(u.t.standardMacro("import"), d, top).importSets()
		case startsWith(d, "begin"), startsWith(d, "include"), startsWith(d, "include-ci"):
			m := u.t.standardMacro(d.Car().SymbolName())
			for _, form := range m.splice(u.newUse(m, d, top)) {
				u.work = 0
				u.topLevel(form, top)
			}
		case startsWith(d, "cond-expand"):
			exports = append(exports, u.declarations(u.newUse(u.keyword, d, top).condExpand(), top)...)
		case startsWith(d, "include-library-declarations"):
			exports = append(exports, u.declarations(u.newUse(u.keyword, d, top).include(), top)...)
		default:
			u.fail("not a library declaration:", d)
		}
	}
	return exports
}

func (t *Thread) standardBinding(name string) binding {
	if m := t.standardMacro(name); m != nil {
		return binding{macro: m}
	}
	return binding{cell: t.standardCell(name)}
}

// An importSet maps names to bindings. A standard name stays a name until it is
// bound, so that importing compiles no library that is not used.
type importSet map[Value]imported

type imported struct {
	binding
	standard string
}

func (u *use) importSets() {
	ns := u.t.namespace(u.scope)
	for _, f := range u.args {
		for id, im := range u.importSet(f.Datum, false) {
			if im.standard == id.SymbolName() {
				continue
			}
			if u.needsInterp(); im.standard != "" {
				im.binding = u.t.standardBinding(im.standard)
			}
			u.t.rebind(ns, id, im.binding)
		}
	}
}

// importSet returns the names in a set, leaving out the standard ones unless
// they are wanted.
func (u *use) importSet(spec Value, wantStandard bool) importSet {
	defer u.leave(u.enter(spec.Pos()))
	parts := u.list(spec, 1, variadic)
	if len(parts) < 2 || !parts[1].Datum.IsPair() {
		return u.libraryExports(spec, wantStandard)
	}
	inner, set := u.importSet(parts[1].Datum, true), importSet{}
	take := func(id Value) imported {
		im, ok := inner[u.identifier(id).bare()]
		if !ok {
			var names []string
			for name := range inner {
				names = append(names, name.SymbolName())
			}
			slices.Sort(names)
			u.fail(parts[1].Datum.String() + " does not export " + id.SymbolName() + suggest.Hint(id.SymbolName(), names))
		}
		delete(inner, id.bare())
		return im
	}
	switch {
	case startsWith(spec, "only"):
		for _, f := range parts[2:] {
			set[f.Datum.bare()] = take(f.Datum)
		}
	case startsWith(spec, "except"):
		for _, f := range parts[2:] {
			take(f.Datum)
		}
		return inner
	case startsWith(spec, "rename"):
		for _, f := range parts[2:] {
			pair := u.list(f.Datum, 2, 2)
			set[u.identifier(pair[1].Datum).bare()] = take(pair[0].Datum)
		}
		maps.Copy(inner, set)
		return inner
	case startsWith(spec, "prefix") && len(parts) == 3:
		for id, im := range inner {
			set[Symbol(u.identifier(parts[2].Datum).SymbolName()+id.SymbolName())] = im
		}
	default:
		u.fail("not an import set:", spec)
	}
	return set
}

func (u *use) libraryExports(spec Value, wantStandard bool) importSet {
	name, set := u.libraryName(spec), importSet{}
	if isStandardLibrary(name) && u.t.in.userLibraries[name] == nil {
		if part := u.partExports(name); part != nil {
			return part
		}
		if wantStandard {
			for _, name := range slices.AppendSeq([]string{"else", "=>", "...", "_"}, u.t.in.env.names) {
				set[Symbol(name)] = imported{standard: name}
			}
		}
		return set
	}
	u.needsInterp()
	l, err := u.findLibrary(name)
	if errors.Is(err, fs.ErrNotExist) {
		u.fail("there is no library " + spec.String() + ", and no file " + name + ".sld or " + name + ".scm")
	} else if err != nil {
		u.fail("cannot import " + spec.String() + ": " + err.Error())
	}
	for id, b := range l.exports {
		set[id] = imported{binding: b}
	}
	return set
}

// findLibrary returns a library, running its file if it is not known yet.
func (u *use) findLibrary(name string) (*userLibrary, error) {
	in := u.t.in
	if l := in.userLibraries[name]; l != nil {
		if l.exports == nil {
			u.fail("the library in " + name + " imports itself")
		}
		return l, nil
	}
	file, src, err := u.t.readSource(name+".sld", u.pos)
	if errors.Is(err, fs.ErrNotExist) {
		file, src, err = u.t.readSource(name+".scm", u.pos)
	}
	if err != nil {
		return nil, err
	}
	loading := &userLibrary{}
	in.addLibrary(name, loading)
	defer func() {
		if in.userLibraries[name] == loading {
			delete(in.userLibraries, name)
		}
	}()
	u.t.evalSource(file, src, &scope{ns: new(namespace)})
	if in.userLibraries[name] == loading {
		u.fail(file + " does not define the library (" + strings.ReplaceAll(name, "/", " ") + ")")
	}
	return in.userLibraries[name], nil
}

func (u *use) include() []Form {
	u.needsInterp()
	var forms []Form
	for _, f := range u.args {
		if !f.Datum.IsString() {
			u.badSyntax()
		}
		file, src, err := u.t.readSource(f.Datum.Str(), u.pos)
		if err != nil {
			u.fail(err.Error())
		}
		if u.keyword.name == "include-ci" {
			src = "#!fold-case " + src
		}
		more, err := ReadSource(file, src)
		Check(err)
		u.spend(len(src)/8 + expansionWork)
		forms = append(forms, more...)
	}
	return forms
}

func (u *use) condExpand() []Form {
	for _, clause := range u.args {
		parts := u.list(clause.Datum, 1, variadic)
		if test := parts[0].Datum; u.t.isKeyword(test, u.scope, "else") || u.hasFeature(test) {
			return parts[1:]
		}
	}
	return nil
}

func (u *use) hasFeature(test Value) bool {
	if test.IsSymbol() {
		return slices.Contains(features, test.SymbolName())
	}
	defer u.leave(u.enter(test.Pos()))
	args := u.list(test, 1, variadic)[1:]
	has := func(f Form) bool { return u.hasFeature(f.Datum) }
	switch {
	case startsWith(test, "and"):
		return !slices.ContainsFunc(args, func(f Form) bool { return !has(f) })
	case startsWith(test, "or"):
		return slices.ContainsFunc(args, has)
	case startsWith(test, "not") && len(args) == 1:
		return !has(args[0])
	case !startsWith(test, "library") || len(args) != 1:
		u.fail("not a feature requirement:", test)
	}
	name := u.libraryName(args[0].Datum)
	if isStandardLibrary(name) {
		return true
	}
	u.needsInterp()
	_, err := u.findLibrary(name)
	return err == nil
}

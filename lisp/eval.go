package lisp

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
)

var evalBuiltins = []Builtin{
	{Name: "eval", Params: "expression [environment]", Effects: Unknown,
		Doc: "Evaluates a datum, at the program's top level unless an environment is given.",
		Fn:  evalDatum, tailCalls: true},
	{Name: "load", Params: "path [environment]", Effects: Unknown,
		Doc: "Runs the forms of a file, which is looked for beside the calling file first.",
		Fn: func(t *Thread, args []Value) Value {
			file, src, err := t.readSource(args[0].AsString(), t.Pos())
			Check(err)
			return t.evalSource(file, src, scopeArg(args))
		}},
	{Name: "environment", Params: "import-set ...", Effects: Unknown, Fn: newEnvironment,
		Doc: "Returns a new top level for eval, with the standard names and these imports."},
	{Name: "scheme-report-environment", Params: "[version]", Effects: Unknown, Doc: "Is the same as (environment).",
		Fn: func(t *Thread, _ []Value) Value { return newEnvironment(t, nil) }},
	{Name: "null-environment", Params: "[version]", Effects: Unknown, Doc: "Is the same as (environment).",
		Fn: func(t *Thread, _ []Value) Value { return newEnvironment(t, nil) }},
	{Name: "interaction-environment", Effects: Shared, Doc: "Returns the program's top level, for eval.",
		Fn: func(t *Thread, _ []Value) Value { return NewObject(&t.in.top) }},
	{Name: "features", Effects: Fresh, Doc: "Returns the names that cond-expand finds true.",
		Fn: func(t *Thread, _ []Value) Value {
			list := Empty
			for _, name := range slices.Backward(features) {
				list = t.Cons(Symbol(name), list)
			}
			return list
		}},
}

var features = []string{"r7rs", "memlisp", "ieee-float", "full-unicode", runtime.GOOS, runtime.GOARCH}

// evalDatum ends by calling the last statement, if that is an expression.
func evalDatum(t *Thread, args []Value) Value {
	v, last := Unspecified, Nil
	x := expander{t: t}
	x.emit = func(s statement) {
		if x.following > 0 || s.lambda == nil || s.definition() != nil {
			v = t.execute(&s, new(Value))
			return
		}
		t.claimAll(s.assigns)
		s.lambda.leaves = true
		last = newProto(s.lambda, t.in).newClosure(0)
	}
	if x.topLevel(Form{args[0], t.Pos()}, scopeArg(args)); last.IsNil() {
		return v
	}
	return t.tailCall(last)
}

func scopeArg(args []Value) *scope {
	if len(args) < 2 {
		return &programScope
	}
	return &scope{ns: AsObject[*namespace](args[1], "an environment")}
}

func newEnvironment(t *Thread, sets []Value) Value {
	t.Alloc(bindingSize)
	ns := new(namespace)
	x := expander{t: t, pos: t.Pos()}
	x.newUse(t.standardMacro("import"), Cons(Nil, List(sets...)), &scope{ns: ns}).importSets()
	return NewObject(ns)
}

var errNoFiles = errors.New("this interpreter has no access to files")

// Open opens a file for reading, if the host has lent files.
func (t *Thread) Open(name string) (fs.File, error) {
	switch config := t.Config(); {
	case config.OSFiles:
		return os.Open(name)
	case config.FS != nil:
		return config.FS.Open(path.Clean(name))
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: errNoFiles}
}

// maxSourceBytes is far above any program, and stops a read of /dev/zero.
const maxSourceBytes = 64 << 20

// readSource returns the path and text of a program file that is named in the
// file of from. It looks beside that file first.
func (t *Thread) readSource(name string, from Pos) (file, src string, err error) {
	file = name
	if !filepath.IsAbs(name) {
		file = path.Join(filepath.ToSlash(filepath.Dir(from.File)), name)
	}
	f, err := t.Open(file)
	if err != nil {
		file = name
		f, err = t.Open(name)
	}
	var text []byte
	if err == nil {
		defer f.Close() //nolint:errcheck // It is only read.
		text, err = io.ReadAll(io.LimitReader(f, maxSourceBytes+1))
	}
	if err != nil {
		return "", "", &Error{Message: err.Error(), Cause: err, Class: FileError}
	}
	if len(text) > maxSourceBytes {
		return "", "", Errorf("%s is larger than a program may be, %d bytes", file, maxSourceBytes)
	}
	t.Alloc(len(text))
	return file, string(text), nil
}

package memlisp

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/internal/bind"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/library"
	"github.com/memlisp/memlisp/stdlib"
)

//go:generate go test -run=TestReferenceIsCurrent -update

// standard holds the names that every interpreter starts with.
var standard = sync.OnceValue(func() *lisp.Environment {
	return lisp.NewEnvironment(lisp.Definitions{
		Builtins:  slices.Concat(library.Builtins(), builtins.Builtins()),
		Rewrites:  builtins.Rewrites(),
		Libraries: stdlib.Files,
	})
})

// An Interp is one set of global variables over a database. One goroutine may
// use it at a time. A host function that it is running may call it again.
type Interp struct {
	lisp    *lisp.Interp
	session builtins.Session
}

// NewInterp returns an interpreter that sees the standard names and the tables of db.
func (db *DB) NewInterp(options ...Option) *Interp {
	in := &Interp{session: builtins.Session{DB: db.tables, Store: db.store, Memo: &db.memo, Notice: logNotice}}
	in.lisp = standard().NewInterp(lisp.Config{MemoryLimit: defaultMemoryLimit, Host: &in.session})
	for _, option := range options {
		option.apply(in.lisp.Config(), &in.session)
	}
	return in
}

// Define binds a global variable to a copy of x.
//
// A function becomes a procedure. It may take a leading [context.Context], and
// a parameter of function type accepts a procedure. It may return any number
// of values and a trailing error. That error, or a panic, becomes an error in
// the script, and errors.Is finds it in what Eval returns.
func (in *Interp) Define(name string, x any) error {
	return in.lisp.Do(context.Background(), func(t *lisp.Thread) { in.lisp.Define(name, bind.Encode(t, name, x)) })
}

// Pure marks fn, for Define, as a function whose result depends only on its
// arguments and that changes nothing. A scan may then call it from several
// goroutines at once, and once for many rows that hold the same value.
func Pure(fn any) any { return bind.Pure{Func: fn} }

// Eval runs the forms of src one at a time and returns the last value.
func (in *Interp) Eval(ctx context.Context, src string) (Value, error) {
	return in.EvalNamed(ctx, "eval", src)
}

// EvalNamed is Eval for source that has a file name, which errors will show.
func (in *Interp) EvalNamed(ctx context.Context, file, src string) (Value, error) {
	return in.lisp.Eval(ctx, file, src)
}

// Call calls the procedure that a global variable holds, with copies of args.
func (in *Interp) Call(ctx context.Context, name string, args ...any) (result Value, err error) {
	err = in.lisp.Do(ctx, func(t *lisp.Thread) { result = call(t, t.Lookup(name), args); t.Pause() })
	return result, err
}

// Apply is Call for a procedure that this interpreter has returned.
func (in *Interp) Apply(ctx context.Context, procedure Value, args ...any) (result Value, err error) {
	err = in.lisp.Do(ctx, func(t *lisp.Thread) { result = call(t, procedure, args); t.Pause() })
	return result, err
}

func call(t *lisp.Thread, procedure Value, args []any) Value {
	switch len(args) {
	case 1:
		return t.Call1(procedure, bind.Encode(t, "", args[0]))
	case 2:
		return t.Call2(procedure, bind.Encode(t, "", args[0]), bind.Encode(t, "", args[1]))
	}
	return callMany(t, procedure, args)
}

func callMany(t *lisp.Thread, procedure Value, args []any) Value {
	values := make([]Value, 0, 8)
	for _, arg := range args {
		values = append(values, bind.Encode(t, "", arg))
	}
	return t.Call(procedure, values...)
}

// A Program is compiled source. It never changes, and any number of
// interpreters, of any database, may run it at once.
type Program struct{ lisp *lisp.Program }

// Compile checks the syntax of src and prepares it. It runs none of its code.
func Compile(file, src string) (*Program, error) {
	program, err := standard().Compile(file, src)
	if err != nil {
		return nil, err
	}
	return &Program{program}, nil
}

// Run runs a program and returns its last value.
func (in *Interp) Run(ctx context.Context, program *Program) (Value, error) {
	if program == nil || program.lisp == nil {
		return Value{}, errors.New("memlisp: Run needs a program that Compile has returned")
	}
	return in.lisp.Run(ctx, program.lisp)
}

// Print writes v to the interpreter's output as a REPL does: a table as a table,
// nothing for [Unspecified], and any other value as write does, on a line of its own.
func (in *Interp) Print(ctx context.Context, v Value) error {
	return in.lisp.Do(ctx, func(t *lisp.Thread) { builtins.PrintResult(t, v) })
}

// Marshal returns bytes from which Unmarshal makes an exact copy of v, in any
// process of the same version. It takes what write prints and read takes, tables,
// queries, which it runs, and records of the types that global variables hold.
func (in *Interp) Marshal(ctx context.Context, v Value) (data []byte, err error) {
	err = in.lisp.Do(ctx, func(t *lisp.Thread) { data = builtins.Marshal(t, v) })
	return data, err
}

// Unmarshal returns the value that Marshal was given. Its tables are temporary
// ones, and its records are of the types that have the same names and fields here.
func (in *Interp) Unmarshal(ctx context.Context, data []byte) (v Value, err error) {
	err = in.lisp.Do(ctx, func(t *lisp.Thread) { v = builtins.Unmarshal(t, data) })
	return v, err
}

// Names returns the standard names and those that have been defined, sorted.
func (in *Interp) Names() []string {
	names := in.lisp.Names()
	for _, entry := range standard().Entries() {
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

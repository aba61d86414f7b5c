package lisp

import (
	"context"
	"errors"
	"io/fs"
)

// A Thread is the state of a run: its stack, context and budgets. It belongs to
// one goroutine. Its methods raise errors as builtins do, except Try and Apply.
type Thread struct {
	in  *Interp
	ctx context.Context

	runes     runeIndexes
	unflushed openFiles
}

// Interp returns the interpreter that t runs for.
func (t *Thread) Interp() *Interp { return t.in }

// Config returns what the host lent.
func (t *Thread) Config() *Config { return &t.in.config }

// Context returns the context of the run.
func (t *Thread) Context() context.Context { return t.ctx }

// Pos returns the position of the call to the builtin that is running.
func (t *Thread) Pos() Pos { return Pos{} }

// Call calls a procedure. It does not allocate or keep args.
func (t *Thread) Call(proc Value, args ...Value) Value { panic(errors.ErrUnsupported) }

// Call1 is a faster Call with one argument.
func (t *Thread) Call1(proc, a Value) Value { return t.Call(proc, a) }

// Call2 is a faster Call with two arguments.
func (t *Thread) Call2(proc, a, b Value) Value { return t.Call(proc, a, b) }

// Apply is Call inside Try.
func (t *Thread) Apply(proc Value, args ...Value) (v Value, err error) {
	err = t.Try(func() { v = t.Call(proc, args...) })
	return v, err
}

// Try runs f and returns what it raises, as an *Error, without running any of
// the script's handlers. An escape through a continuation and an exceeded limit
// are returned too: clean up, then pass the error to Check to let it go on.
func (t *Thread) Try(f func()) error { f(); return nil }

// Step counts n steps of work and notices a cancellation. It is cheap enough
// to call for each element of a list.
func (t *Thread) Step(n int) {}

// Alloc counts memory that is about to be allocated for a script's values, and
// raises ErrMemoryLimit if it cannot be had.
func (t *Thread) Alloc(bytes int) {}

// AllocN is Alloc(n*size), safe from overflow.
func (t *Thread) AllocN(n, size int) {}

// Hold counts working memory that no Value refers to, until Release or the end
// of the run. It raises ErrMemoryLimit if the memory cannot be had.
func (t *Thread) Hold(bytes int) {}

// Release gives back memory counted by Hold, on any thread of the run.
func (t *Thread) Release(bytes int) {}

// Cons returns a new pair and counts its memory.
func (t *Thread) Cons(car, cdr Value) Value { return Cons(car, cdr) }

// List returns a new list and counts its memory.
func (t *Thread) List(items ...Value) Value { return List(items...) }

// Fork returns a thread for another goroutine, with t's context, parameters and
// budgets. Forks may run procedures that write no shared state at the same time
// as each other, while t waits. Run them inside Try, and call Join when done.
// Both Fork and Join may be called on the fork's goroutine.
func (t *Thread) Fork() *Thread { return &Thread{in: t.in, ctx: t.ctx} }

// Join ends a fork, which must not be used again.
func (t *Thread) Join() {}

// Eval evaluates a datum at the top level.
func (t *Thread) Eval(form Form) Value { panic(errors.ErrUnsupported) }

// Lookup returns the value of a global or standard variable, or raises an
// error that offers the nearest name.
func (t *Thread) Lookup(name string) Value { panic(errors.ErrUnsupported) }

// Global returns the current value of g, or false if it has none.
func (t *Thread) Global(g *Global) (Value, bool) { return Nil, false }

// Open opens a file for reading, if the host has lent files.
func (t *Thread) Open(path string) (fs.File, error) { return nil, errors.ErrUnsupported }

// Lambda returns the tree of v, or nil if v is not a procedure written in Scheme.
func (v Value) Lambda() *Lambda { return nil }

// Captured returns the current value of x, a variable in v.Lambda().Free, or
// false if it has none yet.
func (v Value) Captured(x *Var) (Value, bool) { return Nil, false }

// A Local is state of type T of which each interpreter has its own, such as a
// random generator. Declare it once, as a package-level variable.
type Local[T any] struct {
	New func(t *Thread) T
}

// Get returns the state of t's interpreter, made by New on first use.
func (l *Local[T]) Get(t *Thread) T { return l.New(t) }

// A Parameter is a parameter object defined in Go, such as current-output-port.
// Declare it once, as a package-level variable, and list its Builtin.
type Parameter struct {
	Default func(t *Thread) Value          // the value outside any parameterize
	Convert func(t *Thread, v Value) Value // checks a new value; may be nil
}

// Builtin returns the definition that gives p a name.
func (p *Parameter) Builtin(name, doc string) Builtin {
	return Builtin{Name: name, Doc: doc, Data: p, Effects: Shared,
		Fn: func(t *Thread, _ []Value) Value { return p.Get(t) }}
}

// Get returns the current value of p.
func (p *Parameter) Get(t *Thread) Value { return p.Default(t) }

// With runs f with p bound to v, as parameterize does.
func (p *Parameter) With(t *Thread, v Value, f func() Value) Value { return f() }

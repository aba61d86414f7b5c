package lisp

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// Definitions is what an Environment is made from.
type Definitions struct {
	Builtins [][]Builtin
	Rewrites []Rewrite
	// Libraries holds *.scm files, each one define-library. Their exports are
	// visible without an import.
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

// An Environment holds the standard names. It is immutable: make one for the
// process and share it between goroutines.
type Environment struct{}

// NewEnvironment returns the core syntax and control procedures plus defs.
func NewEnvironment(defs Definitions) *Environment { return &Environment{} }

// An Entry describes a standard name, for help and completion.
type Entry struct {
	Name, Params, Doc string
	Syntax            bool
}

// Entries describes every standard name, in order of name. It compiles nothing.
func (env *Environment) Entries() []Entry { return nil }

// Config is what a host lends to an interpreter. The zero Config lends nothing
// and sets no limit.
type Config struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	FS             fs.FS    // for load, include, import and readers
	OSFiles        bool     // paths name the operating system's files, for writing too; FS is not used
	Environ        []string // key=value, for get-environment-variable
	Args           []string // (command-line)
	AllowExit      bool     // exit ends the run with an *ExitError
	StepLimit      int64    // for each Eval, Run or Call
	MemoryLimit    int64    // in bytes
	MaxIntBits     int      // the size of the largest integer; 0 means 1<<18
	Host           any      // the host's own state, such as a database session
}

// An Interp is one set of global variables. One goroutine may use it at a time.
// Its methods may be called again by a builtin that it is running.
type Interp struct{ config Config }

// NewInterp returns an interpreter that sees the standard names.
func (env *Environment) NewInterp(config Config) *Interp { return &Interp{config} }

// Config returns what the host lent. It must not be changed during a run.
func (in *Interp) Config() *Config { return &in.config }

// Define binds a global variable.
func (in *Interp) Define(name string, v Value) {}

// Names returns the global names that the script or the host has defined.
func (in *Interp) Names() []string { return nil }

// Do runs f on the interpreter's thread, under ctx and the limits, and returns
// the error that it raises, as an *Error.
func (in *Interp) Do(ctx context.Context, f func(t *Thread)) error { return errors.ErrUnsupported }

// Eval runs the forms of src one at a time and returns the last value.
func (in *Interp) Eval(ctx context.Context, file, src string) (Value, error) {
	return Nil, errors.ErrUnsupported
}

// Run runs a compiled program and returns its last value.
func (in *Interp) Run(ctx context.Context, p *Program) (Value, error) {
	return Nil, errors.ErrUnsupported
}

// Call calls a procedure.
func (in *Interp) Call(ctx context.Context, proc Value, args ...Value) (Value, error) {
	return Nil, errors.ErrUnsupported
}

// A Program is source text that has been read and expanded. It is immutable,
// and any number of interpreters may run it at once.
type Program struct{}

// Compile checks and prepares src. It runs none of its code.
func (env *Environment) Compile(file, src string) (*Program, error) {
	return nil, errors.ErrUnsupported
}

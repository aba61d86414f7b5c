package lisp

import (
	"context"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
)

// Config is what a host lends to an interpreter. The zero Config lends nothing
// and sets no limit.
type Config struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	FS             fs.FS    // for load, include, import and readers
	OSFiles        bool     // paths name the operating system's files, for writing too; FS is not used
	ReadOnlyFiles  bool     // no file may be changed, even with OSFiles
	Environ        []string // key=value, for get-environment-variable
	Args           []string // (command-line)
	AllowExit      bool     // exit ends the run with an *ExitError
	StepLimit      int64    // for each Eval, Run or Call
	MemoryLimit    int64    // in bytes
	MaxIntBits     int      // the size of the largest integer; 0 means 1<<18
	Host           any      // the host's own state, such as a database session
}

// WritesFiles reports whether scripts may create, change and delete files.
func (c *Config) WritesFiles() bool { return c.OSFiles && !c.ReadOnlyFiles }

// An Interp is one set of global variables. One goroutine may use it at a time.
// Its methods may be called again by a builtin that it is running.
type Interp struct {
	thread Thread
	env    *Environment
	config Config

	interlude Interlude

	runs      int      // calls of Do in progress
	first     *segment // of the thread's stack
	limitSeen int64
	idleAt    int // what had been allocated when the last run ended

	top           namespace
	namesMu       sync.Mutex // guards namespaces while forks run
	userLibraries map[string]*userLibrary
	libraries     [][]Value // the variables of the standard libraries that have started
	librariesMu   sync.Mutex
	locals        atomic.Pointer[localState]
	loadsLibrary  bool // it exists to expand a standard library, and holds env.loadMu

	rebindings uint64 // how often a top-level name has been given a new meaning

	// Caches, emptied when they are full.
	texts    map[uint64]*keptText // by the hash of their source; nil for one that was seen once
	lookedUp map[string]*lateGlobal
	latest   linkedName
	recent   *[recentGlobals]lateGlobal
	programs map[*Program][]Value

	// Budgets that the threads of a run share.
	stepsLeft      atomic.Int64
	held           atomic.Int64
	forksHold      atomic.Int64
	forksAllocated atomic.Int64
}

const maxCached = 1 << 10

func remember[K comparable, V any](cache *map[K]V, key K, value V, most int) {
	if *cache == nil {
		*cache = map[K]V{}
	} else if len(*cache) > most {
		clear(*cache)
	}
	(*cache)[key] = value
}

// NewInterp returns an interpreter that sees the standard names.
func (env *Environment) NewInterp(config Config) *Interp {
	in := &Interp{env: env, config: config}
	in.thread.in = in
	in.thread.renewKey()
	return in
}

// Config returns what the host lent. It must not be changed during a run.
func (in *Interp) Config() *Config { return &in.config }

// Environment returns the standard names that in sees.
func (in *Interp) Environment() *Environment { return in.env }

// Define binds a global variable.
func (in *Interp) Define(name string, v Value) {
	id := Symbol(name)
	if b, _ := in.top.names.Get(id); b.cell != nil && b.cell.owner == &in.top {
		b.cell.value = v
		return
	}
	in.thread.rebind(&in.top, id, binding{cell: &cell{value: v, name: name, owner: &in.top}})
}

// Names returns the global names that the script or the host has defined.
func (in *Interp) Names() []string { return in.definedNames(&in.top) }

// Do runs f on the interpreter's thread, under ctx and the limits, and returns
// the error that it raises, as an *Error. Inside another run it shares that
// run's budget of steps.
func (in *Interp) Do(ctx context.Context, f func(t *Thread)) (err error) {
	if in.runs > 0 {
		return in.doNested(ctx, f)
	}
	t, finished := &in.thread, false
	if in.first == nil || in.limitSeen != in.config.MemoryLimit {
		in.start()
	}
	in.runs, t.ctx = 1, ctx
	if t.fuel = stepsPerPoll; in.config.StepLimit > 0 {
		t.fuel = int(min(in.config.StepLimit, stepsPerPoll))
		in.stepsLeft.Store(in.config.StepLimit - int64(t.fuel))
	}
	defer func() {
		if !finished {
			err = in.abort(t.recovered(recover()))
		}
	}()
	if err := ctx.Err(); err != nil {
		Check(err)
	}
	f(t)
	// Most runs leave nothing behind, and calls from Go must be quick.
	if t.allocated != in.idleAt || len(t.unflushed.ports) > 0 || t.runes.byAddress != nil ||
		in.forksAllocated.Load() != 0 || !t.clearShallowStack() {
		Check(in.tidy())
	}
	in.runs, t.ctx, finished = 0, context.Background(), true
	return nil
}

func (in *Interp) doNested(ctx context.Context, f func(t *Thread)) error {
	t := &in.thread
	outer := t.ctx
	in.runs, t.ctx = in.runs+1, ctx
	err := t.Try(func() {
		if t.poll(); in.runs > maxNestedRuns {
			Check(errTooDeep)
		}
		f(t)
	})
	in.runs, t.ctx = in.runs-1, outer
	return err
}

// start prepares for the first run, or the first under a new memory limit.
func (in *Interp) start() {
	t := &in.thread
	if in.first == nil {
		t.initStack()
		in.first = t.segment
	}
	in.limitSeen, t.measureAt, t.checkAt = in.config.MemoryLimit, in.memoryLimit(), 0
}

// abort ends a run that has raised e.
func (in *Interp) abort(e *Error) *Error {
	t := &in.thread
	e = t.handle(e, &progress{pc: &rootPC, fp: in.first.start(), segment: in.first}, nil, 0)
	_ = in.tidy() // The first error is the one to report.
	t.dynamic, t.pending, t.ctx, in.runs = dynamic{}, nil, context.Background(), 0
	return e
}

// tidy lets go of what a run has left behind, and writes out its open files.
func (in *Interp) tidy() error {
	t := &in.thread
	if in.idleAt = t.allocated; in.held.Load() != 0 {
		in.held.Store(0)
	}
	t.countForks()
	t.runes.rest()
	t.restStack()
	if t.Drop(0); (cap(t.kept)+cap(t.pending))*ValueSize > keptStackBytes {
		t.kept, t.pending = nil, nil
	}
	return t.unflushed.flush()
}

// Eval runs the forms of src one at a time and returns the last value.
func (in *Interp) Eval(ctx context.Context, file, src string) (v Value, err error) {
	err = in.Do(ctx, func(t *Thread) { v = t.evalText(file, src) })
	return v, err
}

// Run runs a compiled program and returns its last value.
func (in *Interp) Run(ctx context.Context, p *Program) (v Value, err error) {
	err = in.Do(ctx, func(t *Thread) { v = t.Run(p) })
	return v, err
}

// Call calls a procedure.
func (in *Interp) Call(ctx context.Context, proc Value, args ...Value) (v Value, err error) {
	err = in.Do(ctx, func(t *Thread) { v = t.Call(proc, args...) })
	return v, err
}

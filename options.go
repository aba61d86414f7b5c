package memlisp

import (
	"io"
	"io/fs"
	"slices"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/internal/grid"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/persist/exchange"
)

const defaultMemoryLimit = 1 << 30

// An Option lends something to an interpreter, or limits it.
type Option struct {
	apply func(*lisp.Config, *builtins.Session)
}

func configure(apply func(*lisp.Config)) Option {
	return Option{func(c *lisp.Config, _ *builtins.Session) { apply(c) }}
}

func configureSession(apply func(*builtins.Session)) Option {
	return Option{func(_ *lisp.Config, s *builtins.Session) { apply(s) }}
}

// WithStdin gives scripts a standard input. Without it, that is empty.
func WithStdin(r io.Reader) Option { return configure(func(c *lisp.Config) { c.Stdin = r }) }

// WithStdout receives what scripts print. Without it, that is discarded.
func WithStdout(w io.Writer) Option { return configure(func(c *lisp.Config) { c.Stdout = w }) }

// WithStderr receives what scripts write to (current-error-port). Without it,
// that is discarded.
func WithStderr(w io.Writer) Option { return configure(func(c *lisp.Config) { c.Stderr = w }) }

// WithTerminal says that the output is a terminal, so that tables and plots
// fit the width that it has when they are printed.
func WithTerminal(width func() int, color bool) Option {
	return configureSession(func(s *builtins.Session) {
		s.Screen = func() grid.Screen { return grid.Screen{Width: width(), Color: color} }
	})
}

// WithResultRow receives the argument of each call to resultrow, a list of names
// and values that As can make a struct or a map of. An error from handle stops
// the script as any other does. Without it, each row is printed as a line of JSON.
func WithResultRow(handle func(row Value) error) Option {
	return configureSession(func(s *builtins.Session) {
		s.ResultRow = func(_ *lisp.Thread, row Value) { lisp.Check(handle(row)) }
	})
}

// WithNotices sends remarks that are not errors, such as why a column of a file
// was read as text, to handle instead of the standard logger.
func WithNotices(handle func(message string)) Option {
	return configureSession(func(s *builtins.Session) { s.Notice = handle })
}

// WithProgress tells report how far the reading or writing of a file has come.
// The last call for each has done equal to total.
func WithProgress(report func(what string, done, total int64)) Option {
	return configureSession(func(s *builtins.Session) { s.Files.Progress = report })
}

// WithFS lets scripts read the files of fsys, with load, import, read-csv and
// the like. To lend a folder and nothing outside it, use [os.Root.FS].
func WithFS(fsys fs.FS) Option { return configure(func(c *lisp.Config) { c.FS = fsys }) }

// WithOSFiles lets scripts read, write and delete any file that the process
// can. It takes the place of WithFS.
func WithOSFiles() Option { return configure(func(c *lisp.Config) { c.OSFiles = true }) }

// WithReadOnlyFiles limits WithOSFiles to reading.
func WithReadOnlyFiles() Option { return configure(func(c *lisp.Config) { c.ReadOnlyFiles = true }) }

// WithFormat adds a file format that hosts do not link unless they ask for it:
// the Format function of package persist/parquet returns one.
func WithFormat(format exchange.Format) Option {
	return configureSession(func(s *builtins.Session) { s.Files.Formats = append(s.Files.Formats, format) })
}

// WithEnv gives scripts environment variables, in the form of [os.Environ].
func WithEnv(environ []string) Option {
	return configure(func(c *lisp.Config) { c.Environ = slices.Clone(environ) })
}

// WithArgs sets what (command-line) returns.
func WithArgs(args ...string) Option {
	return configure(func(c *lisp.Config) { c.Args = slices.Clone(args) })
}

// WithExit lets scripts call exit, which ends the run with an [*ExitError].
// The process goes on.
func WithExit() Option { return configure(func(c *lisp.Config) { c.AllowExit = true }) }

// WithSchemas lets scripts see only the tables of the given schemas. With none,
// they see no stored table.
func WithSchemas(schemas ...string) Option {
	return configureSession(func(s *builtins.Session) { s.Schemas = append([]string{}, schemas...) })
}

// WithReadOnly refuses every change to the database, with [ErrReadOnly].
func WithReadOnly() Option { return configureSession(func(s *builtins.Session) { s.ReadOnly = true }) }

// WithStepLimit ends each Eval, Run or Call with [ErrStepLimit] after n steps.
// A call, a turn of a loop and a row scanned are each a step. Zero, the
// default, is no limit.
func WithStepLimit(n int64) Option { return configure(func(c *lisp.Config) { c.StepLimit = n }) }

// WithMemoryLimit ends a run with [ErrMemoryLimit] once the interpreter holds
// more than the given bytes, within a factor of two. Garbage and stored tables
// do not count. The default is 1 GiB, and zero is no limit.
func WithMemoryLimit(bytes int64) Option {
	return configure(func(c *lisp.Config) { c.MemoryLimit = bytes })
}

// WithIntegerLimit sets the size of the largest integer. The default is 1<<18 bits.
func WithIntegerLimit(bits int) Option {
	return configure(func(c *lisp.Config) { c.MaxIntBits = bits })
}

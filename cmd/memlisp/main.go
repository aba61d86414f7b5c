// Memlisp runs Scheme programs over a column store.
//
// Usage:
//
//	memlisp [flags]                     the REPL on a terminal; otherwise runs standard input
//	memlisp [flags] script.scm [arg …]  runs a script
//	memlisp [flags] -e forms [arg …]    runs the forms and prints the last value
//	memlisp [flags] -map job.scm        prints a partial result for each path on standard input
//	memlisp [flags] -reduce job.scm     folds the partial results on standard input
//
// It exits with 0, with 1 after an uncaught error and with 2 for wrong usage.
// The flags and the REPL are described in docs/command.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/persist/parquet"
)

const (
	exitError       = 1
	exitUsage       = 2
	exitInterrupted = 130 // as a shell reports SIGINT
)

var errInterrupted = errors.New("interrupted")

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	settings, err := parseFlags(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Print(usage)
		return 0
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "memlisp: %v\n%s", err, usage)
		return exitUsage
	}
	console := newConsole()
	switch settings.stage {
	case "map":
		err = settings.runMap(console)
	case "reduce":
		err = settings.runReduce(console)
	default:
		err = settings.run(console)
	}
	if flushErr := console.Flush(); flushErr != nil && exitCode(err) == 0 {
		err = flushErr
	}
	if err != nil && !isExit(err) {
		console.report(err)
	}
	return exitCode(err)
}

func (s settings) run(console *console) (err error) {
	interactive := s.forms == nil && len(s.args) == 0 && console.interactive()
	var name, src string
	if !interactive {
		if name, src, err = s.source(); err != nil {
			return err
		}
	}
	if err := s.checkDatabase(console); err != nil {
		return err
	}
	db, err := memlisp.Open(s.dir, s.openOptions(console)...)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := db.Close(); closeErr != nil && isExit(err) {
			err = closeErr
		} else {
			err = errors.Join(err, closeErr)
		}
	}()
	in := db.NewInterp(s.interpOptions(console)...)
	if interactive {
		return runREPL(db, in, console)
	}
	return interruptibly(func(ctx context.Context) error {
		v, err := in.EvalNamed(ctx, name, src)
		if err != nil || s.forms == nil {
			return err
		}
		return in.Print(ctx, v)
	})
}

// checkDatabase catches two ways to mean a database and not get it.
func (s settings) checkDatabase(console *console) error {
	isFlag := func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return name == "-db" || name == "--db"
	}
	if s.dir == "" && slices.ContainsFunc(s.args, isFlag) {
		console.notice("tables are not saved: -db is an argument of the program here; as a flag it comes before " + s.args[0])
	}
	if !s.readOnly || s.dir == "" {
		return nil
	}
	_, err := os.Stat(filepath.Join(s.dir, "manifest"))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no database in %s, and -read-only creates none", s.dir)
	}
	return err
}

// source returns the program to run and its name for errors.
func (s settings) source() (name, src string, err error) {
	var text []byte
	switch {
	case s.forms != nil:
		return "-e", *s.forms, nil
	case len(s.args) == 0 || s.args[0] == "-":
		name = "stdin"
		text, err = io.ReadAll(os.Stdin)
	default:
		name = s.args[0]
		text, err = os.ReadFile(name)
	}
	return name, string(text), err
}

func (s settings) openOptions(console *console) []memlisp.OpenOption {
	options := []memlisp.OpenOption{memlisp.WithRecoveryNotices(console.notice)}
	if s.noSync {
		options = append(options, memlisp.WithNoSync())
	}
	return options
}

// interpOptions lends the interpreter everything.
func (s settings) interpOptions(console *console) []memlisp.Option {
	options := []memlisp.Option{
		memlisp.WithStdin(console),
		memlisp.WithStdout(console),
		memlisp.WithStderr(errorStream{console}),
		memlisp.WithNotices(console.notice),
		memlisp.WithOSFiles(),
		memlisp.WithFormat(parquet.Format()),
		memlisp.WithEnv(os.Environ()),
		memlisp.WithArgs(s.commandLine()...),
		memlisp.WithExit(),
		memlisp.WithMemoryLimit(s.memoryLimit()),
	}
	if s.readOnly {
		options = append(options, memlisp.WithReadOnly())
	}
	if console.out.terminal {
		options = append(options, memlisp.WithTerminal(terminalWidth, console.out.Color))
	}
	if console.err.terminal {
		options = append(options, memlisp.WithProgress(console.progress))
	}
	return options
}

// interruptibly runs f with a context that the first Ctrl-C cancels. A second
// one ends the process, in case f is blocked in the operating system.
func interruptibly(f func(ctx context.Context) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	err := f(ctx)
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

func isExit(err error) bool {
	_, ok := errors.AsType[*memlisp.ExitError](err)
	return ok
}

func exitCode(err error) int {
	switch exit, ok := errors.AsType[*memlisp.ExitError](err); {
	case ok:
		return exit.Code
	case errors.Is(err, errInterrupted):
		return exitInterrupted
	case err != nil:
		return exitError
	}
	return 0
}

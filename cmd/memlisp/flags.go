package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

const usage = `Usage:
  memlisp [flags]                      the REPL on a terminal; otherwise runs standard input
  memlisp [flags] script.scm [arg ...] runs a script
  memlisp [flags] -e forms [arg ...]   runs the forms and prints the last value
  memlisp [flags] -map job.scm         prints a partial result for each path on standard input
  memlisp [flags] -reduce job.scm      folds the partial results on standard input

Flags:
  -db dir      keep tables in dir; without it they live in memory
  -read-only   refuse every change to the database
  -no-sync     do not wait for the disk; a power loss may take the last commits
  -memory MiB  the most that the program may hold (default: half of the machine's or container's)
`

// settings is what the command line says.
type settings struct {
	forms            *string
	args             []string
	stage, job       string // "map" or "reduce", and its script
	dir              string
	readOnly, noSync bool
	memoryMiB        uint64
}

func parseFlags(args []string) (settings, error) {
	var s settings
	flags := flag.NewFlagSet("memlisp", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("e", "", func(forms string) error {
		if s.forms != nil {
			forms = *s.forms + "\n" + forms
		}
		s.forms = &forms
		return nil
	})
	flags.Func("db", "", func(dir string) error {
		if s.dir = dir; dir == "" { // an unset shell variable must not mean that nothing is saved
			return errors.New("the directory has no name")
		}
		return nil
	})
	for _, stage := range []string{"map", "reduce"} {
		flags.Func(stage, "", func(job string) error {
			if s.stage != "" {
				return errors.New("give -map or -reduce once, and join two commands with a pipe")
			}
			s.stage, s.job = stage, job
			return nil
		})
	}
	flags.BoolVar(&s.readOnly, "read-only", false, "")
	flags.BoolVar(&s.noSync, "no-sync", false, "")
	flags.Func("memory", "", func(size string) (err error) {
		if s.memoryMiB, err = strconv.ParseUint(size, 10, 64); err != nil {
			return errors.New("give a whole number of MiB, such as 4096")
		}
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	s.args = flags.Args()
	return s, s.checkStage()
}

func (s settings) checkStage() error {
	switch {
	case s.stage == "":
		return nil
	case s.dir != "":
		return fmt.Errorf("-%s takes no -db: a task can run twice, so a job has no database", s.stage)
	case s.forms != nil:
		return fmt.Errorf("-%s takes no -e", s.stage)
	case len(s.args) > 0:
		return fmt.Errorf("-%s reads standard input, and takes no argument such as %q", s.stage, s.args[0])
	}
	return nil
}

// commandLine starts with the name of the script, or else of the command.
func (s settings) commandLine() []string {
	if s.forms == nil && len(s.args) > 0 {
		return s.args
	}
	return append([]string{"memlisp"}, s.args...)
}

// memoryLimit makes a runaway program end in an error, before the operating
// system kills it. The limit holds only within a factor of two.
func (s settings) memoryLimit() int64 {
	if s.memoryMiB > 0 {
		return int64(min(s.memoryMiB, math.MaxInt64>>22)) << 20
	}
	available := memory.TotalMemory()
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 { // in a container
		available = min(available, limit)
	}
	return int64(available / 2)
}

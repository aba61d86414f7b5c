package interpreter

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/measure"
)

// Start compares the time to a first result, in a host and from a shell.
var Start = measure.Family{Name: "Start", Run: func(c measure.Config, r *measure.Report) error {
	if err := startInterpreter(c, r); err != nil {
		return err
	}
	return startCommand(c, r)
}}

func startInterpreter(c measure.Config, r *measure.Report) error {
	result := measure.Result{Workload: "a new interpreter", Peer: "gopher-lua", Target: 2, Note: "and one expression in it"}
	if !c.Wants(result.Workload) {
		return nil
	}
	db, err := memlisp.Open("")
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	const repeats = 500
	result.Ours, err = timeEach(c, repeats, func() error {
		_, err := db.NewInterp().Eval(context.Background(), "(+ 1 2)")
		return err
	})
	if err != nil {
		return err
	}
	result.Theirs, err = timeEach(c, repeats, func() error {
		l := lua.NewState()
		defer l.Close()
		return l.DoString("return 1 + 2")
	})
	if err == nil {
		r.Add(result)
	}
	return err
}

func startCommand(c measure.Config, r *measure.Report) error {
	result := measure.Result{Workload: "memlisp -e 1", Peer: "duckdb", Target: 3}
	if !c.Wants(result.Workload) {
		return nil
	}
	version, err := exec.Command("duckdb", "-version").Output()
	if err != nil {
		return fmt.Errorf("the DuckDB command must be on PATH: %w", err)
	}
	result.Note = "DuckDB " + strings.TrimSpace(string(version))

	ours := filepath.Join(c.Data, "memlisp")
	build := exec.Command("go", "build", "-C", "..", "-o", ours, "./cmd/memlisp")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	const repeats = 10
	if result.Ours, err = timeEach(c, repeats, printsOne(ours, "-e", "1")); err != nil {
		return err
	}
	if result.Theirs, err = timeEach(c, repeats, printsOne("duckdb", "-list", "-noheader", "-c", "select 1")); err != nil {
		return err
	}
	r.Add(result)
	return nil
}

func printsOne(name string, args ...string) func() error {
	return func() error {
		out, err := exec.Command(name, args...).Output()
		if err == nil && strings.TrimSpace(string(out)) != "1" {
			return fmt.Errorf("%s printed %q, not 1", name, out)
		}
		return err
	}
}

// timeEach times work that is too short to time once.
func timeEach(c measure.Config, repeats int, work func() error) (measure.Quantity, error) {
	timing, err := c.Time(func() error {
		for range repeats {
			if err := work(); err != nil {
				return err
			}
		}
		return nil
	})
	return measure.Micros(timing.Median, repeats), err
}

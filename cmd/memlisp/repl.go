package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/cmd/memlisp/editor"
	"github.com/memlisp/memlisp/internal/grid"
)

const (
	greeting     = "memlisp. (help) explains, Tab completes, Ctrl-D leaves."
	lastValue    = "$_"
	toggleTiming = ",time"
)

// A repl is a session at the terminal.
type repl struct {
	db      *memlisp.DB
	in      *memlisp.Interp
	console *console
	timing  bool
	entries int
}

func runREPL(db *memlisp.DB, in *memlisp.Interp, console *console) (err error) {
	r := &repl{db: db, in: in, console: console}
	forms, err := editor.New(editor.Config{
		HistoryPath: historyPath(),
		Color:       console.out.Color || console.err.Color,
		Width:       terminalWidth,
		Words:       r.words,
		Notice:      console.notice,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, forms.Close()) }()
	console.say(grid.Faint, greeting)
	for {
		console.freshLine()
		src, err := forms.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch err := r.handle(src); {
		case isExit(err):
			return err
		case errors.Is(err, errInterrupted):
			forms.DropPaste()
			console.report(err)
		case err != nil:
			console.report(err)
		}
	}
}

func (r *repl) handle(src string) error {
	switch strings.TrimSpace(src) {
	case "help", ",help":
		src = "(help)"
	case "exit", ",exit", ",quit", ",q":
		r.console.say(grid.Faint, "(exit) or Ctrl-D leaves")
		return nil
	case toggleTiming:
		r.timing = !r.timing
		r.console.say(grid.Faint, map[bool]string{true: "timing is on", false: "timing is off"}[r.timing])
		return nil
	}
	began := time.Now()
	stop := r.console.showRunning()
	err := interruptibly(func(ctx context.Context) error { return r.evalAndPrint(ctx, src) })
	stop()
	if r.timing && err == nil {
		r.console.say(grid.Faint, fmt.Sprintf("%.3f ms", time.Since(began).Seconds()*1000))
	}
	return err
}

func (r *repl) evalAndPrint(ctx context.Context, src string) error {
	r.entries++
	v, err := r.in.EvalNamed(ctx, fmt.Sprintf("repl-%d", r.entries), src)
	if err != nil || v == memlisp.Unspecified {
		return err
	}
	if values := v.Values(); len(values) > 0 {
		if err := r.in.Define(lastValue, values[0]); err != nil {
			return err
		}
	}
	r.console.freshLine()
	return r.in.Print(ctx, v)
}

// words lists what can be completed. Columns are named in strings, in quoted
// lists and as the parameters of callbacks, so they are offered everywhere.
func (r *repl) words(inString bool) []string {
	var words []string
	if !inString {
		words = r.in.Names()
	}
	for _, table := range r.db.Tables() {
		words = append(append(words, table.Schema, table.Name), table.Columns...)
	}
	return words
}

func historyPath() string {
	if path, set := os.LookupEnv("MEMLISP_HISTORY"); set {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".memlisp_history")
}

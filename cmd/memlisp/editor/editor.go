// Package editor reads Scheme forms from a terminal.
//
// chzyer/readline edits one line at a time. This package joins lines until
// their parentheses balance, indents and colours them, completes names, keeps
// whole forms in a history file and takes pasted text as text, never as keys.
// It knows only the lexical shape of Scheme; it evaluates nothing.
package editor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/chzyer/readline"
)

const (
	firstPrompt = "> "
	nextPrompt  = "  "
)

// Unicode noncharacters stand in readline's buffer for what it cannot hold.
const (
	newlineMark = '\uFDD0' // a line break in a form recalled from the history
	pasteMark   = '\uFDD1' // the place of pasted text, until it is spliced in
)

// Config describes an Editor.
type Config struct {
	// HistoryPath is the file that keeps forms between sessions. If it is
	// empty they are kept in memory only.
	HistoryPath string
	// Color turns syntax colouring on.
	Color bool
	// Width reports the terminal's width in cells.
	Width func() int
	// Words lists the candidates for completion, inside a string or outside one.
	Words func(inString bool) []string
	// Notice is told when the history file cannot be used.
	Notice func(message string)
}

// An Editor reads forms from the process's terminal. One goroutine may use it.
type Editor struct {
	Config
	rl   *readline.Instance
	out  io.Writer
	keys *keyboard

	mu     sync.Mutex // readline calls back on a goroutine of its own
	state  lexer      // after the lines of the current form so far
	pasted string     // what a paste holds beyond the line just read
}

// New returns an Editor with the saved history loaded.
func New(config Config) (*Editor, error) {
	out := readline.Stdout
	if !readline.IsTerminal(int(os.Stdout.Fd())) { // keep prompts out of saved results
		out = readline.Stderr
	}
	e := &Editor{Config: config, out: out, keys: newKeyboard(readline.Stdin)}
	rl, err := readline.NewEx(&readline.Config{
		Stdin:                  io.NopCloser(e.keys),
		Stdout:                 out,
		HistoryLimit:           historyLimit,
		DisableAutoSaveHistory: true,
		HistorySearchFold:      true,
		EOFPrompt:              "\n",
		FuncGetWidth:           config.Width,
		AutoComplete:           completer{e},
		Painter:                painter{e},
		Listener:               readline.FuncListener(e.splicePaste),
	})
	if err != nil {
		return nil, err
	}
	e.rl = rl
	e.loadHistory()
	return e, nil
}

// Close restores the terminal.
func (e *Editor) Close() error { return e.rl.Close() }

// Read returns the next lines that hold whole forms, or io.EOF after Ctrl-D.
// Ctrl-C abandons what has been typed and starts again.
func (e *Editor) Read() (string, error) {
	var lines []string
	var state lexer
	for {
		prompt := nextPrompt
		if len(lines) == 0 {
			prompt = firstPrompt
		}
		line, err := e.readLine(prompt, state)
		if errors.Is(err, readline.ErrInterrupt) || (errors.Is(err, io.EOF) && len(lines) > 0) {
			lines, state = nil, lexer{}
			continue
		}
		if err != nil {
			return "", err
		}
		if len(lines) == 0 && strings.TrimSpace(line) == "" {
			continue
		}
		lines = append(lines, line)
		state.scan([]rune(line + "\n"))
		if state.balanced() {
			form := strings.Join(lines, "\n")
			e.remember(form)
			return form, nil
		}
	}
}

// DropPaste discards the pasted lines that Read has not yet returned.
func (e *Editor) DropPaste() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.pasted = ""
}

func (e *Editor) readLine(prompt string, state lexer) (string, error) {
	e.mu.Lock()
	e.state = state
	line, rest, whole := strings.Cut(e.pasted, "\n")
	e.pasted = rest
	e.mu.Unlock()
	if whole {
		// Readline would redraw the line once for each of its characters.
		fmt.Fprint(e.out, prompt, string(painter{e}.Paint([]rune(line+"\n"), 0)))
		return line, nil
	}
	if line == "" && !e.keys.waiting.Load() {
		line = strings.Repeat(" ", state.indent())
	}
	fmt.Fprint(e.out, reportPastes)
	defer fmt.Fprint(e.out, stopReportingPastes)
	e.rl.SetPrompt(prompt)
	line, err := e.rl.ReadlineWithDefault(line)
	return strings.ReplaceAll(line, string(newlineMark), "\n"), err
}

// splicePaste puts the first line of a paste where its mark was typed, and
// leaves the others for readLine.
func (e *Editor) splicePaste(line []rune, pos int, key rune) ([]rune, int, bool) {
	if key != pasteMark {
		return nil, 0, false
	}
	text := <-e.keys.pastes
	if pos == 0 || line[pos-1] != pasteMark { // the mark went to a history search
		return nil, 0, false
	}
	before, after := line[:pos-1], line[pos:]
	first, rest, several := strings.Cut(text, "\n")
	if several {
		e.mu.Lock()
		e.pasted = rest + string(after)
		e.mu.Unlock()
		after = nil
	}
	line = slices.Concat(before, []rune(first), after)
	return line, len(line) - len(after), true
}

// stateBeforeLine returns a private copy of the lexer's state at the start of
// the line being edited.
func (e *Editor) stateBeforeLine() lexer {
	e.mu.Lock()
	defer e.mu.Unlock()
	state := e.state
	state.open = slices.Clone(state.open)
	return state
}

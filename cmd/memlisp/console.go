package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/internal/grid"
)

// flushDelay is the longest that output waits in the buffer.
const flushDelay = 20 * time.Millisecond

// A console is the three standard streams. It buffers output, but keeps it in
// order with errors, input and the status line. Goroutines may share it.
type console struct {
	out, err stream

	mu      sync.Mutex
	buffer  *bufio.Writer
	flusher *time.Timer
	midLine bool // the cursor is after output that no line end has followed
	status  status
}

type stream struct {
	grid.Screen
	terminal bool
}

func newConsole() *console {
	return &console{out: describe(os.Stdout), err: describe(os.Stderr), buffer: bufio.NewWriterSize(os.Stdout, 32<<10)}
}

func describe(file *os.File) stream {
	terminal := term.IsTerminal(int(file.Fd()))
	color := terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return stream{grid.Screen{Color: color}, terminal}
}

func (c *console) interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// terminalWidth is the width of standard output or, failing that, of standard error.
func terminalWidth() int {
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 80
}

// Write writes to standard output.
func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(p) == 0 {
		return 0, nil
	}
	if c.out.terminal {
		c.clearStatus()
		c.midLine = p[len(p)-1] != '\n'
	}
	if c.flusher == nil {
		c.flusher = time.AfterFunc(flushDelay, func() { _ = c.Flush() }) // the buffer keeps the error
	} else if c.buffer.Buffered() == 0 {
		c.flusher.Reset(flushDelay)
	}
	return c.buffer.Write(p)
}

// Flush writes out what is buffered.
func (c *console) Flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.buffer.Flush()
}

// Read reads standard input, once any question has been shown.
func (c *console) Read(p []byte) (int, error) {
	if err := c.Flush(); err != nil {
		return 0, err
	}
	defer c.pauseStatus()()
	return os.Stdin.Read(p)
}

// An errorStream is a console's standard error.
type errorStream struct{ console *console }

func (s errorStream) Write(p []byte) (int, error) {
	c := s.console
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearStatus()
	_ = c.buffer.Flush() // the buffer keeps the error
	if c.err.terminal && len(p) > 0 {
		c.midLine = p[len(p)-1] != '\n'
	}
	return os.Stderr.Write(p)
}

// freshLine moves the cursor of a terminal to the start of an empty line.
func (c *console) freshLine() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearStatus()
	_ = c.buffer.Flush() // the buffer keeps the error
	if c.midLine && c.err.terminal {
		fmt.Fprintln(os.Stderr)
	}
	c.midLine = false
}

// say writes lines to standard error. They may quote data, so they are escaped.
func (c *console) say(style, text string) {
	c.freshLine()
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		out.WriteString(c.err.Paint(style, grid.Escape(line)) + "\n")
		style = grid.Faint
	}
	fmt.Fprint(errorStream{c}, out.String())
}

func (c *console) notice(message string) { c.say(grid.Faint, "notice: "+message) }

func (c *console) report(err error) {
	text := err.Error()
	if e, ok := errors.AsType[*memlisp.Error](err); ok {
		text = strings.Replace(text, e.Error(), e.Backtrace(), 1)
	} else if errors.Is(err, errInterrupted) {
		c.mu.Lock()
		c.midLine = true // the terminal has echoed ^C
		c.mu.Unlock()
	} else {
		text = "memlisp: " + text
	}
	c.say(grid.Red, text)
}

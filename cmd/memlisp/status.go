package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/memlisp/memlisp/internal/grid"
)

const (
	statusDelay    = time.Second // quicker work shows nothing
	statusInterval = 100 * time.Millisecond
)

// status is the line on standard error that shows how long work is going.
// The console's mutex guards it.
type status struct {
	form, task  time.Time // when the REPL's form and the measured task began, if they run
	what        string
	done, total int64

	timer   *time.Timer
	visible bool
	paused  bool // the user is being asked for input
}

// progress records how far a task with a known end has come.
func (c *console) progress(what string, done, total int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.status
	s.what, s.done, s.total = what, done, total
	if done >= total {
		s.task = time.Time{}
		c.clearStatus()
	} else if s.task.IsZero() {
		s.task = time.Now()
		c.scheduleStatus()
	}
}

// showRunning shows the time that passes until the returned function is called.
func (c *console) showRunning() (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.form = time.Now()
	c.scheduleStatus()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.status.form = time.Time{}
		c.clearStatus()
	}
}

func (c *console) pauseStatus() (resume func()) {
	pause := func(paused bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.status.paused = paused
		c.clearStatus()
	}
	pause(true)
	return func() { pause(false) }
}

func (c *console) scheduleStatus() {
	if c.status.timer != nil {
		c.status.timer.Reset(statusInterval)
	} else if c.err.terminal {
		c.status.timer = time.AfterFunc(statusInterval, c.drawStatus)
	}
}

func (c *console) drawStatus() {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.status
	began := s.form
	if began.IsZero() {
		began = s.task
	}
	if began.IsZero() {
		return
	}
	c.scheduleStatus()
	elapsed := time.Since(began)
	if elapsed < statusDelay || s.paused || c.midLine || c.buffer.Buffered() > 0 {
		return
	}
	text := fmt.Sprintf("%.1f s  running; Ctrl-C stops it", elapsed.Seconds())
	if !s.task.IsZero() {
		const cells = 20
		filled := int(s.done * cells / s.total)
		text = fmt.Sprintf("%.1f s  %s%s %d%%  %s", elapsed.Seconds(),
			strings.Repeat("█", filled), strings.Repeat("░", cells-filled), s.done*100/s.total, grid.Escape(s.what))
	}
	// Three cells stay free for the echo of ^C, which must not wrap the line.
	fmt.Fprint(os.Stderr, "\r", c.err.Paint(grid.Faint, grid.Clip(text, terminalWidth()-3)), "\x1b[K")
	s.visible = true
}

func (c *console) clearStatus() {
	if c.status.visible {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		c.status.visible = false
	}
}

package editor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The history file holds one quoted form a line. It is ours, not readline's,
// which would split forms into lines and let other users read them.
const (
	historyLimit = 1000
	// Readline cannot redraw a recalled form that is taller than the screen.
	longestRemembered = 4096
)

func (e *Editor) loadHistory() {
	if e.HistoryPath == "" {
		return
	}
	data, err := os.ReadFile(e.HistoryPath)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(e.HistoryPath), 0o700)
	}
	lines := strings.SplitAfter(string(data), "\n")
	if len(lines) > 2*historyLimit {
		lines = lines[len(lines)-historyLimit:]
		err = os.WriteFile(e.HistoryPath, []byte(strings.Join(lines, "")), 0o600)
	}
	e.checkHistory(err)
	for _, line := range lines {
		if form, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			e.offer(form)
		}
	}
}

// offer lets the arrow keys and Ctrl-R find form.
func (e *Editor) offer(form string) {
	_ = e.rl.SaveHistory(strings.ReplaceAll(form, "\n", string(newlineMark))) // readline has no file to fail on
}

func (e *Editor) remember(form string) {
	// An empty entry ends the browsing; otherwise readline would save the
	// recalled line in place of the form.
	e.offer("")
	if len(form) > longestRemembered {
		return
	}
	e.offer(form)
	if e.HistoryPath == "" {
		return
	}
	file, err := os.OpenFile(e.HistoryPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(strconv.Quote(form) + "\n")
		err = errors.Join(err, file.Close())
	}
	e.checkHistory(err)
}

// checkHistory gives up the file after an error; the session goes on.
func (e *Editor) checkHistory(err error) {
	if err != nil {
		e.Notice("history is not being saved: " + err.Error())
		e.HistoryPath = ""
	}
}

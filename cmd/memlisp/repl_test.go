//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
)

const (
	ctrlC, ctrlD, ctrlU = "\x03", "\x04", "\x15"
	up, left            = "\x1b[A", "\x1b[D"
	// The editor asks for pastes to be marked just before it shows a prompt.
	reading = "\x1b[?2004h"
)

func paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// A terminal is the REPL running in a pseudo-terminal.
type terminal struct {
	*testing.T
	cmd  *exec.Cmd
	file *os.File

	mu     sync.Mutex
	unread string
}

func startREPL(t *testing.T, home string, width uint16, env ...string) *terminal {
	t.Parallel()
	return restartREPL(t, home, width, env...)
}

func restartREPL(t *testing.T, home string, width uint16, env ...string) *terminal {
	cmd := exec.Command("memlisp")
	cmd.Env = append([]string{"HOME=" + home, "TERM=xterm"}, env...)
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: width})
	if err != nil {
		t.Fatal(err)
	}
	tt := &terminal{T: t, cmd: cmd, file: file}
	t.Cleanup(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), file.Close() }) // it may have ended already
	go func() {
		for buffer := make([]byte, 32<<10); ; {
			n, err := file.Read(buffer)
			tt.mu.Lock()
			tt.unread += string(buffer[:n])
			tt.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
	tt.awaitPrompt()
	return tt
}

func (tt *terminal) send(keys string) {
	if _, err := tt.file.WriteString(keys); err != nil {
		tt.Fatal(err)
	}
}

// await waits for text to be written, and returns what came before it.
func (tt *terminal) await(text string) string {
	tt.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(time.Millisecond) {
		tt.mu.Lock()
		before, after, found := strings.Cut(tt.unread, text)
		if found {
			tt.unread = after
		}
		tt.mu.Unlock()
		if found {
			return before
		}
		if time.Now().After(deadline) {
			tt.Fatalf("%q never came after %q", text, before[max(0, len(before)-1000):])
		}
	}
}

// awaitPrompt waits until keys are read, and returns the output before that.
func (tt *terminal) awaitPrompt() string {
	tt.Helper()
	before := tt.await(reading)
	tt.await("\x1b[2K\r") // readline draws the line once the terminal is raw
	return before
}

var (
	lineRedrawn = regexp.MustCompile(`[^\n]*\x1b\[2K\r`)
	invisible   = regexp.MustCompile(`\x1b\[[?\d;]*[a-zA-Z]|\r| \x08`)
)

// visible returns what output leaves on the screen, if no line wraps.
func visible(output string) string {
	return invisible.ReplaceAllString(lineRedrawn.ReplaceAllString(output, ""), "")
}

// enter types keys, and expects the screen to show want by the next prompt.
func (tt *terminal) enter(keys, want string) {
	tt.Helper()
	tt.send(keys)
	if got := visible(tt.awaitPrompt()); !strings.Contains(got, want) {
		tt.Fatalf("after %q the screen shows\n%s\nwant\n%s", keys, got, want)
	}
}

func (tt *terminal) leave() {
	tt.send(ctrlD)
	if err := tt.cmd.Wait(); err != nil {
		tt.Fatal(err)
	}
}

func TestFormsOnSeveralLines(t *testing.T) {
	tt := startREPL(t, t.TempDir(), 80)
	tt.enter("(define (f x) ; a comment )\r", "")
	tt.enter("(list x #\\(\r", "    (list x")
	tt.enter("\"a)\r", "          \"a)")
	tt.enter("b\"))\r", "")
	tt.enter("(f 1)\r", "\n"+`(1 #\( "a)\nb")`+"\n")
	tt.enter("(car $_)\r", "\n1\n")
	tt.enter("(display \"no line end\")\r", "\nno line end\n")
	tt.enter("(unfinished\r", "")
	tt.enter(ctrlC, "^C")
	tt.enter("(+ 1 2)\r", "\n3\n")
	tt.leave()
}

func TestErrorsLeaveTheSession(t *testing.T) {
	tt := startREPL(t, t.TempDir(), 80)
	tt.enter("(define kept 1)\r", "")
	tt.enter("(car kept)\r", "car: expected a pair, got 1")
	tt.enter(")\r", "repl-3:1:1")
	tt.enter("help\r", "searches all help")
	tt.enter("exit\r", "(exit) or Ctrl-D leaves")
	tt.enter(",time\r", "timing is on")
	tt.enter("(+ kept 1)\r", " ms\n")
	tt.send("(exit 5)\r")
	if _ = tt.cmd.Wait(); tt.cmd.ProcessState.ExitCode() != 5 {
		t.Errorf("it ended with %v", tt.cmd.ProcessState)
	}
}

func TestHistoryKeepsWholeFormsPrivately(t *testing.T) {
	home := t.TempDir()
	tt := startREPL(t, home, 80)
	tt.enter("(+ 40 ; comment\r", "")
	tt.enter("2)\r", "\n42\n")
	tt.enter(up+"\r", "\n42\n")
	tt.leave()
	if info, err := os.Stat(filepath.Join(home, ".memlisp_history")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the history file is %v, %v", info, err)
	}
	tt = restartREPL(t, home, 80)
	tt.enter(up+left+"0\r", "↵   20)\n60\n")
}

func TestCompletion(t *testing.T) {
	tt := startREPL(t, t.TempDir(), 120)
	tt.enter(`(define my-variable 1) (create-table "shop" "sales" '(("Unit Price" float) (quantity int)))`+"\r", "")
	for typed, want := range map[string]string{
		"(string-appe": "(string-append", "my-v": "my-variable", `"sal`: `"sales`, `"Unit P`: `"Unit Price`, "'(quanti": "'(quantity",
	} {
		tt.send(typed + "\t")
		tt.await(want[len(want)-3:])
		tt.enter(ctrlC, "> "+want+"^C")
	}
	tt.send("(hash-table-u\t")
	tt.await("hash-table-u")
	tt.send("p\t")
	tt.await("hash-table-update!")
}

func TestPasting(t *testing.T) {
	var definitions strings.Builder
	for i := range 400 {
		fmt.Fprintf(&definitions, "(define\t(f%d)\t\"a\tb\")\r", i)
	}
	const check = `(length (filter (lambda (i) (equal? "a\tb" ((eval (string->symbol (concat "f" i)))))) (iota 400)))` + "\r"
	t.Run("marked", func(t *testing.T) {
		tt := startREPL(t, t.TempDir(), 200)
		tt.enter(paste(definitions.String()), "(f399)")
		tt.enter(check, "\n400\n")
		// The last line waits for Enter, and control characters are not keys.
		tt.enter("(list )"+left+paste("1\r\n"+ctrlU+"2"), "(list 1\n")
		tt.enter("\r", "\n(1 2)\n")
	})
	t.Run("unmarked", func(t *testing.T) {
		tt := startREPL(t, t.TempDir(), 200)
		tt.send(definitions.String() + check)
		tt.await("\x1b[?2004l400\r\n")
	})
}

func TestCtrlCStopsTheFormAndKeepsTheSession(t *testing.T) {
	tt := startREPL(t, t.TempDir(), 200)
	tt.enter(`(define (spin) (print 'spin 'ning) (let loop () (loop))) (define t (make-table '(n) (map list (iota 1000))))`+"\r", "")
	for _, keys := range []string{
		"(guard (e (#t 0)) (spin))\r",
		"(scan nil t '() (lambda () #t) '(n) (lambda (n) (spin)))\r",
		paste("(spin)\r(set! t 0)\r"),
	} {
		tt.send(keys)
		tt.await("spinning")
		tt.enter(ctrlC, "interrupted")
		tt.enter("(row-count t)\r", "\n1000\n")
	}
	// This scan runs on several threads. After a second it shows that it is running.
	tt.send("(scan nil t '(n) (lambda (n) (let loop () (loop))) '(n) list)\r")
	tt.await("Ctrl-C stops it")
	tt.enter(ctrlC, "interrupted")
	tt.leave()
}

func TestTablesFitAndColourObeysNoColor(t *testing.T) {
	tt := startREPL(t, t.TempDir(), 200, "NO_COLOR=1")
	tt.enter(`(define t (make-table '(name n other) '(("a long, long, long name" 1 2))))`+"\r", "")
	if err := pty.Setsize(tt.file, &pty.Winsize{Rows: 40, Cols: 20}); err != nil {
		t.Fatal(err)
	}
	tt.send("t\r")
	output := tt.awaitPrompt()
	if regexp.MustCompile(`\x1b\[[\d;]*m`).MatchString(output) || !strings.Contains(visible(output), "\na long, long, …    1\n1 row; 1 more\n") {
		t.Errorf("got %q", output)
	}
}

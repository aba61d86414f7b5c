package editor

import (
	"bufio"
	"io"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

// The control sequences of xterm's bracketed paste mode.
const (
	reportPastes        = "\x1b[?2004h"
	stopReportingPastes = "\x1b[?2004l"
	pasteStart          = "\x1b[200~"
	pasteEnd            = "\x1b[201~"
)

// A keyboard stands between the terminal and readline, which would take pasted
// text for keys. Readline gets one pasteMark for each paste.
type keyboard struct {
	in      *bufio.Reader
	pastes  chan string // the text of each mark handed out
	waiting atomic.Bool // more input had already arrived with the last key
}

func newKeyboard(in io.Reader) *keyboard {
	// Readline reads one key ahead of the one it is handling.
	return &keyboard{in: bufio.NewReader(in), pastes: make(chan string, 2)}
}

// Read yields one key. Readline's buffer always has room for it.
func (k *keyboard) Read(p []byte) (int, error) {
	key, err := k.next()
	k.waiting.Store(k.in.Buffered() > 0)
	return copy(p, key), err
}

func (k *keyboard) next() (string, error) {
	r, _, err := k.in.ReadRune()
	switch {
	case err != nil:
		return "", err
	case r == '\x1b' && k.skip(pasteStart[1:]):
		return k.paste(k.readPaste()), nil
	case r == '\t' && k.in.Buffered() > 0 && !k.startsWith("\t"):
		// Nobody types this fast: the terminal pastes without saying so.
		return k.paste("\t"), nil
	case r == '\r':
		k.skip("\n")
	case r == 0: // how Linux passes on a Ctrl-D that was typed before the prompt
		r = '\x04'
	case r == pasteMark:
		r = utf8.RuneError
	}
	return string(r), nil
}

// startsWith reports whether the input that has already arrived begins with s.
func (k *keyboard) startsWith(s string) bool {
	ahead, _ := k.in.Peek(min(len(s), k.in.Buffered()))
	return string(ahead) == s
}

func (k *keyboard) skip(s string) bool {
	if !k.startsWith(s) {
		return false
	}
	_, err := k.in.Discard(len(s))
	return err == nil
}

// readPaste returns the text up to the end marker, without control characters
// other than tabs and line feeds.
func (k *keyboard) readPaste() string {
	var raw strings.Builder
	for !strings.HasSuffix(raw.String(), pasteEnd) {
		part, err := k.in.ReadString('~')
		raw.WriteString(part)
		if err != nil {
			break // the next read reports it
		}
	}
	text := strings.NewReplacer(pasteEnd, "", "\r\n", "\n", "\r", "\n").Replace(raw.String())
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			return -1
		}
		return r
	}, text)
}

// paste queues text and returns the keys that make readline take it.
func (k *keyboard) paste(text string) string {
	k.pastes <- text
	if strings.Contains(text, "\n") {
		return string(pasteMark) + "\r"
	}
	return string(pasteMark)
}

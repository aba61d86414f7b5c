package lisp

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// NewInputPort returns a port that reads r, and that closes closer unless it is
// nil. name stands for it in read errors.
func NewInputPort(t *Thread, name string, r io.Reader, closer io.Closer, binary bool) *Port {
	p := NewStringPort(t, "", binary)
	p.source, p.closer, p.place.File = r, closer, name
	return p
}

// NewStringPort returns a port that reads s.
func NewStringPort(t *Thread, s string, binary bool) *Port {
	t.Alloc(portSize)
	return &Port{input: true, binary: binary, buffer: bytesOf(s), place: Pos{Line: 1, Col: 1}}
}

// An arrival is the outcome of one Read.
type arrival struct {
	n   int
	err error
}

// unread returns the input that has been fetched and not consumed.
func (p *Port) unread() string { return frozenBytes(p.buffer[p.consumed:]) }

// fetch adds to the unread input, and reports false at the end of the source.
// It reads on another goroutine, so that a cancellation ends the wait for a
// terminal or a pipe. The next fetch then takes up that Read.
func (p *Port) fetch(t *Thread) bool {
	for p.source != nil {
		if p.arriving == nil {
			if cap(p.buffer)-len(p.buffer) < chunkLength/8 {
				p.reserve(t, 2*chunkLength)
			}
			arriving, source, room := make(chan arrival, 1), p.source, p.buffer[len(p.buffer):cap(p.buffer)]
			p.arriving = arriving
			go func() {
				n, err := source.Read(room)
				arriving <- arrival{n, err}
			}()
		}
		select {
		case <-t.Context().Done():
			Check(context.Cause(t.Context()))
		case got := <-p.arriving:
			p.buffer, p.arriving = p.buffer[:len(p.buffer)+got.n], nil
			if errors.Is(got.err, io.EOF) {
				p.source = nil
			} else {
				CheckFile(got.err)
			}
			if got.n > 0 {
				return true
			}
		}
	}
	return false
}

// consume skips n unread bytes and returns them. They share the port's buffer.
func (p *Port) consume(n int) string {
	s := scanner{text: p.unread()[:n], at: n, place: p.place}
	p.place = s.pos()
	p.consumed += n
	return s.text
}

// Ready reports whether reading the input port p would not wait. Only the
// host's standard input may.
func (p *Port) Ready() bool {
	p.checkOpen()
	return p.unread() != "" || p.source == nil || p.closer != nil
}

// Peek returns the next n bytes of the input port p, or fewer at its end. The
// result shares the port's buffer.
func (p *Port) Peek(t *Thread, n int) string {
	p.checkOpen()
	for len(p.unread()) < n && p.fetch(t) {
	}
	return p.unread()[:min(n, len(p.unread()))]
}

// Take consumes what Peek returns.
func (p *Port) Take(t *Thread, n int) string { return p.consume(len(p.Peek(t, n))) }

// PeekChars is Peek for n characters.
func (p *Port) PeekChars(t *Thread, n int) string {
	p.checkOpen()
	end := 0
	for ; n > 0; n-- {
		for !utf8.FullRuneInString(p.unread()[end:]) && p.fetch(t) {
		}
		_, size := utf8.DecodeRuneInString(p.unread()[end:])
		if size == 0 {
			break
		}
		end += size
	}
	return p.unread()[:end]
}

// ReadLine consumes a line that ends in LF, CRLF, CR or the end of the input,
// and returns it without that. The result shares the port's buffer.
func (p *Port) ReadLine(t *Thread) (string, bool) {
	p.checkOpen()
	for searched := 0; ; {
		if i := strings.IndexAny(p.unread()[searched:], "\r\n"); i >= 0 {
			end, ending := searched+i, 1
			if p.unread()[end] == '\r' && p.Peek(t, end+2)[end:] == "\r\n" {
				ending = 2
			}
			p.place.Line, p.place.Col = p.place.Line+1, 1
			line := p.unread()[:end]
			p.consumed += end + ending
			return line, true
		}
		if searched = len(p.unread()); !p.fetch(t) {
			return p.consume(searched), searched > 0
		}
	}
}

// Read consumes a datum, or returns EOF. After a syntax error the port stands
// behind the offending text.
func (p *Port) Read(t *Thread) Value {
	p.checkOpen()
	r := reader{thread: t, foldCase: p.foldCase,
		text: p.unread(), place: p.place, more: func() string {
			p.fetch(t)
			return p.unread()
		}}
	defer func() { p.place, p.consumed, p.foldCase = r.pos(), p.consumed+r.at, r.foldCase }()
	if it, ok := r.read(); ok {
		return it.datum
	}
	return EOF
}

package exchange

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/persist/infer"
)

const (
	// MaxRowBytes is the most text that one row, and so one cell, may have.
	MaxRowBytes = 64 << 20
	// blockBytes is small enough for a block and its vectors to stay in cache.
	blockBytes = 256 << 10
	// columnBytes gives a wide file's blocks enough rows to repay what each column costs.
	columnBytes = 512
)

// A Stream is the text of one file, in UTF-8 if it is valid.
type Stream struct {
	// Name is what messages call the file.
	Name string

	text    io.Reader
	file    io.Closer
	ahead   []byte // read, and not yet given out
	atEnd   bool
	skipped int // lines before the first block
}

func openStream(in *files.Input, r *Request, done *atomic.Int64) (*Stream, error) {
	content, err := in.Open(done)
	if err != nil {
		return nil, err
	}
	var fallback transform.Transformer = transform.Nop
	if r.Encoding != nil && r.Encoding != unicode.UTF8 {
		fallback = r.Encoding.NewDecoder()
	}
	text := transform.NewReader(bufio.NewReaderSize(content, 64<<10), unicode.BOMOverride(fallback))
	return &Stream{Name: in.Name, text: text, file: content}, nil
}

// fill reads until buf has n bytes or the text ends.
func (s *Stream) fill(buf []byte, n int) ([]byte, error) {
	buf = slices.Grow(buf, max(n-len(buf), 0)+infer.Padding)
	for len(buf) < n && !s.atEnd {
		got, err := s.text.Read(buf[len(buf):n])
		buf = buf[:len(buf)+got]
		if s.atEnd = errors.Is(err, io.EOF); err != nil && !s.atEnd {
			return buf, err
		}
	}
	return buf, nil
}

// Peek returns at least the next n bytes, or else all that are left and true.
func (s *Stream) Peek(n int) (text []byte, all bool, err error) {
	s.ahead, err = s.fill(s.ahead, n)
	return s.ahead, s.atEnd, err
}

// Skip drops the first n bytes of what Peek returned.
func (s *Stream) Skip(n int) {
	s.skipped += CountLines(s.ahead[:n])
	s.ahead = s.ahead[n:]
}

// Line returns the number of lines that were skipped.
func (s *Stream) Line() int { return s.skipped }

// A Block is some whole rows of a file.
type Block struct {
	// Text has infer.Padding bytes of spare capacity. A layout may change it.
	Text []byte
	// First and Last say that the block starts or ends the file.
	First, Last bool
	// Overlong says that no row ends within MaxRowBytes, so Text is cut short.
	Overlong bool
}

// next reads the next block into the memory of b.
func (s *Stream) next(b *Block, opening Opening) (err error) {
	b.Text = append(b.Text[:0], s.ahead...)
	for size := max(blockBytes, columnBytes*len(opening.Names)); ; size = min(4*size, MaxRowBytes) {
		if b.Text, err = s.fill(b.Text, size); err != nil {
			return err
		}
		end := len(b.Text)
		if !s.atEnd {
			end = opening.Layout.Cut(b.Text)
		}
		if b.Last, b.Overlong = s.atEnd, end == 0 && size == MaxRowBytes; b.Overlong {
			return nil
		}
		if end > 0 || b.Last {
			b.Text, s.ahead = b.Text[:end], append(s.ahead[:0], b.Text[end:]...)
			return nil
		}
	}
}

// CountLines counts line ends: LF, CRLF and CR.
func CountLines(text []byte) int {
	lines := bytes.Count(text, []byte("\n"))
	if bytes.IndexByte(text, '\r') >= 0 {
		lines += bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	}
	return lines
}

// CheckUTF8 returns an error at the first line of text that is not UTF-8.
func CheckUTF8(text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	at := 0
	for {
		c, size := utf8.DecodeRune(text[at:])
		if c == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	return ErrorAt(CountLines(text[:at])+1,
		`the text is not UTF-8 (byte 0x%02X); name its encoding, as in 'encoding "windows-1252"`, text[at])
}

package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/infer"
)

// A splitter takes rows of text apart. It undoes escapes in place.
type splitter struct {
	text      []byte // followed by a line end and padding, which stop every loop
	end       int
	at        int
	line      int // lines that have ended
	separator byte
	// formulas says that an apostrophe before a formula is an escape.
	formulas bool
}

func newSplitter(text []byte, separator byte, formulas bool) splitter {
	end, padding := len(text), [infer.Padding]byte{'\n'}
	text = append(text, padding[:]...)
	return splitter{text: text, end: end, separator: separator, formulas: formulas}
}

func (s *splitter) more() bool { return s.at < s.end }

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// row appends the cells of the next row to spans.
func (s *splitter) row(spans []infer.Span) ([]infer.Span, error) {
	text, at, separator := s.text, s.at, s.separator
	separators := uint64(separator) * ones
	for {
		// Find the first byte that is a separator, or comes no later than the
		// apostrophe: a line end, a space, a quote. Most cells have no other.
		w := binary.LittleEndian.Uint64(text[at : at+8])
		x := w ^ separators
		end := at + bits.TrailingZeros64(((x-ones)&^x|(w-('\''+1)*ones)&^w)&highs)/8
		span := infer.Span{Start: int32(at), End: int32(end)}
		c := text[end]
		if c != separator && c != '\n' {
			var err error
			if span, end, err = s.cell(at, end); err != nil {
				return spans, err
			}
			c = text[end]
		}
		spans, at = append(spans, span), end+1
		if c != separator {
			if c == '\r' && text[at] == '\n' {
				at++
			}
			s.at = at
			s.line++
			return spans, nil
		}
	}
}

// cell reads any cell, which starts at start and does not end before from. It
// returns the place of the separator or line end after it.
func (s *splitter) cell(start, from int) (infer.Span, int, error) {
	text := s.text
	for isPadding(text[start], s.separator) {
		start++
	}
	if text[start] == '"' {
		return s.quoted(start)
	}
	after := s.cellEnd(max(start, from))
	end := after
	for end > start && isPadding(text[end-1], s.separator) {
		end--
	}
	return s.span(start, end, false), after, nil
}

func isPadding(c, separator byte) bool { return (c == ' ' || c == '\t') && c != separator }

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func (s *splitter) cellEnd(at int) int {
	text, separators := s.text, uint64(s.separator)*ones
	for {
		w := binary.LittleEndian.Uint64(text[at : at+8])
		x := w ^ separators
		found := ((x-ones)&^x | (w-('\r'+1)*ones)&^w) & highs
		if found == 0 {
			at += 8
			continue
		}
		at += bits.TrailingZeros64(found) / 8
		if text[at] == s.separator || isLineEnd(text[at]) {
			return at
		}
		at++
	}
}

func (s *splitter) span(start, end int, quoted bool) infer.Span {
	if s.formulas && s.text[start] == '\'' && needsApostrophe(string(s.text[start:end])) {
		start++
	}
	return infer.Span{Start: int32(start), End: int32(end), Quoted: quoted}
}

// nextInQuotes returns the place of the next quote, or of a byte that may be a line end.
func nextInQuotes(text []byte, at int) int {
	for ; ; at += 8 {
		w := binary.LittleEndian.Uint64(text[at : at+8])
		x := w ^ '"'*ones
		if found := ((x-ones)&^x | (w-('\r'+1)*ones)&^w) & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
}

func (s *splitter) quoted(open int) (infer.Span, int, error) {
	text, start, firstLine := s.text, open+1, s.line+1
	end, from := start, start // text[start:end] is unescaped; it goes on at from
	for at := start; ; at++ {
		at = nextInQuotes(text, at)
		switch c := text[at]; {
		case at >= s.end:
			s.at = s.end
			return infer.Span{}, 0, exchange.ErrorAt(firstLine, "the quote that opens %s is never closed", s.excerpt(start))
		case c == '\n' || c == '\r' && text[at+1] != '\n':
			s.line++
		case c == '"' && text[at+1] == '"':
			at++
			end += copy(text[end:], text[from:at])
			from = at + 1
		case c == '"':
			if end != from {
				copy(text[end:], text[from:at])
			}
			end += at - from
			for at++; isPadding(text[at], s.separator); {
				at++
			}
			if text[at] != s.separator && !isLineEnd(text[at]) {
				return infer.Span{}, 0, s.afterQuote(firstLine, start, end, at)
			}
			return s.span(start, end, true), at, nil
		}
	}
}

func (s *splitter) afterQuote(firstLine, start, end, at int) error {
	s.at = at
	if firstLine <= s.line {
		return exchange.ErrorAt(firstLine, "the quote that opens %s is not closed: the next one, %d lines on, is in the middle of a cell",
			s.excerpt(start), s.line+1-firstLine)
	}
	return exchange.ErrorAt(firstLine, `the quoted cell %s is followed by %s; a quote inside quotes must be doubled ("")`,
		infer.Quote(string(s.text[start:end])), s.excerpt(at))
}

// excerpt quotes the rest of a line.
func (s *splitter) excerpt(at int) string {
	rest := s.text[at:]
	return infer.Quote(string(rest[:min(bytes.IndexAny(rest, "\r\n"), 100)]))
}

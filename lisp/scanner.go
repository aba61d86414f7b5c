package lisp

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ErrIncomplete is the cause of a read error for text that ends inside a datum,
// so that more text could still make it right.
var ErrIncomplete = errors.New("the input ends inside a datum")

// A scanner splits text into the smallest pieces of the syntax.
type scanner struct {
	text string
	at   int
	// more, if set, returns text with further input after it, or as it is at the end.
	more func() string

	// Positions are worked out on demand: place is that of text[placeAt].
	place   Pos
	placeAt int
}

const endOfText = -1

// byteAt returns the byte that lies ahead bytes from here, or endOfText.
func (s *scanner) byteAt(ahead int) int {
	if at := s.at + ahead; at < len(s.text) {
		return int(s.text[at])
	}
	return s.fetchByte(ahead)
}

func (s *scanner) fetchByte(ahead int) int {
	for s.at+ahead >= len(s.text) {
		had := len(s.text)
		if s.more != nil {
			s.text = s.more()
		}
		if len(s.text) == had {
			return endOfText
		}
	}
	return int(s.text[s.at+ahead])
}

// peek returns the next character and its size, or endOfText and 0.
func (s *scanner) peek() (rune, int) {
	switch b := s.byteAt(0); {
	case b == endOfText:
		return endOfText, 0
	case b < utf8.RuneSelf:
		return rune(b), 1
	}
	for !utf8.FullRuneInString(s.text[s.at:]) && s.byteAt(len(s.text)-s.at) != endOfText {
	}
	return utf8.DecodeRuneInString(s.text[s.at:])
}

// accept skips prefix if the text goes on with it.
func (s *scanner) accept(prefix string) bool {
	for i := range len(prefix) {
		if s.byteAt(i) != int(prefix[i]) {
			return false
		}
	}
	s.at += len(prefix)
	return true
}

func (s *scanner) pos() Pos {
	text, line, col := s.text[:s.at], s.place.Line, s.place.Col
	for i := s.placeAt; i < len(text); i++ {
		switch b := text[i]; {
		case b != '\n' && b != '\r':
			if utf8.RuneStart(b) {
				col++
			}
		case b == '\r' || i == 0 || text[i-1] != '\r':
			line, col = line+1, 1
		}
	}
	s.placeAt, s.place.Line, s.place.Col = s.at, line, col
	return Pos{s.place.File, line, col}
}

func readError(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Proc: "read", Message: fmt.Sprintf(format, args...), Class: ReadError}
}

func incomplete(pos Pos, what string) *Error {
	err := readError(pos, "the input ends before %s", what)
	err.Cause = ErrIncomplete
	return err
}

const byteOrderMark = '\uFEFF'

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark }

func isDelimiter(r rune) bool {
	switch r {
	case endOfText, ' ', '(', ')', '[', ']', '"', ';', '|':
		return true
	}
	return isSpace(r)
}

// A byteSet holds ASCII characters that a loop may pass without decoding them.
type byteSet [256]bool

func bytesWhere(holds func(rune) bool) *byteSet {
	var set byteSet
	for r := range rune(utf8.RuneSelf) {
		set[r] = holds(r)
	}
	return &set
}

var (
	spaceBytes   = bytesWhere(isSpace)
	wordBytes    = bytesWhere(func(r rune) bool { return !isDelimiter(r) })
	commentBytes = bytesWhere(func(r rune) bool { return r != '\n' && r != '\r' })
	quotedBytes  = bytesWhere(func(r rune) bool { return !strings.ContainsRune("\"|\\\r", r) })
)

// skip consumes the members of set that come next, as far as the text has arrived.
func (s *scanner) skip(set *byteSet) string {
	rest, n := s.text[s.at:], 0
	for n < len(rest) && set[rest[n]] {
		n++
	}
	s.at += n
	return rest[:n]
}

// skipSpace skips white space and all comments except #;.
func (s *scanner) skipSpace() {
	for {
		s.skip(spaceBytes)
		if b := s.byteAt(0); b == '(' || b == ')' || b > ';' && b < utf8.RuneSelf {
			return
		}
		switch r, size := s.peek(); {
		case isSpace(r):
			s.at += size
		case r == ';', r == '#' && (s.accept("#!/") || s.accept("#! ")):
			for b := s.byteAt(0); b != endOfText && b != '\n' && b != '\r'; b = s.byteAt(0) {
				s.at++
				s.skip(commentBytes)
			}
		case r == '#' && s.byteAt(1) == '|':
			s.skipComment("#|", "|#", true)
		case r == '/' && s.byteAt(1) == '*':
			s.skipComment("/*", "*/", false)
		default:
			return
		}
	}
}

func (s *scanner) skipComment(opener, closer string, nests bool) {
	start := s.pos()
	s.accept(opener)
	for depth := 1; depth > 0; {
		switch {
		case s.accept(closer):
			depth--
		case nests && s.accept(opener):
			depth++
		case s.byteAt(0) == endOfText:
			panic(incomplete(start, "this comment is closed with "+closer))
		default:
			s.at++
		}
	}
}

// next consumes a character of a word or a string, which must be UTF-8.
func (s *scanner) next() rune {
	r, size := s.peek()
	s.at += size
	if r == utf8.RuneError && size == 1 {
		panic(readError(s.pos(), "the text is not UTF-8: it has the byte 0x%02X", s.text[s.at-1]))
	}
	return r
}

// word consumes the text up to the next delimiter.
func (s *scanner) word() string {
	start := s.at
	s.skip(wordBytes)
	for r, _ := s.peek(); !isDelimiter(r); r, _ = s.peek() {
		s.next()
	}
	return s.text[start:s.at]
}

// excerpt shortens a word for a message, and escapes what a terminal would obey.
func excerpt(word string) string {
	quoted := strconv.Quote(fmt.Sprintf("%.40s", word))
	return quoted[1 : len(quoted)-1]
}

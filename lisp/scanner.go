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
	for ; s.placeAt < s.at; s.placeAt++ {
		switch b := s.text[s.placeAt]; {
		case b == '\n' && s.placeAt > 0 && s.text[s.placeAt-1] == '\r':
		case b == '\n' || b == '\r':
			s.place.Line, s.place.Col = s.place.Line+1, 1
		case utf8.RuneStart(b):
			s.place.Col++
		}
	}
	return s.place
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
	case endOfText, '(', ')', '[', ']', '"', ';', '|':
		return true
	}
	return isSpace(r)
}

// skipSpace skips white space and all comments except #;.
func (s *scanner) skipSpace() {
	for {
		switch r, size := s.peek(); {
		case isSpace(r):
			s.at += size
		case r == ';', r == '#' && (s.accept("#!/") || s.accept("#! ")):
			for b := s.byteAt(0); b != endOfText && b != '\n' && b != '\r'; b = s.byteAt(0) {
				s.at++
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
	for r, _ := s.peek(); !isDelimiter(r); r, _ = s.peek() {
		s.next()
	}
	return s.text[start:s.at]
}

// The letters that follow a backslash, and what each stands for.
const (
	escapeLetters = `abtnr"\|`
	escapedBytes  = "\a\b\t\n\r\"\\|"
)

// rawByte + b is the escape for a byte b that is not UTF-8, which a string from
// the host may hold. No character has such a number: they are surrogates.
const rawByte = 0xDC00

// quoted consumes a string or a symbol between bars, and returns a new string.
func (s *scanner) quoted() string {
	start := s.pos()
	quote := s.next()
	var text strings.Builder
	for {
		switch r := s.next(); r {
		case quote:
			return text.String()
		case endOfText:
			panic(incomplete(start, "this "+string(quote)+" is closed"))
		case '\\':
			s.escape(&text)
		case '\r':
			s.accept("\n")
			text.WriteByte('\n')
		default:
			text.WriteRune(r)
		}
	}
}

func (s *scanner) escape(text *strings.Builder) {
	pos := s.pos()
	pos.Col--
	skipBlanks := func() {
		for s.accept(" ") || s.accept("\t") {
		}
	}
	r, _ := s.peek()
	if i := strings.IndexRune(escapeLetters, r); i >= 0 {
		s.at++
		text.WriteByte(escapedBytes[i])
		return
	}
	if s.accept("x") || s.accept("X") {
		s.hexEscape(text, pos)
		return
	}
	skipBlanks()
	if !s.accept("\r\n") && !s.accept("\n") && !s.accept("\r") && s.byteAt(0) != endOfText {
		panic(readError(pos, `unknown escape \%c; write \\ for a backslash`, r))
	}
	skipBlanks()
}

func (s *scanner) hexEscape(text *strings.Builder, pos Pos) {
	start := s.at
	for unicode.Is(unicode.ASCII_Hex_Digit, rune(s.byteAt(0))) {
		s.at++
	}
	code, err := strconv.ParseInt(s.text[start:s.at], 16, 32)
	switch closed := s.accept(";"); {
	case !closed && s.byteAt(0) == endOfText:
	case closed && err == nil && utf8.ValidRune(rune(code)):
		text.WriteRune(rune(code))
	case closed && err == nil && rawByte+utf8.RuneSelf <= code && code <= rawByte+0xFF:
		text.WriteByte(byte(code))
	default:
		panic(readError(pos, `expected the hexadecimal code of a character and a semicolon after \x, as in \x3bb;`))
	}
}

var charNames = []struct {
	name string
	char rune
}{
	{"alarm", '\a'}, {"backspace", '\b'}, {"delete", 0x7F}, {"escape", 0x1B}, {"newline", '\n'},
	{"null", 0}, {"return", '\r'}, {"space", ' '}, {"tab", '\t'},
}

// char consumes what follows #\.
func (s *scanner) char(pos Pos) rune {
	start := s.at
	first := s.next()
	if first == endOfText {
		panic(incomplete(pos, "this character"))
	}
	if isDelimiter(first) || s.word() == "" {
		return first
	}
	name := s.text[start:s.at]
	for _, c := range charNames {
		if strings.EqualFold(name, c.name) {
			return c.char
		}
	}
	if first == 'x' || first == 'X' {
		if code, err := strconv.ParseUint(name[1:], 16, 31); err == nil && utf8.ValidRune(rune(code)) {
			return rune(code)
		}
	}
	panic(readError(pos, `unknown character #\%s`, excerpt(name)))
}

// excerpt shortens a word for a message, and escapes what a terminal would obey.
func excerpt(word string) string {
	quoted := strconv.Quote(fmt.Sprintf("%.40s", word))
	return quoted[1 : len(quoted)-1]
}

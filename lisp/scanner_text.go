package lisp

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// How the scanner reads strings and characters.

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
		text.WriteString(s.skip(quotedBytes))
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

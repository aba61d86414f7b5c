package datum

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"unicode/utf8"
)

// maxDigits bounds a JSON integer, because converting one takes quadratic time.
const maxDigits = 100_000

// A SyntaxError says where and why text is not JSON.
type SyntaxError struct {
	Offset int // of the offending byte; the length of the text if that ended too soon
	Reason string
}

func (e *SyntaxError) Error() string { return e.Reason }

// ParseJSON reads one JSON value from the start of text, appends it to dst as a
// cell, and returns how many bytes it read, with the white space around it.
// Integers stay exact. An error is a *SyntaxError.
func ParseJSON(dst, text []byte) ([]byte, int, error) {
	p := jsonParser{out: dst, text: text}
	if err := p.value(0); err != nil {
		return dst, 0, err
	}
	p.peek()
	return p.out, p.at, nil
}

type jsonParser struct {
	out, text []byte
	at        int
}

func (p *jsonParser) fail(reason string) error { return &SyntaxError{p.at, reason} }

func (p *jsonParser) expected(what string) error {
	if p.at == len(p.text) {
		return p.fail("expected " + what + ", but the text ends")
	}
	found, _ := utf8.DecodeRune(p.text[p.at:])
	return p.fail(fmt.Sprintf("expected %s, found %q", what, found))
}

// peek skips white space and returns the byte after it, or 0 at the end.
func (p *jsonParser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// accept steps over c if it is the very next byte.
func (p *jsonParser) accept(c byte) bool {
	found := p.at < len(p.text) && p.text[p.at] == c
	if found {
		p.at++
	}
	return found
}

func (p *jsonParser) value(depth int) error {
	switch c := p.peek(); c {
	case '{':
		return p.container(Object, '}', depth+1)
	case '[':
		return p.container(Vector, ']', depth+1)
	case '"':
		return p.string()
	case 't':
		return p.word("true", True)
	case 'f':
		return p.word("false", False)
	case 'n':
		return p.word("null", Nil)
	default:
		if c != '-' && c-'0' > 9 {
			return p.expected("a value")
		}
		return p.number()
	}
}

func (p *jsonParser) word(spelling string, k Kind) error {
	for i := range len(spelling) {
		if !p.accept(spelling[i]) {
			return p.expected(spelling)
		}
	}
	p.out = AppendKind(p.out, k)
	return nil
}

func (p *jsonParser) container(k Kind, closer byte, depth int) error {
	if depth > MaxDepth {
		return p.fail(ErrTooDeep.Error())
	}
	p.at++
	p.out = AppendKind(p.out, k)
	for more := p.peek() != closer; more; more = p.peek() == ',' && p.accept(',') {
		if k == Object {
			if err := p.key(); err != nil {
				return err
			}
		}
		if err := p.value(depth); err != nil {
			return err
		}
	}
	if !p.accept(closer) {
		return p.expected(fmt.Sprintf("',' or %q", closer))
	}
	p.out = AppendKind(p.out, End)
	return nil
}

func (p *jsonParser) key() error {
	if p.peek() != '"' {
		return p.expected("a key in double quotes")
	}
	if err := p.string(); err != nil {
		return err
	}
	if p.peek() != ':' {
		return p.expected("':'")
	}
	p.at++
	return nil
}

func (p *jsonParser) string() error {
	start, escaped, allBits := p.at, false, byte(0)
	end := start + 1
	for ; end < len(p.text) && p.text[end] != '"' && p.text[end] >= ' '; end++ {
		allBits |= p.text[end]
		if p.text[end] == '\\' {
			escaped = true
			end++
		}
	}
	if p.at = min(end, len(p.text)); !p.accept('"') {
		return p.expected("a closing quote")
	}
	contents := p.text[start+1 : end]
	if allBits >= utf8.RuneSelf && !utf8.Valid(contents) {
		return &SyntaxError{start, "the string is not UTF-8"}
	}
	if !escaped {
		p.out = AppendText(p.out, String, contents)
		return nil
	}
	var unescaped string
	if err := json.Unmarshal(p.text[start:p.at], &unescaped); err != nil {
		return &SyntaxError{start, err.Error()}
	}
	p.out = AppendText(p.out, String, unescaped)
	return nil
}

func (p *jsonParser) digits() bool {
	start := p.at
	for p.at < len(p.text) && p.text[p.at]-'0' <= 9 {
		p.at++
	}
	return p.at > start
}

func (p *jsonParser) number() error {
	start := p.at
	p.accept('-')
	ok := p.accept('0') || p.digits()
	integerEnd := p.at
	if ok && p.accept('.') {
		ok = p.digits()
	}
	if ok && (p.accept('e') || p.accept('E')) {
		_ = p.accept('+') || p.accept('-')
		ok = p.digits()
	}
	if !ok {
		return p.expected("a digit")
	}
	spelling := p.text[start:p.at]
	if p.at > integerEnd || bytes.Equal(spelling, []byte("-0")) {
		f, err := strconv.ParseFloat(string(spelling), 64)
		if err != nil {
			return &SyntaxError{start, "the number is too large for a float"}
		}
		p.out = AppendFloat(p.out, f)
		return nil
	}
	if n, err := strconv.ParseInt(string(spelling), 10, 64); err == nil {
		p.out = AppendInt(p.out, Int, n)
		return nil
	}
	if len(spelling) > maxDigits {
		return &SyntaxError{start, fmt.Sprintf("the integer has more than %d digits", maxDigits)}
	}
	n, _ := new(big.Int).SetString(string(spelling), 10)
	p.out = AppendBig(p.out, n)
	return nil
}

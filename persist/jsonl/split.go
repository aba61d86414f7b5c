package jsonl

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/infer"
)

// A splitter walks the rows of one block. It reads the braces of a row itself,
// and leaves each key and value to package datum.
type splitter struct {
	text []byte
	at   int
	part *exchange.Part
	cell []byte

	line, counted int // line is that of text[counted]
	keys          map[string]*key
	// order holds the keys of the row before, which the next most likely repeats.
	order []*key
}

type key struct {
	spelling []byte // with its quotes
	name     string
	parser   *infer.Parser
	row      int // the last that had the key, from 1
}

func (l layout) Split(block *exchange.Block, part *exchange.Part) (int, error) {
	s := splitter{text: block.Text, part: part, line: 1, keys: map[string]*key{}}
	err := s.rows(l.inArray, block.Last)
	if block.Overlong && (err == nil || s.at >= len(s.text)-8) {
		return 0, exchange.ErrorAt(1, "the row is longer than %d MiB, the limit for a row or cell", exchange.MaxRowBytes>>20)
	}
	return s.lineAt(len(s.text)) - 1, err
}

func (s *splitter) rows(inArray, last bool) error {
	for s.skipSpace() && (!inArray || s.text[s.at] != ']') {
		if err := s.row(); err != nil {
			return err
		}
		if inArray && !s.accept(',') {
			last = true
			break
		}
	}
	switch {
	case !inArray || !last && s.at == len(s.text):
		return nil
	case !s.accept(']'):
		return s.expected("',' or ']'")
	case s.skipSpace():
		return s.expected("nothing after the array")
	}
	return nil
}

// skipSpace reports whether any text is left.
func (s *splitter) skipSpace() bool {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return true
		}
	}
	return false
}

func (s *splitter) accept(c byte) bool {
	found := s.skipSpace() && s.text[s.at] == c
	if found {
		s.at++
	}
	return found
}

func (s *splitter) lineAt(at int) int {
	s.line += exchange.CountLines(s.text[s.counted:at])
	s.counted = at
	return s.line
}

func (s *splitter) fail(cause string) error {
	// The end of the text counts as the end of its last line.
	at := max(min(s.at, len(bytes.TrimRight(s.text, space))), s.counted)
	rest := s.text[at:min(at+100, len(s.text))]
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:end]
	}
	if len(rest) > 0 {
		cause += " at " + infer.Quote(string(rest))
	}
	return exchange.ErrorAt(s.lineAt(at), "%s", cause)
}

func (s *splitter) expected(what string) error {
	if !s.skipSpace() {
		return s.fail("expected " + what + ", but the text ends")
	}
	return s.fail("expected " + what)
}

func (s *splitter) row() error {
	line := s.lineAt(s.at)
	if !s.accept('{') {
		return s.expected("a row, which is a JSON object,")
	}
	for i, more := 0, !s.accept('}'); more; i++ {
		k, err := s.key(i)
		if err != nil {
			return err
		}
		if !s.accept(':') {
			return s.expected("':'")
		}
		if err := s.addValue(k.parser, line); err != nil {
			return s.fail(fmt.Sprintf("column %s: %v", infer.Quote(k.name), err))
		}
		if more = s.accept(','); !more && !s.accept('}') {
			return s.expected("',' or '}'")
		}
	}
	s.part.Rows++
	return nil
}

// addValue reads a value, and gives it to the parser if there is one.
func (s *splitter) addValue(parser *infer.Parser, line int) error {
	if s.skipSpace(); parser != nil {
		parser.PadTo(s.part.Rows)
		if n := parser.AddShortJSON(s.text[s.at:]); n > 0 {
			s.at += n
			return nil
		}
	}
	text, err := s.value()
	if err == nil && parser != nil {
		parser.AddJSON(text, s.cell, line)
	}
	return err
}

// key reads key i of a row.
func (s *splitter) key(i int) (k *key, err error) {
	if !s.skipSpace() || s.text[s.at] != '"' {
		return nil, s.expected("a key in double quotes")
	}
	if i < len(s.order) && bytes.HasPrefix(s.text[s.at:], s.order[i].spelling) {
		k = s.order[i]
		s.at += len(k.spelling)
	} else {
		if k, err = s.lookUpKey(); err != nil {
			return nil, err
		}
		s.order = append(s.order[:i], k)
	}
	if k.row == s.part.Rows+1 {
		return nil, s.fail(fmt.Sprintf("the row has the key %s twice", infer.Quote(k.name)))
	}
	k.row = s.part.Rows + 1
	return k, nil
}

func (s *splitter) lookUpKey() (*key, error) {
	spelling, err := s.value()
	if err != nil {
		return nil, s.fail(err.Error())
	}
	token, _ := datum.NewReader(string(s.cell)).Next() // the parser's cells are whole
	k := s.keys[token.Text]
	if k == nil {
		if len(s.keys) == maxKeys {
			return nil, s.fail(fmt.Sprintf("the rows have more than %d different keys", maxKeys))
		}
		// A column needs a name.
		k = &key{spelling: spelling, name: token.Text, parser: s.part.Column(cmp.Or(token.Text, "unnamed"))}
		s.keys[k.name] = k
	}
	return k, nil
}

// nonFinite are not JSON, but Python and DuckDB write them.
var nonFinite = [...]struct {
	spelling string
	value    float64
}{{"NaN", math.NaN()}, {"Infinity", math.Inf(1)}, {"-Infinity", math.Inf(-1)}}

// value reads a value into s.cell, and returns its text.
func (s *splitter) value() ([]byte, error) {
	rest := s.text[s.at:]
	cell, n, err := datum.ParseJSON(s.cell[:0], rest)
	if err != nil {
		for _, word := range nonFinite {
			if bytes.HasPrefix(rest, []byte(word.spelling)) {
				cell, n, err = datum.AppendFloat(s.cell[:0], word.value), len(word.spelling), nil
			}
		}
	}
	if syntax, ok := errors.AsType[*datum.SyntaxError](err); ok {
		n = syntax.Offset
	}
	s.cell, s.at = cell, s.at+n
	for n > 0 && rest[n-1] <= ' ' {
		n--
	}
	return rest[:n], err
}

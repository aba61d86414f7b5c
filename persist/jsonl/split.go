package jsonl

import (
	"bytes"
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

	line, counted int             // line is that of text[counted]
	keys          map[string]*key // by their cells
	start         key             // stands before the first key of each row
}

type key struct {
	name   string
	parser *infer.Parser
	row    int // the last that had the key, from 1

	// next is the key that followed this one last, and most likely does again.
	// lead is all that stood between this one's value and that one's.
	next *key
	lead []byte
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
	for k := &s.start; ; {
		if k.next != nil && bytes.HasPrefix(s.text[s.at:], k.lead) {
			s.at += len(k.lead)
		} else if more, err := s.readLead(k); !more {
			s.part.Lines = append(s.part.Lines, int32(line))
			return err
		}
		if k = k.next; k.row == s.part.Rows()+1 {
			return s.fail(fmt.Sprintf("the row has the key %s twice", infer.Quote(k.name)))
		}
		k.row = s.part.Rows() + 1
		if err := s.addValue(k.parser, line); err != nil {
			return s.fail(fmt.Sprintf("column %s: %v", infer.Quote(k.name), err))
		}
	}
}

// readLead goes on from the value of k to the next one, unless the row ends.
func (s *splitter) readLead(k *key) (more bool, err error) {
	from, first := s.at, k == &s.start
	switch {
	case first && !s.accept('{'):
		return false, s.expected("a row, which is a JSON object,")
	case s.accept('}'):
		return false, nil
	case !first && !s.accept(','):
		return false, s.expected("',' or '}'")
	case !s.skipSpace() || s.text[s.at] != '"':
		return false, s.expected("a key in double quotes")
	}
	if k.next, err = s.key(); err != nil {
		return false, err
	}
	if !s.accept(':') {
		return false, s.expected("':'")
	}
	k.lead = s.text[from:s.at]
	return true, nil
}

// addValue reads a value, and gives it to the parser if there is one.
func (s *splitter) addValue(parser *infer.Parser, line int) error {
	if s.skipSpace(); parser != nil {
		parser.PadTo(s.part.Rows())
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

var emptyKey = string(datum.AppendText(nil, datum.String, ""))

func (s *splitter) key() (*key, error) {
	if _, err := s.value(); err != nil {
		return nil, s.fail(err.Error())
	}
	if string(s.cell) == emptyKey { // a column needs a name
		s.cell = datum.AppendText(s.cell[:0], datum.String, "unnamed")
	}
	if k := s.keys[string(s.cell)]; k != nil {
		return k, nil
	}
	if len(s.keys) == maxKeys {
		return nil, s.fail(fmt.Sprintf("the rows have more than %d different keys", maxKeys))
	}
	cell := string(s.cell)
	token, _ := datum.NewReader(cell).Next() // the parser's cells are whole
	s.keys[cell] = &key{name: token.Text, parser: s.part.Column(token.Text)}
	return s.keys[cell], nil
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

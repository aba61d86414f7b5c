package datum

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/memlisp/memlisp/internal/calendar"
)

var (
	errDottedPair   = errors.New("JSON cannot hold a dotted pair; for an object, use a hash table")
	errCompositeKey = errors.New("JSON cannot hold a key that is a list, vector or hash table")
)

// AppendJSON appends a cell as compact JSON. Lists and bytes become arrays.
// Symbols, characters, dates, timestamps, durations and all keys become strings.
// A NaN, an infinity, a dotted pair and a container used as a key are errors.
func AppendJSON(dst []byte, cell string) ([]byte, error) {
	r := NewReader(cell)
	t, err := r.Next()
	if err != nil {
		return nil, err
	}
	return r.appendJSON(dst, t)
}

func (r *Reader) appendJSON(b []byte, t Token) ([]byte, error) {
	switch t.Kind {
	case Nil:
		return append(b, "null"...), nil
	case False, True:
		return strconv.AppendBool(b, t.Kind == True), nil
	case Int:
		return strconv.AppendInt(b, t.Int, 10), nil
	case BigInt:
		return t.Big().Append(b, 10), nil
	case Float:
		if f := t.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			return nil, fmt.Errorf("JSON cannot hold the number %v", f)
		}
		return AppendJSONFloat(b, t.Float()), nil
	case String, Symbol:
		return AppendJSONString(b, t.Text), nil
	case Char:
		return AppendJSONString(b, string(rune(t.Int))), nil
	case Date:
		return append(calendar.Date(t.Int).Append(append(b, '"')), '"'), nil
	case Timestamp:
		return append(calendar.Timestamp(t.Int).Append(append(b, '"')), '"'), nil
	case Duration:
		return append(t.Duration().Append(append(b, '"')), '"'), nil
	case Bytes:
		b = append(b, '[')
		for i := range len(t.Text) {
			b = append(strconv.AppendInt(b, int64(t.Text[i]), 10), ',')
		}
		return closeWith(b, ']'), nil
	case List, Vector:
		return r.appendMembers(append(b, '['), ']')
	case Object, StrictObject:
		return r.appendMembers(append(b, '{'), '}')
	default:
		return nil, errDottedPair
	}
}

// closeWith ends a container, each of whose members was followed by a comma.
func closeWith(b []byte, closer byte) []byte { return append(bytes.TrimSuffix(b, []byte{','}), closer) }

func (r *Reader) appendMembers(b []byte, closer byte) ([]byte, error) {
	for {
		isKey := r.state == wantKey
		t, err := r.Next()
		switch {
		case err != nil:
			return nil, err
		case t.Kind == End:
			return closeWith(b, closer), nil
		case isKey:
			b, err = r.appendKey(b, t)
			b = append(b, ':')
		default:
			b, err = r.appendJSON(b, t)
			b = append(b, ',')
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *Reader) appendKey(b []byte, t Token) ([]byte, error) {
	switch {
	case t.Kind >= List || t.Kind == Bytes:
		return nil, errCompositeKey
	case t.Kind >= String:
		return r.appendJSON(b, t)
	}
	b, err := r.appendJSON(append(b, '"'), t)
	return append(b, '"'), err
}

// AppendJSONFloat appends a finite float in the fewest digits that read back as
// the same float, and never as an integer.
func AppendJSONFloat(b []byte, f float64) []byte {
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(b, f, 'e', -1, 64)
	}
	b = strconv.AppendFloat(b, f, 'f', -1, 64)
	if f == math.Trunc(f) {
		b = append(b, ".0"...)
	}
	return b
}

// AppendJSONString appends s in quotes. It escapes every control character, so
// the result is safe on a terminal, and replaces bytes that are not UTF-8.
func AppendJSONString(b []byte, s string) []byte {
	b = append(b, '"')
	copied := 0
	for i, c := range s {
		if c >= ' ' && c != '"' && c != '\\' && (c < 0x7f || c > 0x9f) && c != utf8.RuneError {
			continue
		}
		b = append(b, s[copied:i]...)
		_, size := utf8.DecodeRuneInString(s[i:])
		copied = i + size
		switch c {
		case '"', '\\':
			b = append(b, '\\', byte(c))
		case '\n':
			b = append(b, `\n`...)
		case '\r':
			b = append(b, `\r`...)
		case '\t':
			b = append(b, `\t`...)
		default:
			b = fmt.Appendf(b, `\u%04x`, c)
		}
	}
	return append(append(b, s[copied:]...), '"')
}

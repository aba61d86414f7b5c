// Package jsonl reads and writes JSON Lines: one object for each row. It also
// reads objects that are spread over several lines, and one array of objects.
package jsonl

import (
	"bytes"
	"context"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/files"
)

// maxKeys is low enough to refuse early a file whose keys are really data.
const maxKeys = 2048

// Format returns the JSON Lines format.
func Format() exchange.Format { return exchange.Format{Name: "jsonl", Read: read, Write: write} }

func read(ctx context.Context, inputs files.Inputs, r *exchange.Request) (*exchange.Table, error) {
	r.Decimal = '.' // whatever the country
	return exchange.ReadText(ctx, inputs, r, exchange.TextFormat{Open: open, MaxColumns: maxKeys})
}

const space = " \t\r\n"

func open(s *exchange.Stream, _ *exchange.Request) (exchange.Opening, error) {
	head, _, err := s.Peek(64 << 10)
	rest, inArray := bytes.CutPrefix(bytes.TrimLeft(head, space), []byte("["))
	if inArray {
		s.Skip(len(head) - len(rest))
	}
	return exchange.Opening{Layout: layout{inArray}}, err
}

// A layout is a file of objects, which commas separate if they are in an array.
type layout struct{ inArray bool }

// Cut ends a block just before a row.
func (l layout) Cut(text []byte) int {
	if l.inArray {
		return cutArray(text)
	}
	// Within a value, a comma or colon would stand between } and {, and a
	// string cannot hold a line end.
	for end := len(text); ; {
		if end = bytes.LastIndexByte(text[:end], '{'); end < 0 {
			return 0
		}
		before := bytes.TrimRight(text[:end], space)
		if bytes.HasSuffix(before, []byte("}")) && bytes.ContainsAny(text[len(before):end], "\r\n") {
			return end
		}
	}
}

func cutArray(text []byte) (end int) {
	depth, afterRow := 0, false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if depth == 0 && afterRow {
				end = i
			}
			depth++
		case '}', ']':
			depth, afterRow = depth-1, true
		}
	}
	return end
}

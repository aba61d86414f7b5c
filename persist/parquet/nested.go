package parquet

import (
	"errors"
	"io"
	"strings"

	pq "github.com/parquet-go/parquet-go"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/shard"
)

// A cursor yields the values of one column chunk, with their levels. It panics
// on damage, as the library may.
type cursor struct {
	pages  pq.Pages
	page   pq.Page
	reader pq.ValueReader
	values []pq.Value
	room   [256]pq.Value
}

// peek returns the next value, which is valid until the cursor is used after skip.
func (c *cursor) peek() (pq.Value, bool) {
	for len(c.values) == 0 {
		if c.reader == nil {
			pq.Release(c.page)
			if c.page = nextPage(c.pages); c.page == nil {
				return pq.Value{}, false
			}
			c.reader = c.page.Values()
		}
		n, err := c.reader.ReadValues(c.room[:])
		if c.values = c.room[:n]; errors.Is(err, io.EOF) || n == 0 {
			c.reader = nil
		} else if err != nil {
			panic(err)
		}
	}
	return c.values[0], true
}

func (c *cursor) next() pq.Value {
	v, ok := c.peek()
	if !ok {
		panic(errFewerRows)
	}
	c.values = c.values[1:]
	return v
}

var errFewerRows = errors.New("a column has fewer rows than the footer says")

// nextPage returns nil after the last page.
func nextPage(pages pq.Pages) pq.Page {
	page, err := pages.ReadPage()
	if err != nil && !errors.Is(err, io.EOF) {
		panic(err)
	}
	return page
}

// An assembler puts nested values together from the chunks of their leaves. A
// value's definition level says how many of the optional and repeated nodes
// above it are present, and its repetition level which list it continues.
type assembler struct {
	cursors   []cursor
	firstLeaf int
}

func (a *assembler) cursor(leaf int) *cursor { return &a.cursors[leaf-a.firstLeaf] }

// absent skips a null or an empty list, if that is what n has next.
func (a *assembler) absent(n *node) bool {
	if v, _ := a.cursor(n.firstLeaf).peek(); v.DefinitionLevel() >= n.MaxDefinitionLevel() {
		return false
	}
	for leaf := n.firstLeaf; leaf < n.endLeaf; leaf++ {
		a.cursor(leaf).next()
	}
	return true
}

// appendField appends n's next value: a vector if n is repeated.
func (a *assembler) appendField(b []byte, n *node) []byte {
	switch {
	case n.Repeated():
		return a.appendEach(b, datum.Vector, n, func(b []byte) []byte { return a.appendPresent(b, n) })
	case a.absent(n):
		return datum.AppendKind(b, datum.Nil)
	}
	return a.appendPresent(b, n)
}

func (a *assembler) appendEach(b []byte, k datum.Kind, repeated *node, appendOne func([]byte) []byte) []byte {
	b = datum.AppendKind(b, k)
	for more := !a.absent(repeated); more; {
		b = appendOne(b)
		v, ok := a.cursor(repeated.firstLeaf).peek()
		more = ok && v.RepetitionLevel() == repeated.MaxRepetitionLevel()
	}
	return datum.AppendKind(b, datum.End)
}

func (a *assembler) appendPresent(b []byte, n *node) []byte {
	switch {
	case n.Leaf():
		v := a.cursor(n.firstLeaf).next()
		cell, ok := n.value(v)
		if !ok {
			cell = n.widen(v)
		}
		return appendDatum(b, cell)
	case n.shape == asMap:
		entry := n.children[0]
		return a.appendEach(b, datum.Object, entry, func(b []byte) []byte {
			return a.appendField(a.appendField(b, entry.children[0]), entry.children[1])
		})
	case n.shape == asList:
		// Old writers left out the group around an element; the format says how to tell.
		entry := n.children[0]
		if len(entry.children) != 1 || entry.Name() == "array" || strings.HasSuffix(entry.Name(), "_tuple") {
			return a.appendField(b, entry)
		}
		return a.appendEach(b, datum.Vector, entry, func(b []byte) []byte { return a.appendField(b, entry.children[0]) })
	}
	b = datum.AppendKind(b, datum.Object)
	for _, child := range n.children {
		b = a.appendField(datum.AppendText(b, datum.String, child.Name()), child)
	}
	return datum.AppendKind(b, datum.End)
}

// appendDatum appends a cell of any type in the format of type any.
func appendDatum(b []byte, c shard.Cell) []byte {
	switch c.Type {
	case shard.Int:
		return datum.AppendInt(b, datum.Int, c.Int)
	case shard.Float:
		return datum.AppendFloat(b, c.Float)
	case shard.String:
		return datum.AppendText(b, datum.String, c.Str)
	case shard.Bool:
		return datum.AppendBool(b, c.Int != 0)
	case shard.Date:
		return datum.AppendInt(b, datum.Date, c.Int)
	case shard.Timestamp:
		return datum.AppendInt(b, datum.Timestamp, c.Int)
	case shard.Duration:
		return datum.AppendDuration(b, calendar.Duration{Micros: c.Int})
	case shard.Any:
		return append(b, c.Str...)
	default:
		return datum.AppendKind(b, datum.Nil)
	}
}

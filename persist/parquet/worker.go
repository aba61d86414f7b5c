package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"

	pq "github.com/parquet-go/parquet-go"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/infer"
	"github.com/memlisp/memlisp/shard"
)

// A worker reads one column of one stretch at a time.
type worker struct {
	*load
	ctx     context.Context
	column  *column
	pending shard.Vector
	encoded []*shard.Column
	bulk    bulkReader
	lent    []pq.Page // those in which pending strings lie
	scratch []byte
}

// A misfit is a value that its column's type cannot hold.
type misfit struct {
	file string
	row  int64 // from 1
	text string
	wide shard.Type // a type that holds it
}

func (m *misfit) Error() string { return fmt.Sprintf("row %d has %s", m.row, infer.Quote(m.text)) }

// errNotInBulk sends a column to the reader that can say which value does not fit.
var errNotInBulk = errors.New("a value does not fit")

func (w *worker) read(c *column, s stretch) error {
	err := w.readGroups(c, s, true)
	if errors.Is(err, errNotInBulk) {
		w.release(w.encoded)
		return w.readGroups(c, s, false)
	}
	return err
}

func (w *worker) readGroups(c *column, s stretch, inBulk bool) error {
	w.column, w.encoded, w.pending.Type = c, nil, c.Type
	w.pending.Reset()
	for _, g := range s {
		if err := guard(g.file.Name, func() error { return w.readGroup(g, inBulk) }); err != nil {
			return err
		}
	}
	return w.flush(1)
}

// flush encodes the pending values if there are at least that many.
func (w *worker) flush(least int) error {
	if w.pending.Len() < least {
		return nil
	}
	column := shard.Encode(w.pending)
	w.encoded = append(w.encoded, column)
	clear(w.pending.Strings)
	w.pending.Reset()
	for _, page := range w.lent {
		pq.Release(page)
	}
	w.lent = w.lent[:0]
	return errors.Join(w.hold(column.Bytes()), w.ctx.Err())
}

func (w *worker) readGroup(g group, inBulk bool) error {
	n := w.column.nodes[g.file]
	if n == nil {
		return w.eachRow(g, func(int64) (shard.Cell, error) { return shard.Cell{}, nil })
	}
	content, _, err := g.file.OpenAt(w.ctx)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	a := assembler{cursors: make([]cursor, n.endLeaf-n.firstLeaf), firstLeaf: n.firstLeaf}
	for i := range a.cursors {
		pages := g.pages(n.firstLeaf+i, content)
		defer func() { _ = pages.Close() }()
		a.cursors[i].pages = pages
	}
	switch {
	case inBulk && n.isFlat() && n.bulk && n.typ == w.column.Type:
		err = w.readInBulk(n, a.cursors[0].pages, g.rows())
	case n.isFlat():
		err = w.eachRow(g, func(row int64) (shard.Cell, error) { return w.flatCell(n, a.cursors[0].next(), g, row) })
	default:
		err = w.eachRow(g, func(row int64) (shard.Cell, error) {
			w.scratch = a.appendField(w.scratch[:0], n)
			return w.convert(anyCell(w.scratch), g, row)
		})
	}
	for i := 0; i < len(a.cursors) && err == nil; i++ {
		if _, more := a.cursors[i].peek(); more {
			panic(errMoreRows)
		}
	}
	return err
}

var errMoreRows = errors.New("a column has more rows than the footer says")

func (g group) pages(leaf int, content io.ReaderAt) pq.Pages {
	checkPages(&g.file.meta.RowGroups[g.index].Columns[leaf].MetaData, content)
	return g.file.groups[g.index].ColumnChunks()[leaf].(*pq.FileColumnChunk).PagesFrom(content)
}

func (w *worker) readInBulk(n *node, pages pq.Pages, rows int64) error {
	w.bulk.leaf, w.bulk.decoded = &n.leaf, nil
	for rows > 0 {
		page := nextPage(pages)
		if page == nil {
			panic(errFewerRows)
		}
		if rows -= page.NumValues(); rows < 0 {
			panic(errMoreRows)
		}
		if !w.bulk.load(page) {
			return errNotInBulk
		}
		for w.bulk.rows > 0 {
			w.bulk.copyTo(&w.pending, min(w.bulk.rows, shard.MaxRows-w.pending.Len()))
			if err := w.flush(shard.MaxRows); err != nil {
				return err
			}
		}
		if w.bulk.decoded == nil && w.pending.Type.UsesStrings() {
			w.lent = append(w.lent, page)
		} else {
			pq.Release(page)
		}
	}
	return nil
}

func (w *worker) eachRow(g group, next func(row int64) (shard.Cell, error)) error {
	for row := range g.rows() {
		cell, err := next(row)
		if err != nil {
			return err
		}
		w.pending.Append(cell)
		if err := w.flush(shard.MaxRows); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) flatCell(n *node, v pq.Value, g group, row int64) (shard.Cell, error) {
	if v.IsNull() {
		return shard.Cell{}, nil
	}
	c := w.column
	cell, ok := n.value(v)
	// Strings that are wanted as any stay strings, unless some are not text.
	if !ok || n.wide == c.Type && (c.widened || c.Type == shard.String) {
		cell = n.widen(v)
	}
	if !ok && n.typ == c.Type && !c.spec.Round {
		return cell, &misfit{g.file.Name, g.before + row + 1, string(w.spell(cell)), n.wide}
	}
	return w.convert(cell, g, row)
}

// convert gives a cell the type of its column, by way of its spelling.
func (w *worker) convert(cell shard.Cell, g group, row int64) (shard.Cell, error) {
	c := w.column
	switch {
	case cell.IsNil() || cell.Type == shard.Any && datum.Kind(cell.Str[0]) == datum.Nil:
		return shard.Cell{}, nil
	case cell.Type == c.Type:
		return cell, nil
	case c.Type == shard.Any:
		return anyCell(appendDatum(w.scratch[:0], cell)), nil
	case c.Type == shard.String:
		if text := w.spell(cell); len(text) > 0 {
			return shard.StringCell(string(text)), nil
		}
	default:
		if converted, ok := infer.Convert(w.spell(cell), infer.Rules{}, infer.Spec{Type: c.Type, Round: c.spec.Round}); ok {
			return converted, nil
		}
	}
	return cell, &misfit{g.file.Name, g.before + row + 1, string(w.spell(cell)), shard.Any}
}

func (w *worker) spell(cell shard.Cell) []byte {
	switch cell.Type {
	case shard.String:
		return []byte(cell.Str)
	case shard.Any:
		text, _ := w.request.AppendAny(nil, cell.Str) // with tags, every cell has a spelling
		return text
	default:
		return exchange.AppendScalar(nil, cell)
	}
}

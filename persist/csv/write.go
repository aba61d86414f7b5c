package csv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/shard"
)

// A writer formats rows for one goroutine.
type writer struct {
	*exchange.Request
	separator byte
	// special marks the bytes that put a cell in quotes. Every separator that a
	// reader might guess is among them.
	special [256]bool
	cell    []byte
	blank   *atomic.Bool // some row was written with nothing in it
}

func write(ctx context.Context, out io.Writer, source *shard.Table, r *exchange.Request) error {
	w := writer{Request: r, separator: cmp.Or(r.Separator, ','), blank: new(atomic.Bool)}
	for _, c := range append([]byte(separators+"\"\r\n"), w.separator) {
		w.special[c] = true
	}
	out = &firstLine{Writer: out, separator: w.separator}
	if !r.NoHeader {
		if _, err := out.Write(w.header(source.Columns())); err != nil {
			return err
		}
	}
	err := exchange.WriteParts(ctx, source, r, func() exchange.PartWriter {
		own := w
		return exchange.TextWriter(out, own.appendRow)
	})
	if w.blank.Load() {
		r.Notice("rows whose strings are all nil are written blank; read them back with 'keep-blank-rows #t")
	}
	return err
}

// A firstLine puts a sep= line of its own before text that would pass for one.
type firstLine struct {
	io.Writer
	separator byte
	written   bool
}

func (f *firstLine) Write(text []byte) (int, error) {
	if !f.written && separatorLine().Match(text) {
		if _, err := fmt.Fprintf(f.Writer, "sep=%c\n", f.separator); err != nil {
			return 0, err
		}
	}
	f.written = f.written || len(text) > 0
	return f.Writer.Write(text)
}

func (w *writer) header(fields []shard.ColumnDef) (b []byte) {
	for _, f := range fields {
		b = append(w.appendText(b, []byte(f.Name)), w.separator)
	}
	return append(bytes.TrimSuffix(b, []byte{w.separator}), '\n')
}

func (w *writer) appendRow(b []byte, columns []shard.Vector, row int) ([]byte, error) {
	start := len(b)
	for i := range columns {
		var err error
		if !columns[i].Nils.Has(row) {
			if b, err = w.appendCell(b, &columns[i], row); err != nil {
				return nil, &exchange.CellError{Row: row, Field: i, Cause: err}
			}
		}
		b = append(b, w.separator)
	}
	b[len(b)-1] = '\n'
	if len(b)-start > len(columns) {
		return b, nil
	}
	// Readers skip a blank row, so spell one nil as "", which only a string
	// column takes for a value.
	if i := slices.IndexFunc(columns, func(v shard.Vector) bool { return v.Type != shard.String }); i >= 0 {
		return slices.Insert(b, start+i, '"', '"'), nil
	}
	w.blank.Store(true)
	return b, nil
}

func (w *writer) appendCell(b []byte, v *shard.Vector, row int) (_ []byte, err error) {
	switch v.Type {
	case shard.String:
		if w.cell = append(w.cell[:0], v.Strings[row]...); !utf8.Valid(w.cell) {
			return nil, exchange.ErrNotUTF8
		}
		return w.appendText(b, w.cell), nil
	case shard.Any:
		w.cell, err = w.AppendAny(w.cell[:0], v.Strings[row])
		return w.appendText(b, w.cell), err
	default:
	}
	start := len(b)
	b = exchange.AppendScalar(b, v.Get(row))
	if w.Decimal == ',' && v.Type == shard.Float {
		if point := bytes.IndexByte(b[start:], '.'); point >= 0 {
			b[start+point] = ','
		}
	}
	if (w.separator != ',' || w.Decimal == ',') && bytes.IndexByte(b[start:], w.separator) >= 0 {
		b = append(slices.Insert(b, start, '"'), '"')
	}
	return b, nil
}

func (w *writer) appendText(b, text []byte) []byte {
	quote := len(text) == 0 || text[0] == ' ' || text[len(text)-1] == ' ' || bytes.HasPrefix(text, []byte("\ufeff"))
	for _, c := range text {
		quote = quote || w.special[c]
	}
	if quote {
		b = append(b, '"')
	}
	if !w.RawFormulas && needsApostrophe(text) {
		b = append(b, '\'')
	}
	if !quote {
		return append(b, text...)
	}
	for piece := range bytes.SplitAfterSeq(text, []byte(`"`)) {
		if b = append(b, piece...); bytes.HasSuffix(piece, []byte(`"`)) {
			b = append(b, '"')
		}
	}
	return append(b, '"')
}

package csv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/shard"
)

// A writer spells cells. Goroutines may share it.
type writer struct {
	*exchange.Request
	separator byte
	// special marks the bytes that put a cell in quotes. Every separator that a
	// reader might guess is among them.
	special [256]bool
}

func write(ctx context.Context, out io.Writer, source *shard.Table, r *exchange.Request) error {
	w := &writer{Request: r, separator: cmp.Or(r.Separator, ',')}
	for _, c := range append([]byte(separators+"\"\r\n"), w.separator) {
		w.special[c] = true
	}
	defs := source.Columns()
	out = &firstLine{Writer: out, separator: w.separator}
	if !r.NoHeader {
		if _, err := out.Write(w.header(defs)); err != nil {
			return err
		}
	}
	before := append([]string{""}, slices.Repeat([]string{string(w.separator)}, len(defs)-1)...)
	// Readers skip a blank row, so spell one nil as "", which only a string
	// column takes for a value.
	blank := strings.Join(before, "") + "\n"
	notString := slices.IndexFunc(defs, func(def shard.ColumnDef) bool { return def.Type != shard.String })
	if notString >= 0 {
		blank = blank[:notString] + `""` + blank[notString:]
	}
	var wroteBlank atomic.Bool
	err := exchange.WriteText(ctx, out, source, r, exchange.RowFormat{
		Before: before, After: "\n", AppendCell: w.appendCell,
		AppendBlank: func(b []byte) []byte {
			if !wroteBlank.Load() {
				wroteBlank.Store(true)
			}
			return append(b, blank...)
		},
	})
	if wroteBlank.Load() && notString < 0 {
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
		b = append(w.appendText(b, f.Name), w.separator)
	}
	return append(bytes.TrimSuffix(b, []byte{w.separator}), '\n')
}

func (w *writer) appendCell(b []byte, c shard.Cell) ([]byte, error) {
	switch c.Type {
	case shard.String:
		if !utf8.ValidString(c.Str) {
			return nil, exchange.ErrNotUTF8
		}
		return w.appendText(b, c.Str), nil
	case shard.Any:
		json, err := w.AppendAny(b, c.Str)
		if err != nil {
			return nil, err
		}
		return w.appendText(b, string(json[len(b):])), nil
	default:
	}
	start := len(b)
	b = exchange.AppendScalar(b, c)
	if w.Decimal == ',' && c.Type == shard.Float {
		if point := bytes.IndexByte(b[start:], '.'); point >= 0 {
			b[start+point] = ','
		}
	}
	if (w.separator != ',' || w.Decimal == ',') && bytes.IndexByte(b[start:], w.separator) >= 0 {
		b = append(slices.Insert(b, start, '"'), '"')
	}
	return b, nil
}

func (w *writer) appendText(b []byte, text string) []byte {
	quote := len(text) == 0 || text[0] == ' ' || text[len(text)-1] == ' ' || strings.HasPrefix(text, "\ufeff")
	for i := 0; i < len(text) && !quote; i++ {
		quote = w.special[text[i]]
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
	for piece := range strings.SplitAfterSeq(text, `"`) {
		if b = append(b, piece...); strings.HasSuffix(piece, `"`) {
			b = append(b, '"')
		}
	}
	return append(b, '"')
}

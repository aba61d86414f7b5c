package jsonl

import (
	"context"
	"io"
	"math"
	"unicode/utf8"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/shard"
)

func write(ctx context.Context, out io.Writer, source *shard.Table, r *exchange.Request) error {
	before := make([][]byte, len(source.Columns())) // what stands before each value
	for i, f := range source.Columns() {
		before[i] = append(datum.AppendJSONString([]byte{','}, f.Name), ':')
	}
	before[0][0] = '{'
	appendRow := func(b []byte, columns []shard.Vector, row int) (_ []byte, err error) {
		for i := range columns {
			if b, err = appendValue(append(b, before[i]...), columns[i].Get(row), r); err != nil {
				return nil, &exchange.CellError{Row: row, Field: i, Cause: err}
			}
		}
		return append(b, "}\n"...), nil
	}
	return exchange.WriteParts(ctx, source, r, func() exchange.PartWriter { return exchange.TextWriter(out, appendRow) })
}

func appendValue(b []byte, c shard.Cell, r *exchange.Request) ([]byte, error) {
	switch {
	case c.IsNil():
		return append(b, "null"...), nil
	case c.Type == shard.Any:
		return r.AppendAny(b, c.Str)
	case c.Type == shard.String && !utf8.ValidString(c.Str):
		return nil, exchange.ErrNotUTF8
	case c.Type == shard.String:
		return datum.AppendJSONString(b, c.Str), nil
	case c.Type == shard.Int || c.Type == shard.Bool || c.Type == shard.Float && !c.IsNaN() && !math.IsInf(c.Float, 0):
		return exchange.AppendScalar(b, c), nil
	}
	// JSON has no dates, durations, NaN or infinity, so these become strings.
	return append(exchange.AppendScalar(append(b, '"'), c), '"'), nil
}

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
	format := exchange.RowFormat{
		After: "}\n", Nil: "null",
		AppendCell: func(b []byte, c shard.Cell) ([]byte, error) { return appendValue(b, c, r) },
	}
	lead := "{"
	for _, f := range source.Columns() {
		format.Before, lead = append(format.Before, lead+string(datum.AppendJSONString(nil, f.Name))+":"), ","
	}
	return exchange.WriteText(ctx, out, source, r, format)
}

func appendValue(b []byte, c shard.Cell, r *exchange.Request) ([]byte, error) {
	switch {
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

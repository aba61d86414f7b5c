package exchange

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/infer"
	"github.com/memlisp/memlisp/persist/tagged"
	"github.com/memlisp/memlisp/shard"
)

// A CellError is a value that a format cannot hold.
type CellError struct {
	Row, Field int // from 0, within a part
	Cause      error
}

// Describe completes the error, given the rows before its part.
func (e *CellError) Describe(source Source, before int) error {
	return fmt.Errorf("row %d, column %s: %w", before+e.Row+1, infer.Quote(source.Fields[e.Field].Name), e.Cause)
}

// A RowWriter appends one row of the columns as text. It is used by one goroutine.
type RowWriter func(b []byte, columns []shard.Vector, row int) ([]byte, *CellError)

// WriteText formats the parts of source on all cores, and writes them in order.
func WriteText(ctx context.Context, w io.Writer, source Source, r *Request, newWriter func() RowWriter) error {
	taken, written := 0, 0
	return InOrder(ctx, func() Steps {
		var part, rows int
		var text []byte
		var fault *CellError
		appendRow := newWriter()
		scratch := make([]shard.Scratch, len(source.Fields))
		columns := make([]shard.Vector, len(source.Fields))
		return Steps{
			Take: func() bool {
				part = taken
				taken++
				return part < source.Parts
			},
			Work: func() {
				for i := range columns {
					columns[i] = source.Column(part, i, &scratch[i])
					rows = columns[i].Len()
				}
				text = text[:0]
				for row := 0; row < rows && fault == nil && (row%1024 != 0 || ctx.Err() == nil); row++ {
					text, fault = appendRow(text, columns, row)
				}
			},
			Deliver: func() error {
				if fault != nil {
					return fault.Describe(source, written)
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				written += rows
				r.Progress(int64(part), int64(source.Parts))
				_, err := w.Write(text)
				return err
			},
		}
	})
}

// AppendScalar appends a value that is neither nil, a string nor any, in the
// spelling that reads back as the same value.
func AppendScalar(b []byte, v *shard.Vector, row int) []byte {
	switch v.Type {
	case shard.Float:
		return appendFloat(b, v.Floats[row])
	case shard.Bool:
		return strconv.AppendBool(b, v.Ints[row] != 0)
	case shard.Date:
		return calendar.Date(v.Ints[row]).Append(b)
	case shard.Timestamp:
		return calendar.Timestamp(v.Ints[row]).Append(b)
	case shard.Duration:
		return calendar.Duration{Micros: v.Ints[row]}.Append(b)
	default:
		return strconv.AppendInt(b, v.Ints[row], 10)
	}
}

func appendFloat(b []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(b, "NaN"...)
	case math.IsInf(f, 1):
		return append(b, "Infinity"...)
	case math.IsInf(f, -1):
		return append(b, "-Infinity"...)
	}
	return datum.AppendJSONFloat(b, f)
}

// AppendAny appends an any cell as JSON.
func (r *Request) AppendAny(b []byte, cell string) ([]byte, error) {
	if r.PlainJSON {
		return datum.AppendJSON(b, cell)
	}
	return tagged.AppendJSON(b, cell)
}

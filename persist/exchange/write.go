package exchange

import (
	"context"
	"errors"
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
	Row, Field int // from 0, within a shard
	Cause      error
}

func (e *CellError) Error() string { return e.Cause.Error() }

// A PartWriter writes shards, one at a time, for one goroutine.
type PartWriter interface {
	// Prepare encodes a shard, while other goroutines encode theirs.
	Prepare(ctx context.Context, columns []shard.Vector) error
	// Commit writes the shard that was prepared, after those before it.
	Commit() error
}

// WriteParts encodes the shards of source on all cores, and writes them in order.
func WriteParts(ctx context.Context, source *shard.Table, r *Request, newWriter func() PartWriter) error {
	taken, written := 0, 0
	return InOrder(ctx, func() Steps {
		var part int
		var err error
		w := newWriter()
		scratch := make([]shard.Scratch, len(source.Columns()))
		columns := make([]shard.Vector, len(source.Columns()))
		return Steps{
			Take: func() bool {
				part = taken
				taken++
				return part < source.NumShards()
			},
			Work: func() {
				if err = decode(source.Shard(part), columns, scratch); err == nil {
					err = w.Prepare(ctx, columns)
				}
			},
			Deliver: func() error {
				if e, ok := errors.AsType[*CellError](err); ok {
					return fmt.Errorf("row %d, column %s: %w", written+e.Row+1, infer.Quote(source.Columns()[e.Field].Name), e.Cause)
				}
				if err != nil {
					return err
				}
				written += columns[0].Len()
				r.Progress(int64(part), int64(source.NumShards()))
				return w.Commit()
			},
		}
	})
}

// decode fills columns with the rows of s that are not deleted.
func decode(s *shard.Shard, columns []shard.Vector, scratch []shard.Scratch) error {
	var live []uint16
	deleted := s.Deleted()
	for row := 0; deleted != nil && row < s.Len(); row++ {
		if !deleted.Has(row) {
			live = append(live, uint16(row))
		}
	}
	for i := range columns {
		column, err := s.Column(i)
		switch {
		case err != nil:
			return err
		case deleted == nil:
			columns[i] = column.Decode(0, s.Len(), &scratch[i])
		default:
			columns[i] = column.Gather(live, &scratch[i])
		}
	}
	return nil
}

// A RowWriter appends one row of the columns as text.
type RowWriter func(b []byte, columns []shard.Vector, row int) ([]byte, error)

// TextWriter returns a PartWriter that sends rows of text to w.
func TextWriter(w io.Writer, appendRow RowWriter) PartWriter {
	return &textWriter{w: w, appendRow: appendRow}
}

type textWriter struct {
	w         io.Writer
	appendRow RowWriter
	text      []byte
}

func (t *textWriter) Prepare(ctx context.Context, columns []shard.Vector) (err error) {
	t.text = t.text[:0]
	for row := 0; row < columns[0].Len() && err == nil; row++ {
		if t.text, err = t.appendRow(t.text, columns, row); err == nil && row%1024 == 0 {
			err = ctx.Err()
		}
	}
	return err
}

func (t *textWriter) Commit() error {
	_, err := t.w.Write(t.text)
	return err
}

// ErrNotUTF8 is the cause of a CellError about a string.
var ErrNotUTF8 = errors.New("the string is not UTF-8")

// AppendScalar appends a value that is neither nil, a string nor any, in the
// spelling that reads back as the same value.
func AppendScalar(b []byte, c shard.Cell) []byte {
	switch c.Type {
	case shard.Float:
		return appendFloat(b, c.Float)
	case shard.Bool:
		return strconv.AppendBool(b, c.Int != 0)
	case shard.Date:
		return calendar.Date(c.Int).Append(b)
	case shard.Timestamp:
		return calendar.Timestamp(c.Int).Append(b)
	case shard.Duration:
		return calendar.Duration{Micros: c.Int}.Append(b)
	default:
		return strconv.AppendInt(b, c.Int, 10)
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

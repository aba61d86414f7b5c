package exchange

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/memlisp/memlisp/persist/infer"
	"github.com/memlisp/memlisp/persist/internal/pipeline"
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
	Prepare(ctx context.Context, columns []*shard.Column) error
	// Commit writes the shard that was prepared, after those before it.
	Commit() error
}

// WriteParts encodes the shards of source on all cores, and writes them in order.
func WriteParts(ctx context.Context, source *shard.Table, r *Request, newWriter func() PartWriter) error {
	taken, written := 0, 0
	return pipeline.InOrder(ctx, func() pipeline.Steps {
		var part int
		var err error
		w := newWriter()
		scratch := new(shard.Scratch)
		columns := make([]*shard.Column, len(source.Columns()))
		return pipeline.Steps{
			Take: func() bool {
				part = taken
				taken++
				return part < source.NumShards()
			},
			Work: func() {
				if err = liveColumns(source.Shard(part), columns, scratch); err == nil {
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

// liveColumns fills columns with the rows of s that are not deleted.
func liveColumns(s *shard.Shard, columns []*shard.Column, scratch *shard.Scratch) (err error) {
	live := RowsOutside(s.Deleted(), s.Len(), new([]uint16))
	for i := range columns {
		if columns[i], err = s.Column(i); err != nil {
			return err
		}
		if len(live) < s.Len() {
			columns[i] = shard.Encode(columns[i].Gather(live, scratch))
		}
	}
	return nil
}

var allRows = sync.OnceValue(func() []uint16 {
	rows := make([]uint16, shard.MaxRows)
	for row := range rows {
		rows[row] = uint16(row)
	}
	return rows
})

// RowsOutside returns those of the first n rows that are not in the set. The
// result is only for reading, and may lie in room.
func RowsOutside(set shard.Bitmap, n int, room *[]uint16) []uint16 {
	if set == nil {
		return allRows()[:n]
	}
	rows := (*room)[:0]
	for _, row := range allRows()[:n] {
		if !set.Has(int(row)) {
			rows = append(rows, row)
		}
	}
	*room = rows
	return rows
}

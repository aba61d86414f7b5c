package exchange

import (
	"context"
	"errors"
	"fmt"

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
	live := s.Deleted().Others(s.Len())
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

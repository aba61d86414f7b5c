package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/memlisp/memlisp/persist/infer"
	"github.com/memlisp/memlisp/persist/internal/pipeline"
	"github.com/memlisp/memlisp/shard"
)

// A task is one column of one stretch.
type task struct {
	column  *column
	stretch stretch
	bytes   int64 // when decompressed, which is a fair guide to the work
	encoded []*shard.Column
	misfit  *misfit
}

// run reads the columns on all cores.
func (l *load) run(ctx context.Context, columns []*column) error {
	var tasks []*task
	var total, done int64
	for _, c := range columns {
		for _, s := range l.stretches {
			tasks = append(tasks, &task{column: c, stretch: s, bytes: 1 + s.bytes(c)})
			total += tasks[len(tasks)-1].bytes
		}
	}
	// With the largest first, no core is left with much to do at the end.
	queue := make(chan *task, len(tasks))
	for _, t := range slices.SortedStableFunc(slices.Values(tasks), func(a, b *task) int { return cmp.Compare(b.bytes, a.bytes) }) {
		queue <- t
	}
	close(queue)
	report := func(t *task) {
		l.mu.Lock()
		defer l.mu.Unlock()
		done += t.bytes
		l.request.Progress(int64(float64(done)/float64(total)*float64(l.size-1)), l.size)
	}
	workers, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), len(tasks)) {
		workers.Go(func() (err error) {
			defer pipeline.Recover(&err)
			w := &worker{load: l, ctx: ctx}
			for t := range queue {
				if err := t.finish(w.read(t.column, t.stretch)); err != nil {
					return err
				}
				t.encoded = w.encoded
				report(t)
			}
			return nil
		})
	}
	err := workers.Wait()
	for _, t := range tasks {
		t.column.encoded, t.column.misfit = append(t.column.encoded, t.encoded...), cmp.Or(t.column.misfit, t.misfit)
	}
	return err
}

func (s stretch) bytes(c *column) (bytes int64) {
	for _, g := range s {
		if n := c.nodes[g.file]; n != nil {
			for _, chunk := range g.file.meta.RowGroups[g.index].Columns[n.firstLeaf:n.endLeaf] {
				bytes += chunk.MetaData.TotalUncompressedSize
			}
		}
	}
	return bytes
}

// finish keeps a misfit for later, unless the column's type was given.
func (t *task) finish(err error) error {
	m, isMisfit := errors.AsType[*misfit](err)
	switch c := t.column; {
	case !isMisfit:
		return err
	case c.spec.Type != 0:
		return fmt.Errorf("%s: column %s: %w, which type %s cannot hold; 'types may help", m.file, infer.Quote(c.Name), m, c.Type)
	}
	t.misfit = m
	return nil
}

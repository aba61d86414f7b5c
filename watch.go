package memlisp

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/memlisp/memlisp/builtins"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo/closed"
	"github.com/memlisp/memlisp/shard"
)

// A Change is what has happened to a table or a view. Each field is a table that
// never changes, which any goroutine may read with [Rows].
type Change struct {
	// Added and Removed hold the rows that came and went. An updated row is in both.
	Added, Removed Value
	// Table holds all rows afterwards.
	Table Value
}

// Watch yields the rows of a table or a view, all as added, and then its changes in commit
// order. Writers never wait for the loop: what they commit while its body runs comes as one
// change. It ends with an error: that of ctx, [ErrClosed], or one from reading the table.
// An empty schema is "main".
func (db *DB) Watch(ctx context.Context, schema, table string) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		in := db.NewInterp()
		follower := builtins.Follower{Name: shard.Name{Schema: cmp.Or(schema, builtins.DefaultSchema), Table: table}}
		// A view that uses the date changes without a commit.
		const period = time.Duration(closed.Zoned)
		midnight := time.NewTimer(period)
		defer midnight.Stop()
		for {
			news := db.tables.News()
			midnight.Reset(time.Until(time.Now().Truncate(period).Add(period)))
			var change builtins.Change
			var changed bool
			if err := in.lisp.Do(ctx, func(t *lisp.Thread) { change, changed = follower.Next(t) }); err != nil {
				yield(Change{}, err)
				return
			}
			if changed && !yield(Change(change), nil) {
				return
			}
			select {
			case <-news:
			case <-midnight.C:
			case <-ctx.Done():
			}
		}
	}
}

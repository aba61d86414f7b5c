package soak

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/memlisp/memlisp"
)

//go:embed testdata/shop.scm
var shopSource string

// An actor calls procedures of shop.scm at random, with a pause after each.
type actor struct {
	procedures []string
	pause      time.Duration
	impatient  bool // gives each call a deadline that it often misses
}

var actors = []actor{
	{procedures: []string{"transfer"}, pause: 2 * time.Millisecond},
	{procedures: []string{"transfer", "transfer", "roll-back"}, pause: 20 * time.Millisecond},
	{procedures: []string{"order", "order-from-go", "retire", "reprice"}, pause: 20 * time.Millisecond},
	{procedures: []string{"look-up"}, pause: 2 * time.Millisecond},
	{procedures: []string{"check-balances", "check-orders", "check-memoized"}, pause: 30 * time.Millisecond},
	{procedures: []string{"check-views", "remember", "remember", "rebuild-copy"}, pause: 200 * time.Millisecond},
	{pause: 15 * time.Millisecond, impatient: true, procedures: []string{
		"transfer", "order", "retire", "reprice", "rebuild-copy", "check-balances", "check-orders", "check-views", "remember",
	}},
}

// A tally counts over all openings of the database.
type tally struct {
	calls, cancelled, changes atomic.Int64
	// A transfer that was cancelled may have committed just before.
	transfers, doubtfulTransfers atomic.Int64
}

type order struct {
	ID, Account, Amount int
	Note                string
}

func newShop(db *memlisp.DB) (*memlisp.Interp, error) {
	in := db.NewInterp(memlisp.WithOSFiles())
	err := in.Define("insert-from-go", func(ctx context.Context, id, amount int) error {
		return memlisp.Insert(ctx, db, "", "orders", []order{{id, id % 1000, amount, "from Go"}})
	})
	if err != nil {
		return nil, err
	}
	_, err = in.EvalNamed(context.Background(), "shop.scm", shopSource+fmt.Sprintf("(random-seed! %d)", rand.Int32()))
	return in, err
}

// work runs every actor until the first error, or until ctx ends.
func work(ctx context.Context, db *memlisp.DB, counts *tally) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, a := range actors {
		group.Go(func() error { return a.run(ctx, db, counts) })
	}
	for _, name := range []string{"accounts", "by_branch"} {
		group.Go(func() error { return follow(ctx, db, name, counts) })
	}
	return group.Wait()
}

func (a actor) run(ctx context.Context, db *memlisp.DB, counts *tally) error {
	in, err := newShop(db)
	for err == nil && ctx.Err() == nil {
		err = a.call(ctx, in, a.procedures[rand.IntN(len(a.procedures))], counts)
		time.Sleep(a.pause)
	}
	return err
}

func (a actor) call(ctx context.Context, in *memlisp.Interp, procedure string, counts *tally) error {
	if a.impatient {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 10*time.Microsecond<<rand.IntN(12))
		defer cancel()
	}
	_, err := in.Eval(ctx, "("+procedure+")")
	outcome, transfers := &counts.calls, &counts.transfers
	if err != nil {
		if !errors.Is(err, ctx.Err()) {
			return fmt.Errorf("%s: %w", procedure, err)
		}
		outcome, transfers = &counts.cancelled, &counts.doubtfulTransfers
	}
	outcome.Add(1)
	if procedure == "transfer" {
		transfers.Add(1)
	}
	return nil
}

// follow watches a table or view of the balances. Each change after the first must add up to nothing.
func follow(ctx context.Context, db *memlisp.DB, name string, counts *tally) error {
	first := true
	for change, err := range db.Watch(ctx, "", name) {
		var added, removed int
		if err == nil {
			added, err = money(ctx, change.Added)
		}
		if err == nil {
			removed, err = money(ctx, change.Removed)
		}
		switch {
		case err != nil && errors.Is(err, ctx.Err()):
			return nil
		case err != nil:
			return fmt.Errorf("watching %s: %w", name, err)
		case !first && added != removed:
			return fmt.Errorf("a change of %s adds %d and removes %d", name, added, removed)
		}
		first = false
		counts.changes.Add(1)
		time.Sleep(10 * time.Millisecond)
	}
	return errors.New("the watch ended without an error")
}

func money(ctx context.Context, table memlisp.Value) (sum int, err error) {
	for row, err := range memlisp.Rows[struct{ Balance int }](ctx, table) {
		if err != nil {
			return 0, err
		}
		sum += row.Balance
	}
	return sum, nil
}

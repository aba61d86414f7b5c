// Package pipeline works through a sequence on all cores, and delivers the results in order.
package pipeline

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Steps are what one goroutine does with each item of a sequence. It keeps the
// item from step to step, so the item stays in its core's cache.
type Steps struct {
	// Take claims the next item, or reports that none is left. Calls never overlap.
	Take func() bool
	// Work runs beside that of other goroutines.
	Work func()
	// Deliver runs in the order in which items were taken, and calls never
	// overlap. It reports what the steps before it could not do, so of several
	// errors the first in the sequence is returned.
	Deliver func() error
	// After, which may be nil, runs beside the steps of other goroutines again.
	After func() error
}

// InOrder works through a sequence on all cores. It calls start once for each.
func InOrder(ctx context.Context, start func() Steps) error {
	group, ctx := errgroup.WithContext(ctx)
	var taking sync.Mutex
	last := make(chan struct{}) // is closed once the item taken last is delivered
	close(last)
	take := func(steps Steps) (turn, delivered chan struct{}) {
		taking.Lock()
		defer taking.Unlock()
		if steps.Take() {
			turn, delivered = last, make(chan struct{})
			last = delivered
		}
		return turn, delivered
	}
	for range runtime.GOMAXPROCS(0) {
		steps := start()
		group.Go(func() (err error) {
			defer Recover(&err)
			for ctx.Err() == nil {
				turn, delivered := take(steps)
				if turn == nil {
					return nil
				}
				if err := steps.finish(ctx, turn, delivered); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// Recover turns a panic into an error when it is deferred. The goroutines of a
// transfer call the host's files and hooks, and the host could not catch theirs.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}

func (s Steps) finish(ctx context.Context, turn <-chan struct{}, delivered chan<- struct{}) error {
	s.Work()
	select {
	case <-turn:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := s.Deliver(); err != nil {
		return err
	}
	close(delivered)
	if s.After == nil {
		return nil
	}
	return s.After()
}

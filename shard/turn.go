package shard

import (
	"context"
	"runtime"
	"sync/atomic"
)

// A Turn is a lock that is handed on in the order of asking, and whose wait a
// context can end. Without contention it costs two atomic additions.
type Turn struct {
	takers  atomic.Int32 // the holder and those who wait
	handoff chan struct{}
}

// NewTurn returns a turn that nobody holds.
func NewTurn() *Turn { return &Turn{handoff: make(chan struct{}, 1)} }

// Take waits for the turn, or until ctx ends.
func (t *Turn) Take(ctx context.Context) error {
	if t.takers.Add(1) == 1 {
		return nil
	}
	select {
	case <-t.handoff:
		return nil
	case <-ctx.Done():
		t.giveUp()
		return context.Cause(ctx)
	}
}

// TryTake takes the turn if nobody holds it.
func (t *Turn) TryTake() bool { return t.takers.CompareAndSwap(0, 1) }

// giveUp ends a wait. If no other taker is left, the turn is on its way to this one.
func (t *Turn) giveUp() {
	for {
		if n := t.takers.Load(); n > 1 && t.takers.CompareAndSwap(n, n-1) {
			return
		}
		select {
		case <-t.handoff:
			t.Leave()
			return
		default:
			runtime.Gosched()
		}
	}
}

// Leave ends the caller's turn.
func (t *Turn) Leave() {
	if t.takers.Add(-1) > 0 {
		t.handoff <- struct{}{}
	}
}

package shard

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestTurnExcludesThoughWaitsAreCancelled(t *testing.T) {
	turn, inside := NewTurn(), 0
	var taken atomic.Int64
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			for i := range 2000 {
				ctx, cancel := context.WithCancel(t.Context())
				if i%2 == 0 {
					go cancel()
				}
				if turn.Take(ctx) == nil {
					before := inside
					runtime.Gosched()
					inside = before + 1
					taken.Add(1)
					turn.Leave()
				}
				cancel()
			}
		})
	}
	all.Wait()
	if int64(inside) != taken.Load() || turn.takers.Load() != 0 || len(turn.handoff) != 0 {
		t.Errorf("%d of %d turns counted, and %d takers are left", inside, taken.Load(), turn.takers.Load())
	}
}

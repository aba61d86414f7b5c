package scan

import (
	"sync"
	"time"

	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Report says how a scan ran.
type Report struct {
	Table        *shard.Table
	Read, Pruned int    // shards
	Remembered   int    // shards whose results memo-scan had
	Index        string // the one that was used, if any
	Rows, Hits   int    // given to the filter, and passed by it
	Filter, Map  Stage
	// Reduce is one of "aggregates", "contenders", "two stages" and "one fold", or empty.
	Reduce string
	// Retried is the error for which rows were interpreted again, if any.
	Retried error
	Time    time.Duration

	mu sync.Mutex // of the workers
}

// A Stage says how a callback ran.
type Stage struct {
	Idle    bool // it had no rows, or is a filter that passes all
	Batched bool // in kernels, except for the calls that Interpreted counts
	// Interpreted counts the calls of procedures that no kernel covers. Uncovered names
	// one of them or, if it was not batched at all, the reason.
	Interpreted int
	Uncovered   string
	Workers     int
	// Serial names the effect that kept the rows in order, if one did.
	Serial string
}

// Close closes a machine, and adds its counts to one of the report's stages.
func (r *Report) Close(stage *Stage, m *expr.Machine) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stage.Batched = true
	if stage.Interpreted += m.Interpreted; m.Interpreted > 0 {
		stage.Uncovered = m.Uncovered
	}
	m.Close()
}

func (r *Report) fellBack(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Retried = err
}

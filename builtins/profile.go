package builtins

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
)

var profileBuiltins = []lisp.Builtin{
	{
		Name: "call-with-profile", Params: "thunk", Effects: lisp.Calls0 | lisp.Shared,
		Doc: "Calls thunk and reports on its scans, as the profile form does with its expression.",
		Fn1: func(t *lisp.Thread, thunk lisp.Value) lisp.Value {
			s, p := SessionOf(t), &profile{entries: map[lisp.Pos]*profileEntry{}}
			outer := s.Scans.Observe
			s.Scans.Observe = p.add
			defer func() { s.Scans.Observe = outer }()
			result := t.Call(thunk.AsProcedure())
			if s.Notice != nil {
				p.report(s.Notice)
			}
			return result
		},
	},
}

// A profile sums up scans by the place of their call, since one in a loop may run millions of times.
type profile struct {
	mu      sync.Mutex
	entries map[lisp.Pos]*profileEntry
	order   []lisp.Pos
}

type profileEntry struct {
	runs, read, pruned, remembered, rows, hits int
	time                                       time.Duration

	// Of the last run.
	table, index, reduce string
	filter, mapper       scan.Stage
	retried              error
}

func (p *profile) add(t *lisp.Thread, r *scan.Report) {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := p.entries[t.Pos()]
	if e == nil {
		e = new(profileEntry)
		p.entries[t.Pos()], p.order = e, append(p.order, t.Pos())
	}
	e.runs, e.remembered, e.time = e.runs+1, e.remembered+r.Remembered, e.time+r.Time
	e.read, e.pruned, e.rows, e.hits = e.read+r.Read, e.pruned+r.Pruned, e.rows+r.Rows, e.hits+r.Hits
	e.table, e.index, e.reduce, e.filter, e.mapper, e.retried = "a temporary table", r.Index, r.Reduce, r.Filter, r.Map, r.Retried
	if !r.Table.Temporary() {
		e.table = r.Table.Name().String()
	}
}

func (p *profile) report(notice func(string)) {
	if len(p.order) == 0 {
		notice("profile: no scan ran")
	}
	for _, pos := range p.order {
		e := p.entries[pos]
		var b strings.Builder
		fmt.Fprintf(&b, "scan of %s at %v: %.3f ms", e.table, pos, e.time.Seconds()*1e3)
		if e.runs > 1 {
			fmt.Fprintf(&b, " in %d runs", e.runs)
		}
		notice(b.String())
		index := e.index
		if index == "" {
			index = "none"
		}
		notice(fmt.Sprintf("  shards: %d read, %d pruned; index: %s; rows: %d tested, %d passed", e.read, e.pruned, index, e.rows, e.hits))
		if e.remembered > 0 {
			notice(fmt.Sprintf("  remembered: %d shards", e.remembered))
		}
		notice("  filter: " + describeStage(e.filter))
		notice("  map:    " + describeStage(e.mapper))
		if e.reduce != "" {
			notice("  reduce: " + e.reduce)
		}
		if e.retried != nil {
			notice("  interpreted again after: " + e.retried.Error())
		}
	}
}

func describeStage(s scan.Stage) string {
	how := "kernels"
	switch {
	case s.Idle:
		return "nothing to do"
	case !s.Batched && s.Serial != "":
		return "interpreted, in row order (" + s.Serial + ")"
	case !s.Batched && s.Uncovered != "":
		how = "interpreted (" + s.Uncovered + ")"
	case !s.Batched:
		how = "interpreted (few rows)"
	case s.Interpreted > 0:
		how = fmt.Sprintf("kernels, and %d interpreted calls (%s)", s.Interpreted, s.Uncovered)
	}
	if s.Workers > 1 {
		return fmt.Sprintf("%s, in parallel on %d workers", how, s.Workers)
	}
	return how + ", on one worker (too little work to share)"
}

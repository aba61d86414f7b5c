package builtins

import (
	"context"
	"slices"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/memo/closed"
	"github.com/memlisp/memlisp/scan/delta"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// Building the state takes longer than a plain run. So beyond a cost that nobody
// notices, it waits until plain runs have taken as long as it is likely to.
const (
	buildPerRow = 10 * time.Nanosecond
	unnoticed   = 100 * time.Millisecond
	// maxPause bounds the plain runs that follow a failure of the delta rules.
	maxPause = 1024
)

// An upkeep brings the result of one entry up to date by the delta rules. It goes from each
// result to the next, and serves one reader at a time.
type upkeep struct {
	turn *shard.Turn
	// The plan's procedures run here, so that no view waits for another.
	runner *agent

	state   *delta.Result       // nil until it is built, and after a failure
	later   lisp.Value          // the ops that have no rule
	sources []int               // for each table of the state, its place among the form's
	columns [][]shard.ColumnDef // that the plan was made for
	clock   int64

	ruleless bool          // not even the first op has a rule
	spent    time.Duration // on plain runs
	pause    int           // how many plain runs are to come before the next attempt
	backoff  int
	record   upkeepRecord
}

// An upkeepRecord says how the results have come about.
type upkeepRecord struct {
	updates, passes int    // from a change, and from all rows
	failure         string // the last
}

// An agent is an interpreter of the database's, which works for one reader at a time.
type agent struct {
	interp  *lisp.Interp
	session Session
}

func newAgent(t *lisp.Thread, reader *Session) *agent {
	a := &agent{session: Session{DB: reader.DB, Memo: reader.entries(), ReadOnly: true}}
	a.interp = t.Interp().Environment().NewInterp(lisp.Config{Host: &a.session})
	return a
}

// do runs f on the snapshot of a reader, and under its limits.
func (a *agent) do(t *lisp.Thread, reader *Session, f func(t *lisp.Thread)) error {
	ours, theirs := a.interp.Config(), t.Config()
	ours.StepLimit, ours.MemoryLimit, ours.MaxIntBits = theirs.StepLimit, theirs.MemoryLimit, theirs.MaxIntBits
	a.session.pinned, a.session.Scans.Pool = reader.Snapshot(t), reader.Scans.Pool
	err := a.interp.Do(t.Context(), f)
	a.session.pinned = nil
	return err
}

func newUpkeep() *upkeep { return &upkeep{turn: shard.NewTurn()} }

func upkeepOf(e *memo.Entry) *upkeep {
	if last := e.Latest(); last != nil {
		if u, ok := last.Upkeep.(*upkeep); ok {
			return u
		}
	}
	return newUpkeep()
}

func (u *upkeep) inTurn(t *lisp.Thread, f func()) {
	lisp.Check(u.turn.Take(t.Context()))
	defer u.turn.Leave()
	f()
}

// Review implements memo.Upkeep.
func (u *upkeep) Review(keep func(pinned []*shard.Table) bool) {
	if !u.turn.TryTake() {
		return
	}
	defer u.turn.Leave()
	if u.state != nil && !keep(u.state.Pinned()) {
		u.state, u.runner, u.later = nil, nil, lisp.Nil
	}
}

func (u *upkeep) worthTrying(ctx context.Context, inputs []*shard.Table) bool {
	if u.state != nil {
		return true
	}
	if u.pause > 0 {
		u.pause--
		return false
	}
	rows := 0
	for _, input := range inputs {
		rows += input.Len()
	}
	cost := time.Duration(rows) * buildPerRow
	// A reader in a hurry would lose both its answer and the state.
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 10*cost {
		return false
	}
	return !u.ruleless && cost-unnoticed <= u.spent
}

// update sets the table of a result, under the reader's limits. It reports false if it cannot.
func (u *upkeep) update(t *lisp.Thread, reader *Session, e *memo.Entry, inputs []*shard.Table, result *memo.Result) bool {
	if u.runner == nil {
		u.runner = newAgent(t, reader)
	}
	// A state that has taken only part of a change is of no use, so it is put back only at the end.
	state, afresh := u.state, false
	u.state = nil
	err := u.runner.do(t, reader, func(t *lisp.Thread) {
		if state == nil || !u.suits(inputs, result.Clock) {
			state = u.plan(t, e, inputs, result.Clock)
		}
		if state != nil {
			afresh = u.run(t, state, inputs, result)
		}
	})
	switch {
	case err != nil:
		u.pause, u.backoff, u.record.failure = u.backoff, min(2*u.backoff+1, maxPause), err.Error()
		lisp.Check(context.Cause(t.Context()))
		return false
	case afresh:
		u.record.passes++
	case state != nil:
		u.record.updates++
		u.backoff = max(u.backoff-1, 0)
	}
	u.state = state
	return state != nil
}

// suits reports whether the plan was made for these columns and this day.
func (u *upkeep) suits(inputs []*shard.Table, clock int64) bool {
	return clock == u.clock && slices.EqualFunc(inputs, u.columns, func(input *shard.Table, columns []shard.ColumnDef) bool {
		return &input.Columns()[0] == &columns[0] || slices.Equal(input.Columns(), columns)
	})
}

// deltaPlan applies the delta rules, in the interpreter that the database keeps for that.
// While that one is busy, another is made.
func (s *Session) deltaPlan(t *lisp.Thread, e *memo.Entry) (plan closed.Form) {
	planner, ok := s.entries().Planner.Take().(*agent)
	if !ok {
		planner = newAgent(t, s)
	}
	lisp.Check(planner.do(t, s, func(t *lisp.Thread) {
		plan = planner.session.closeQuery(t, t.Call1(standard(t, "%delta-plan"), planner.session.openForm(t, e.Form)))
	}))
	s.entries().Planner.Put(planner)
	return plan
}

// plan returns a state that has seen no rows, or nil if no delta rule fits.
func (u *upkeep) plan(t *lisp.Thread, e *memo.Entry, inputs []*shard.Table, clock int64) *delta.Result {
	s := &u.runner.session
	found := s.openForm(t, s.deltaPlan(t, e))
	if u.ruleless = !found.Truthy(); u.ruleless {
		return nil
	}
	parts := found.AsList()
	var columns []shard.ColumnDef
	for column := range parts[1].Items() {
		typ, ok := shard.ParseType(column.Cdr().Car().AsName())
		if !ok {
			typ = shard.Any
		}
		columns = append(columns, shard.ColumnDef{Name: column.Car().AsName(), Type: typ})
	}
	state := delta.New(t, &s.Scans, parts[0], columns)
	u.later, u.clock, u.sources, u.columns = parts[2], clock, nil, nil
	for _, table := range state.Tables() {
		u.sources = append(u.sources, slices.Index(e.Form.Tables, s.Name(lisp.Nil, table)))
	}
	for _, input := range inputs {
		u.columns = append(u.columns, input.Columns())
	}
	return state
}

// run sets the table of a result, and reports whether that took all rows.
func (u *upkeep) run(t *lisp.Thread, state *delta.Result, inputs []*shard.Table, result *memo.Result) (afresh bool) {
	tables := make([]*shard.Table, 0, 4)
	for _, place := range u.sources {
		tables = append(tables, inputs[place])
	}
	result.Table, afresh = state.Update(t, tables)
	if result.Bytes = state.Bytes(); u.later.IsEmpty() {
		return afresh
	}
	withoutEntries(t, func() {
		s, query := &u.runner.session, t.Call2(standard(t, "%resolved-query"), frozen(result.Table), u.later)
		s.Consume(t, query, allColumns, func(r *relation.Result) { result.Table = r.ExactTable(t, s.DB.ShardRows()) })
	})
	result.Bytes += result.Table.Bytes()
	return afresh
}

package builtins

import (
	"context"
	"slices"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/scan/delta"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// Building the state goes row by row, and a plain run is far quicker. So beyond a cost that
// nobody notices, it waits until plain runs have taken as long as it is likely to.
const (
	buildPerRow = 100 * time.Nanosecond
	unnoticed   = 100 * time.Millisecond
	// maxPause bounds the plain runs that follow a failure of the delta rules.
	maxPause = 1024
)

// An upkeep brings the result of one entry up to date by the delta rules. It goes from each
// result to the next, and works in an interpreter of its own, for one reader at a time.
type upkeep struct {
	turn    chan struct{}
	interp  *lisp.Interp
	session Session

	state   *delta.Result // nil until it is built, and after a failure
	later   lisp.Value    // the ops that have no rule
	sources []int         // for each table of the state, its place among the form's
	tables  []*shard.Table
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

func newUpkeep() *upkeep { return &upkeep{turn: make(chan struct{}, 1)} }

func upkeepOf(e *memo.Entry) *upkeep {
	if last := e.Latest(); last != nil {
		if u, ok := last.Upkeep.(*upkeep); ok {
			return u
		}
	}
	return newUpkeep()
}

func (u *upkeep) inTurn(t *lisp.Thread, f func()) {
	select {
	case u.turn <- struct{}{}:
	default:
		select {
		case u.turn <- struct{}{}:
		case <-t.Context().Done():
			lisp.Check(context.Cause(t.Context()))
		}
	}
	defer func() { <-u.turn }()
	f()
}

// catchUp returns the result of a stale entry for the session's snapshot, and keeps it.
func (s *Session) catchUp(t *lisp.Thread, e *memo.Entry) *memo.Result {
	return s.catchUpWith(t, e, upkeepOf(e))
}

func (s *Session) catchUpWith(t *lisp.Thread, e *memo.Entry, u *upkeep) *memo.Result {
	// What a procedure reads by itself may change the value of any row.
	if e.Form.Private != "" || e.Form.ReadsTables {
		return s.recomputeOnce(t, e)
	}
	result := &memo.Result{Upkeep: u}
	result.Clock = e.Form.Clock.Now()
	var few [4]*shard.Table
	inputs := few[:0]
	for _, name := range e.Form.Tables {
		s.checkSchema(name.Schema)
		var input *shard.Table
		input, result.Reads = s.read(t, name, result.Reads)
		inputs = append(inputs, input)
	}
	if last := e.Latest(); last != nil {
		result.Cost = last.Cost
	}
	var updated bool
	if u.inTurn(t, func() { updated = u.worthTrying(t.Context(), inputs) && u.update(t, s, e, inputs, result) }); !updated {
		*result = *s.recompute(t, e)
		result.Upkeep = u
		u.inTurn(t, func() { u.spent, u.record.passes = u.spent+result.Cost, u.record.passes+1 })
	}
	s.entries().Keep(e, result)
	return result
}

// recomputing lists the IDs of the entries whose procedures are running.
var recomputing = &lisp.Parameter{Default: func(*lisp.Thread) lisp.Value { return lisp.Empty }}

// recomputeOnce is recompute for an entry whose procedures might lead back to it.
func (s *Session) recomputeOnce(t *lisp.Thread, e *memo.Entry) (result *memo.Result) {
	id, outer := lisp.Int(int64(e.ID)), recomputing.Get(t)
	if slices.Contains(outer.AsList(), id) {
		lisp.Fail("its query reads its own result")
	}
	recomputing.With(t, t.Cons(id, outer), func() lisp.Value {
		result = s.recompute(t, e)
		return lisp.Unspecified
	})
	return result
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
	if u.interp == nil {
		u.session.DB, u.session.Memo, u.session.ReadOnly = reader.DB, reader.entries(), true
		u.interp = t.Interp().Environment().NewInterp(lisp.Config{Host: &u.session})
	}
	ours, theirs := u.interp.Config(), t.Config()
	ours.StepLimit, ours.MemoryLimit, ours.MaxIntBits = theirs.StepLimit, theirs.MemoryLimit, theirs.MaxIntBits
	u.session.pinned = reader.Snapshot(t)
	// A state that has taken only part of a change is of no use, so it is put back only at the end.
	state := u.state
	if !u.suits(inputs, result.Clock) {
		state = nil
	}
	built := state != nil
	u.state = nil
	err := u.interp.Do(t.Context(), func(t *lisp.Thread) {
		if !built {
			state = u.plan(t, e, inputs, result.Clock)
		}
		if state != nil {
			u.run(t, state, inputs, result)
		}
	})
	u.session.pinned = nil
	switch {
	case err != nil:
		u.pause, u.backoff, u.record.failure = u.backoff, min(2*u.backoff+1, maxPause), err.Error()
		lisp.Check(context.Cause(t.Context()))
		return false
	case built:
		u.record.updates++
		u.backoff = max(u.backoff-1, 0)
	case state != nil:
		u.record.passes++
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

// plan applies the delta rules, and returns an empty state, or nil if none of them fits.
func (u *upkeep) plan(t *lisp.Thread, e *memo.Entry, inputs []*shard.Table, clock int64) *delta.Result {
	found := t.Call1(standard(t, "%delta-plan"), u.session.openForm(t, e.Form))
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
	state := delta.New(t, parts[0], columns)
	u.later, u.clock, u.sources, u.columns = parts[2], clock, nil, nil
	for _, table := range state.Tables() {
		u.sources = append(u.sources, slices.Index(e.Form.Tables, u.session.Name(lisp.Nil, table)))
	}
	for _, input := range inputs {
		u.columns = append(u.columns, input.Columns())
	}
	return state
}

func (u *upkeep) run(t *lisp.Thread, state *delta.Result, inputs []*shard.Table, result *memo.Result) {
	u.tables = u.tables[:0]
	for _, place := range u.sources {
		u.tables = append(u.tables, inputs[place])
	}
	if result.Table, result.Bytes = state.Update(t, u.tables), state.Bytes(); u.later.IsEmpty() {
		return
	}
	memoEnabled.With(t, lisp.False, func() lisp.Value {
		query := t.Call2(standard(t, "%resolved-query"), frozen(result.Table), u.later)
		u.session.Consume(t, query, allColumns, func(r *relation.Result) { result.Table = r.ExactTable(t, u.session.DB.ShardRows()) })
		return lisp.Unspecified
	})
	result.Bytes += result.Table.Bytes()
}

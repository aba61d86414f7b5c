package builtins

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/shard"
)

// catchUp returns the result of a stale entry for the session's snapshot, and keeps it.
func (s *Session) catchUp(t *lisp.Thread, e *memo.Entry) *memo.Result {
	return s.catchUpWith(t, e, upkeepOf(e))
}

func (s *Session) catchUpWith(t *lisp.Thread, e *memo.Entry, u *upkeep) *memo.Result {
	// What a procedure reads by itself may change the value of any row.
	if e.Form.Private != "" || e.Form.ReadsTables {
		return s.recomputeOnce(t, e)
	}
	room := new(struct { // one allocation for a view of one table
		result memo.Result
		reads  [1]memo.Dependency
	})
	result := &room.result
	result.Upkeep, result.Clock, result.Reads = u, e.Form.Clock.Now(), room.reads[:0]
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
	s.entries().CaughtUp(s.Snapshot(t), e)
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

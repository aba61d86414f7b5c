package builtins

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/memo"
	"github.com/memlisp/memlisp/memo/closed"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// maxFormBytes bounds the copies of the values that a stored query uses.
const maxFormBytes = 64 << 20

// StoredName implements closed.Reference.
func (v *tableValue) StoredName() (shard.Name, bool) { return v.name, v.name != shard.Name{} }

// catalog returns the shared entries, as a statement that starts now sees them.
func (s *Session) catalog(t *lisp.Thread) *memo.Catalog {
	catalog, err := s.entries().Catalog(s.Snapshot(t))
	lisp.Check(err)
	return catalog
}

func (s *Session) entries() *memo.Store {
	if s.Memo == nil {
		return &s.memo.own
	}
	return s.Memo
}

// closeQuery returns the closed form of a list of a base and resolved ops.
func (s *Session) closeQuery(t *lisp.Thread, query lisp.Value) closed.Form {
	return closed.NewCloser(t, maxFormBytes).Close(query)
}

// openForm is the inverse of closeQuery.
func (s *Session) openForm(t *lisp.Thread, form closed.Form) lisp.Value {
	return closed.NewCloser(t, maxFormBytes).Open(&form, s.reference)
}

func (s *Session) reference(name shard.Name) lisp.Value {
	return lisp.NewObject(&tableValue{db: s.DB, entries: s.entries(), name: name})
}

// A recording collects the versions of the tables that a session reads. While the
// session waits for its workers, they add to it too, and may start their own: one that
// gets another's reads beside its own is stale sooner, but never wrong.
type recording struct {
	reads []memo.Dependency
}

type recordings struct {
	mu   sync.Mutex
	open []*recording
	some atomic.Bool
}

// noteReads adds to the recordings in progress.
func (s *Session) noteReads(reads ...memo.Dependency) {
	all := &s.memo.recordings
	if !all.some.Load() {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, r := range all.open {
		r.reads = memo.With(r.reads, reads...)
	}
}

// recorded returns the versions of the tables that f reads.
func (s *Session) recorded(f func()) (reads []memo.Dependency) {
	all, r := &s.memo.recordings, new(recording)
	all.mu.Lock()
	all.open = append(all.open, r)
	all.some.Store(true)
	all.mu.Unlock()
	defer func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.open = slices.DeleteFunc(all.open, func(other *recording) bool { return other == r })
		all.some.Store(len(all.open) > 0)
		reads = r.reads
	}()
	f()
	return nil
}

// stamped runs f, which computes the result of a form, on one snapshot.
func (s *Session) stamped(t *lisp.Thread, form closed.Form, f func()) memo.Stamp {
	stamp, start := memo.Stamp{Clock: form.Clock.Now()}, time.Now()
	s.Read(t, func() {
		stamp.Reads = s.recorded(func() {
			for _, name := range form.Tables {
				s.Stored(t, s.Name(lisp.Nil, s.reference(name)))
			}
			f()
		})
	})
	stamp.Cost = time.Since(start)
	return stamp
}

// computed runs a query that has the given form, and keeps every value as it is.
func (s *Session) computed(t *lisp.Thread, form closed.Form, query lisp.Value) *memo.Result {
	result := new(memo.Result)
	result.Stamp = s.stamped(t, form, func() {
		s.Consume(t, query, allColumns, func(r *relation.Result) { result.Table = r.ExactTable(t, s.DB.ShardRows()) })
	})
	result.Bytes = result.Table.Bytes()
	return result
}

// current returns the result of an entry for the session's snapshot, and raises what its query does.
func (s *Session) current(t *lisp.Thread, e *memo.Entry) (result *memo.Result) {
	s.Read(t, func() {
		if result = s.catalog(t).Fresh(s.Snapshot(t), e); result == nil {
			result = s.catchUp(t, e)
		}
	})
	s.noteReads(result.Reads...)
	return result
}

// recompute runs the query of an entry without the help of others, and keeps the result.
func (s *Session) recompute(t *lisp.Thread, e *memo.Entry) (result *memo.Result) {
	query := s.openForm(t, e.Form)
	// A private form holds the values themselves, not copies.
	if e.Form.Private != "" && s.closeQuery(t, query).Text != e.Form.Text {
		lisp.Fail("a value that the stored query uses has changed")
	}
	withoutEntries(t, func() {
		result = s.computed(t, e.Form, t.Call2(standard(t, "%resolved-query"), query.Car(), query.Cdr()))
	})
	// What a rule of this interpreter has touched is not for others.
	if e.Form.Private != "" {
		s.memo.shelf.Keep(e, result, s.privateBudget(t))
	} else if t.Call2(standard(t, "%rules-used"), query.Car(), query.Cdr()).IsNil() {
		s.entries().Keep(e, result)
	}
	return result
}

// privateBudget bounds the bytes of the session's private entries, and of each of its caches.
func (s *Session) privateBudget(t *lisp.Thread) int {
	if limit := int(t.Config().MemoryLimit); limit > 0 {
		return min(limit/8, s.entries().Limit())
	}
	return s.entries().Limit()
}

func standard(t *lisp.Thread, name string) lisp.Value {
	v, _ := t.Standard(name)
	return v
}

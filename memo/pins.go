package memo

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/memlisp/memlisp/shard"
)

// An Upkeep is the state from which the next result of an entry follows.
// It pins the versions of the tables that it has last seen.
type Upkeep interface {
	// Review gives up the state unless keep allows it these versions. It does nothing while the state is in use.
	Review(keep func(pinned []*shard.Table) bool)
}

// reviews spaces the reviews of a store's upkeeps out.
type reviews struct {
	last atomic.Uint64 // the ID of the entry that has last caught up
	due  atomic.Int64  // in nanoseconds
}

// pausePerVisit is about a hundred times what a footprint takes for a visit.
const pausePerVisit = 5 * time.Microsecond

// CaughtUp notes that e pins the tables of a snapshot. Entries that were last read at different
// times could each come to hold a copy of their own. So those that are furthest behind lose their
// state, once old versions take more than the budget and one more copy of the present ones.
func (s *Store) CaughtUp(snapshot *shard.Snapshot, e *Entry) {
	r := &s.reviews
	if r.last.Load() == e.ID { // no more versions are pinned than before
		return
	}
	r.last.Store(e.ID)
	now, due := time.Now(), r.due.Load()
	if c := s.recent[0].Load(); c != nil && now.UnixNano() >= due && r.due.CompareAndSwap(due, now.Add(time.Second).UnixNano()) {
		visits := review(snapshot, c.entries, s.Limit())
		r.due.Store(now.Add(time.Duration(visits) * pausePerVisit).UnixNano())
	}
}

// review returns a measure of its work.
func review(snapshot *shard.Snapshot, entries []*Entry, room int) (visits int) {
	var footprint shard.Footprint
	var kept []*Result
	for _, e := range entries {
		r := e.Latest()
		if r == nil {
			continue
		}
		if e.IsView() { // others may read it
			room += footprint.Add(r.Table)
		}
		if r.Upkeep != nil {
			kept = append(kept, r)
			for _, name := range e.Form.Tables {
				if table := snapshot.Table(name); table != nil {
					room += footprint.Add(table)
				}
			}
		}
	}
	slices.SortFunc(kept, func(a, b *Result) int { return cmp.Compare(b.newest(), a.newest()) })
	for _, r := range kept {
		r.Upkeep.Review(func(pinned []*shard.Table) bool {
			for _, table := range pinned {
				room -= footprint.Add(table)
			}
			return room >= 0
		})
	}
	return footprint.Visits + 10*len(entries)
}

// newest returns the latest of the versions that a result was computed from.
func (s *Stamp) newest() (version uint64) {
	for _, d := range s.Reads {
		version = max(version, d.Version)
	}
	return version
}

package memo

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/memlisp/memlisp/shard"
)

// DefaultBudget bounds the bytes of a database's entries, unless another bound is given.
const DefaultBudget = 256 << 20

// ErrOverBudget means that a result alone takes more than the budget.
var ErrOverBudget = errors.New("the result is larger than the budget for stored results")

// A Store holds the entries of one database. Goroutines may share it, and its zero
// value is ready for use.
type Store struct {
	// Budget bounds the bytes of the entries that are not views. Zero is DefaultBudget.
	Budget int
	// Scans holds the partial results of scans. They are not saved.
	Scans Cache[*Partials]
	// Planner holds the interpreter that applies the delta rules.
	Planner Spare

	// recent holds the last two catalogs, so that a transaction and the readers beside it each keep theirs.
	recent [2]atomic.Pointer[Catalog]

	reviews reviews

	mu      sync.Mutex
	entries map[uint64]weak.Pointer[Entry]
}

var noEntries = new(Catalog)

// Limit returns the budget in bytes.
func (s *Store) Limit() int { return cmp.Or(s.Budget, DefaultBudget) }

// Catalog returns the entries that a snapshot has.
func (s *Store) Catalog(snapshot *shard.Snapshot) (*Catalog, error) {
	table := snapshot.Table(catalogName)
	if table == nil {
		return noEntries, nil
	}
	for i := range s.recent {
		if c := s.recent[i].Load(); c != nil && c.version == table.Version() {
			return c, nil
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var entries []*Entry
	err := eachRow(table, func(id uint64, row savedRow) (err error) {
		e := s.entries[id].Value()
		if e == nil {
			if e, err = row.entry(id, snapshot); err != nil {
				return err
			}
			s.remember(e)
		}
		entries = append(entries, e)
		return nil
	})
	if err != nil {
		return nil, err
	}
	c := newCatalog(table.Version(), entries)
	s.recent[1].Store(s.recent[0].Swap(c))
	if len(s.entries) > 2*len(entries) {
		for id, e := range s.entries {
			if e.Value() == nil {
				delete(s.entries, id)
			}
		}
	}
	return c, nil
}

// remember lets every catalog that has e share it, for as long as any is in use.
func (s *Store) remember(e *Entry) {
	if s.entries == nil {
		s.entries = map[uint64]weak.Pointer[Entry]{}
	}
	s.entries[e.ID] = weak.Make(e)
}

// Add makes an entry, with a result unless that is nil, and evicts others to make room for it.
func (s *Store) Add(tx *shard.Txn, d Definition, r *Result) (*Entry, error) {
	e := &Entry{Definition: d}
	if e.weight(r) > s.Limit() {
		return nil, ErrOverBudget
	}
	var err error
	if e.ID, err = insertRow(tx, &d); err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.remember(e)
	s.mu.Unlock()
	if r != nil {
		err = s.Put(tx, e, r)
	}
	if err == nil {
		_, err = s.Catalog(tx.Snapshot()) // which keeps e alive
	}
	return e, err
}

// Put saves a result of e, and evicts other entries to make room for it.
func (s *Store) Put(tx *shard.Txn, e *Entry, r *Result) error {
	if e.weight(r) > s.Limit() {
		return ErrOverBudget
	}
	c, err := s.Catalog(tx.Snapshot())
	if err != nil {
		return err
	}
	if err := s.Remove(tx, victims(c.entries, e, s.Limit()-e.weight(r))...); err != nil {
		return err
	}
	if err := saveResult(tx, e.ID, r); err != nil {
		return err
	}
	e.latest.Store(r)
	e.saved.Store(r)
	e.touch()
	return nil
}

// Remove drops entries and their results.
func (s *Store) Remove(tx *shard.Txn, entries ...*Entry) error {
	for _, e := range entries {
		if err := changeRow(tx, e.ID, tx.Delete); err != nil {
			return err
		}
	}
	return nil
}

// Keep makes r the latest result of e, in memory only. If r has outgrown the budget, the
// least useful entries lose their results. It reports false if r alone is too large.
func (s *Store) Keep(e *Entry, r *Result) bool {
	var entries []*Entry
	if c := s.recent[0].Load(); c != nil {
		entries = c.entries
	}
	return keep(entries, e, r, s.Limit())
}

// Save writes the results that readers have brought up to date, if they still are.
// It gives up if another transaction keeps it waiting for longer than patience.
func (s *Store) Save(db *shard.DB, patience time.Duration) error {
	if s.recent[0].Load() == nil {
		return nil
	}
	for {
		ctx, cancel := context.WithCancel(context.Background())
		waiting, late := time.AfterFunc(patience, cancel), false
		err := db.Transact(ctx, func(tx *shard.Txn) error {
			// The turn has come, but a busy machine may have let the timer cancel the transaction first.
			if late = !waiting.Stop(); late {
				return nil
			}
			return s.saveFresh(tx)
		})
		if cancel(); !late {
			return err
		}
		patience = 2*patience + time.Millisecond
	}
}

func (s *Store) saveFresh(tx *shard.Txn) error {
	snapshot := tx.Snapshot()
	c, err := s.Catalog(snapshot)
	if err != nil {
		return err
	}
	for _, e := range c.entries {
		if r := c.Fresh(snapshot, e); r != nil && r != e.saved.Load() {
			if err := saveResult(tx, e.ID, r); err != nil {
				return err
			}
			e.saved.Store(r)
		}
	}
	return nil
}

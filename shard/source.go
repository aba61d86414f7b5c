package shard

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// A Source holds the values of one column of one shard, apart from patches. It
// may be in memory or be loaded at its first use, and it lasts as long as its
// values do, so a journal can tell by the pointer what it has already written.
type Source struct {
	typ    Type
	column atomic.Pointer[Column]
	// tail is set instead where rows are still being appended. Then column only
	// caches the latest view of it.
	tail *tailBuffer

	// orders holds the shares of the indexes that start with this column.
	orders atomic.Pointer[[]*order]

	loading sync.Mutex
	load    func() (*Column, error)
	summary *Stats
}

// NewSource returns a source that is in memory.
func NewSource(c *Column) *Source {
	s := &Source{typ: c.typ}
	s.column.Store(c)
	return s
}

// LazySource returns a source that calls load when its values are first
// needed, and again the next time if that fails.
func LazySource(t Type, rows int, stats Stats, load func() (*Column, error)) *Source {
	return &Source{typ: t, summary: &stats, load: func() (*Column, error) {
		c, err := load()
		if err == nil && (c.typ != t || c.rows != rows) {
			return nil, fmt.Errorf("%w: it has %d values of type %s, not %d of type %s", ErrDamaged, c.rows, c.typ, rows, t)
		}
		return c, err
	}}
}

// Column returns the values, loading them if need be.
func (s *Source) Column() (*Column, error) {
	if err := s.ready(); err != nil {
		return nil, err
	}
	return s.column.Load(), nil
}

// Stats returns the summary of the values without loading them.
func (s *Source) Stats() *Stats {
	if s.summary != nil {
		return s.summary
	}
	return s.column.Load().Stats()
}

// ready loads the values. The unexported methods that read them count on it.
func (s *Source) ready() error {
	if s.load == nil || s.column.Load() != nil {
		return nil
	}
	return s.loadOnce()
}

func (s *Source) loadOnce() error {
	s.loading.Lock()
	defer s.loading.Unlock()
	if s.column.Load() != nil {
		return nil
	}
	c, err := s.load()
	if err == nil {
		s.column.Store(c)
	}
	return err
}

func (s *Source) get(row int) Cell {
	if s.tail != nil {
		return s.tail.get(row)
	}
	return s.column.Load().Get(row)
}

func (s *Source) isNil(row int) bool {
	if s.tail != nil {
		return s.tail.isNil(row)
	}
	return s.column.Load().nils.Has(row)
}

func (s *Source) intAt(row int) int64 {
	if s.tail != nil {
		return s.tail.values.Ints[row]
	}
	return s.column.Load().intAt(row)
}

// view returns the first rows values, which outside a tail are all of them.
func (s *Source) view(rows int) *Column {
	c := s.column.Load()
	if s.tail != nil && (c == nil || c.rows != rows) {
		c = Wrap(s.tail.prefix(rows))
		s.column.Store(c)
	}
	return c
}

func (s *Source) stats(rows int) *Stats {
	if s.tail != nil {
		return s.tail.bounds(rows)
	}
	return s.Stats()
}

package memo

import (
	"cmp"
	"slices"
)

// A Shelf holds the private entries of one interpreter. They are not saved, and
// take no part in transactions. The zero value is empty.
type Shelf struct {
	catalog *Catalog
	added   uint64
}

// Catalog returns the entries that the shelf has now.
func (s *Shelf) Catalog() *Catalog { return cmp.Or(s.catalog, noEntries) }

// Put adds an entry or gives it a new result, and evicts others to stay within the budget.
func (s *Shelf) Put(d Definition, r *Result, budget int) error {
	entries, e := s.Catalog().entries, s.Catalog().Find(d.Form.Text)
	if e == nil || e.Rules != d.Rules {
		s.added++
		entries = slices.DeleteFunc(slices.Clone(entries), func(other *Entry) bool { return other == e })
		e = &Entry{ID: s.added, Definition: d}
		entries = append(entries, e)
	}
	if e.weight(r) > budget {
		return ErrOverBudget
	}
	e.latest.Store(r)
	e.touch()
	s.catalog = newCatalog(0, entries)
	s.Remove(victims(entries, e, budget-e.weight(r))...)
	return nil
}

// Keep is [Store.Keep] for an entry of the shelf.
func (s *Shelf) Keep(e *Entry, r *Result, budget int) bool {
	return keep(s.Catalog().entries, e, r, budget)
}

// Remove drops entries.
func (s *Shelf) Remove(gone ...*Entry) {
	if len(gone) > 0 {
		s.catalog = newCatalog(0, slices.DeleteFunc(slices.Clone(s.Catalog().entries), func(e *Entry) bool { return slices.Contains(gone, e) }))
	}
}

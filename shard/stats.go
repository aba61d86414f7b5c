package shard

import (
	"cmp"
	"slices"
)

// Stats sums up a column, so that a scan can skip it unread.
type Stats struct {
	// Min and Max bound the values other than nil and NaN, and are nil if there
	// are none. After updates no row may reach them, and HasNaN may be stale.
	Min, Max Cell
	Nils     int
	HasNaN   bool
	// Sorted means ascending, with ties allowed, and neither nils nor NaNs.
	Sorted bool
}

// Stats returns the column's summary. A wrapped vector is measured at the first call.
func (c *Column) Stats() *Stats {
	c.statsOnce.Do(func() { c.stats = measure(&c.values, c.nils) })
	return &c.stats
}

func (c *Column) setStats(s Stats) { c.statsOnce.Do(func() { c.stats = s }) }

func measure(v *Vector, nils Bitmap) Stats {
	s := Stats{Nils: nils.Count()}
	low, high := Cell{Type: v.Type}, Cell{Type: v.Type}
	var found bool
	switch {
	case v.Type == Float:
		low.Float, high.Float, found = bounds(v.Floats, nils, &s)
	case v.Type.UsesStrings():
		low.Str, high.Str, found = bounds(v.Strings, nils, &s)
	default:
		low.Int, high.Int, found = bounds(v.Ints, nils, &s)
	}
	if found {
		s.Min, s.Max = low, high
	}
	return s
}

// bounds returns the least and greatest value, and sets s.HasNaN and s.Sorted.
func bounds[T cmp.Ordered](values []T, nils Bitmap, s *Stats) (low, high T, found bool) {
	for i, v := range values {
		switch {
		case nils.Has(i):
		case isNaN(v):
			s.HasNaN = true
		case !found:
			low, high, found = v, v, true
		case v < low:
			low = v
		case v > high:
			high = v
		}
	}
	s.Sorted = nils == nil && !s.HasNaN && slices.IsSorted(values)
	return low, high, found
}

func isNaN[T cmp.Ordered](v T) bool { return v != v } //nolint:gocritic // only NaN differs from itself

// intBounds is bounds for at least one integer and no nils, without branches.
func intBounds(values []int64) (low, high int64) {
	low, high = values[0], values[0]
	for _, v := range values {
		low, high = min(low, v), max(high, v)
	}
	return low, high
}

// include widens s to cover c. It leaves Sorted to the caller.
func (s *Stats) include(c Cell) {
	switch {
	case c.IsNil():
		s.Nils++
	case c.IsNaN():
		s.HasNaN = true
	case s.Min.IsNil():
		s.Min, s.Max = c, c
	case c.Compare(s.Max) > 0:
		s.Max = c
	case c.Compare(s.Min) < 0:
		s.Min = c
	}
}

// Merge widens s to cover what other does.
func (s *Stats) Merge(other *Stats) {
	if !other.Min.IsNil() {
		s.include(other.Min)
		s.include(other.Max)
	}
	s.Nils, s.HasNaN, s.Sorted = max(s.Nils, other.Nils), s.HasNaN || other.HasNaN, false
}

package shard

import "slices"

// An interval is a stretch of one column's values in ascending order. A nil end
// is no limit, but it never takes in nil or NaN, unless it is the interval of nil.
type interval struct {
	low, high         Cell
	lowOpen, highOpen bool
	isNil             bool
}

func (c *Condition) interval() interval {
	return interval{low: c.Low, high: c.High, lowOpen: c.LowOpen, highOpen: c.HighOpen}
}

// isPoint reports whether the interval is one value, which is then in low.
func (in *interval) isPoint() bool {
	return in.isNil || !in.low.IsNil() && !in.lowOpen && !in.highOpen && in.low.Compare(in.high) == 0
}

// locate returns -1 for a value before the interval, 0 within it, and 1 behind it.
func (in *interval) locate(value Cell) int {
	switch {
	case in.isNil:
		return value.Compare(Cell{})
	case value.IsNil() || value.IsNaN():
		return 1
	}
	if !in.low.IsNil() {
		if order := value.Compare(in.low); order < 0 || order == 0 && in.lowOpen {
			return -1
		}
	}
	if order := value.Compare(in.high); order > 0 || order == 0 && in.highOpen {
		return 1
	}
	return 0
}

// narrowed returns the part of a range that lies within another.
func (in interval) narrowed(by *interval) interval {
	if order := by.low.Compare(in.low); !by.low.IsNil() && (in.low.IsNil() || order > 0 || order == 0 && by.lowOpen) {
		in.low, in.lowOpen = by.low, by.lowOpen
	}
	if order := by.high.Compare(in.high); order < 0 || order == 0 && by.highOpen {
		in.high, in.highOpen = by.high, by.highOpen
	}
	return in
}

// project returns intervals, which may overlap, that hold the column's value in
// every row that meets c, or false if c does not confine the column.
func (c *Condition) project(column int) ([]interval, bool) {
	var all []interval
	switch {
	case c.Op == Or:
		for i := range c.Terms {
			some, ok := c.Terms[i].project(column)
			if !ok {
				return nil, false
			}
			all = append(all, some...)
		}
		return all, true
	case c.Op == And:
		confined := false
		for i := range c.Terms {
			if some, ok := c.Terms[i].project(column); ok && confined {
				all = intersect(all, some)
			} else if ok {
				all, confined = some, true
			}
		}
		return all, confined
	case c.Op == Always || c.Op == NotNil || c.Column != column:
		return nil, false
	case c.Op == InSet:
		for _, value := range c.Values {
			all = append(all, interval{low: value, high: value})
		}
		return all, true
	case c.Op == IsNil:
		return []interval{{isNil: true}}, true
	}
	return []interval{c.interval()}, true
}

// intersect returns intervals that cover at least what both a and b do.
func intersect(a, b []interval) []interval {
	if len(a) == 1 && len(b) == 1 && !a[0].isPoint() && !b[0].isPoint() {
		return []interval{a[0].narrowed(&b[0])}
	}
	if arePoints(a) && (len(a) <= len(b) || !arePoints(b)) {
		return a
	}
	return b
}

func arePoints(intervals []interval) bool {
	return !slices.ContainsFunc(intervals, func(in interval) bool { return !in.isPoint() })
}

// pinned returns the one value that c allows in a column, or nil if it does not
// plainly say so. Unlike project, it allocates nothing.
func (c *Condition) pinned(column int) *Cell {
	for i := 0; c.Op == And && i < len(c.Terms); i++ {
		if value := c.Terms[i].pinned(column); value != nil {
			return value
		}
	}
	low, high := &c.Low, &c.High
	if c.Op != InRange || c.Column != column || c.LowOpen || c.HighOpen || low.Type == 0 ||
		low.Type != high.Type || low.Int != high.Int || low.Float != high.Float || low.Str != high.Str {
		return nil
	}
	return low
}

// columns appends, once each, the columns that c names.
func (c *Condition) columns(out []int) []int {
	for i := range c.Terms {
		out = c.Terms[i].columns(out)
	}
	if c.Op >= InRange && !slices.Contains(out, c.Column) {
		out = append(out, c.Column)
	}
	return out
}

// A probe confines the leading columns of an index: each to a point, except
// perhaps the last.
type probe []interval

// maxProbes bounds the combinations of values that are looked up one by one.
const maxProbes = 4096

// probes returns the probes of an index on the columns that together find every
// row that meets c, and how many columns they confine: none if it is of no use.
func (c *Condition) probes(columns []int) (probes []probe, depth int) {
	probes = []probe{nil}
	for _, column := range columns {
		intervals, ok := c.project(column)
		if !ok || len(probes)*len(intervals) > maxProbes {
			break
		}
		longer := make([]probe, 0, len(probes)*len(intervals))
		for _, p := range probes {
			for i := range intervals {
				if p == nil {
					longer = append(longer, intervals[i:i+1:i+1])
				} else {
					longer = append(longer, append(slices.Clip(p), intervals[i]))
				}
			}
		}
		if probes, depth = longer, depth+1; !arePoints(intervals) {
			break
		}
	}
	return probes, depth
}

package shard

import "slices"

// An Op is the kind of a Condition.
type Op uint8

// The kinds of condition. Only Always and IsNil hold for nil, and only Always
// and NotNil for NaN.
const (
	Always  Op = iota // nothing is known
	And               // all Terms hold
	Or                // one of the Terms holds; with none, no row passes
	InRange           // Column lies between Low and High
	InSet             // Column equals one of the Values
	IsNil             // Column is nil
	NotNil            // Column is not nil
)

// A Condition is something that holds for every row that a filter passes, and
// perhaps for others. Its cells have the type of their column and are not NaN.
// The zero Condition always holds.
type Condition struct {
	Op     Op
	Column int
	// A nil end is no limit, and an open end is itself left out.
	Low, High         Cell
	LowOpen, HighOpen bool
	Values            []Cell
	Terms             []Condition
}

// Equal returns the condition that a column has the given value.
func Equal(column int, value Cell) Condition {
	return Condition{Op: InRange, Column: column, Low: value, High: value}
}

// HasPrefix returns the condition that a string column starts with prefix.
func HasPrefix(column int, prefix string) Condition {
	c := Condition{Op: InRange, Column: column, Low: StringCell(prefix), HighOpen: true}
	for end := []byte(prefix); len(end) > 0; end = end[:len(end)-1] {
		if end[len(end)-1]++; end[len(end)-1] != 0 {
			c.High = StringCell(string(end))
			break
		}
	}
	return c
}

// below reports whether a value lies before the range.
func (c *Condition) below(value Cell) bool {
	in := c.interval()
	return in.locate(value) < 0
}

// above reports whether a value lies behind the range, as nil and NaN do.
func (c *Condition) above(value Cell) bool {
	in := c.interval()
	return in.locate(value) > 0
}

// mayHold reports whether the shard's bounds leave room for a row that meets c.
func (c *Condition) mayHold(s *Shard) bool {
	switch c.Op {
	case Always:
		return true
	case And, Or:
		for i := range c.Terms {
			if holds := c.Terms[i].mayHold(s); holds == (c.Op == Or) {
				return holds
			}
		}
		return c.Op == And
	default:
		p := s.parts[c.Column]
		return c.admits(p.source.stats(s.rows)) ||
			p.patches != nil && c.admits(p.patches.bounds()) || p.log != nil && c.admits(p.log.values.bounds(p.logged))
	}
}

func (c *Condition) admits(b *Stats) bool {
	switch {
	case c.Op == IsNil:
		return b.Nils > 0
	case c.Op == NotNil:
		return !b.Min.IsNil() || b.HasNaN
	case b.Min.IsNil():
		return false
	case c.Op == InSet:
		return slices.ContainsFunc(c.Values, func(v Cell) bool { return v.Compare(b.Min) >= 0 && v.Compare(b.Max) <= 0 })
	}
	return !c.below(b.Max) && !c.above(b.Min)
}

package shard

import (
	"slices"
)

// A model is a table as a plain list of rows: the oracle for the real one.
type model struct {
	defs []ColumnDef
	rows []modelRow
}

type modelRow struct {
	id    int // follows the row through updates
	cells []Cell
}

func (m model) clone() model {
	m.defs, m.rows = slices.Clone(m.defs), slices.Clone(m.rows)
	return m
}

func (m *model) set(i int, columns []int, values []Vector, place int) {
	cells := slices.Clone(m.rows[i].cells)
	for k, column := range columns {
		cells[column] = values[k].Get(place)
	}
	m.rows[i].cells = cells
}

func (m *model) compareKeys(a, b modelRow) int {
	for column, def := range m.defs {
		if order := a.cells[column].Compare(b.cells[column]); def.Key && order != 0 {
			return order
		}
	}
	return 0
}

func (m *model) keyed() bool {
	return slices.ContainsFunc(m.defs, func(d ColumnDef) bool { return d.Key })
}

// valid reports whether the keys are unique and no nil is out of place.
func (m *model) valid() bool {
	for _, row := range m.rows {
		for column, def := range m.defs {
			if (def.Key || def.NotNull) && row.cells[column].IsNil() {
				return false
			}
		}
	}
	if !m.keyed() {
		return true
	}
	sorted := slices.SortedFunc(slices.Values(m.rows), m.compareKeys)
	return len(slices.CompactFunc(sorted, func(a, b modelRow) bool { return m.compareKeys(a, b) == 0 })) == len(m.rows)
}

// meets is the plain meaning of a condition.
func meets(c *Condition, cells []Cell) bool {
	switch c.Op {
	case Always:
		return true
	case And:
		return !slices.ContainsFunc(c.Terms, func(term Condition) bool { return !meets(&term, cells) })
	case Or:
		return slices.ContainsFunc(c.Terms, func(term Condition) bool { return meets(&term, cells) })
	case IsNil, NotNil:
		return cells[c.Column].IsNil() == (c.Op == IsNil)
	case InSet, InRange:
	}
	value := cells[c.Column]
	if value.IsNil() || value.IsNaN() {
		return false
	}
	equal := func(other Cell) bool {
		return value.Int == other.Int && value.Float == other.Float && value.Str == other.Str
	}
	less := func(a, b Cell) bool { return a.Int < b.Int || a.Float < b.Float || a.Str < b.Str }
	if c.Op == InSet {
		return slices.ContainsFunc(c.Values, equal)
	}
	return (c.Low.IsNil() || less(c.Low, value) || !c.LowOpen && equal(c.Low)) &&
		(c.High.IsNil() || less(value, c.High) || !c.HighOpen && equal(c.High))
}

// matching returns the places of the rows that meet c.
func (m *model) matching(c *Condition) []int {
	var places []int
	for i, row := range m.rows {
		if meets(c, row.cells) {
			places = append(places, i)
		}
	}
	return places
}

// sortPlaces sorts places stably by a column, with nil last.
func (m *model) sortPlaces(places []int, column int, descending bool) {
	slices.SortStableFunc(places, func(i, j int) int {
		a, b := m.rows[i].cells[column], m.rows[j].cells[column]
		if descending && !a.IsNil() && !b.IsNil() {
			a, b = b, a
		}
		return a.Compare(b)
	})
}

package shard

import (
	"slices"
	"strings"
)

// check compares a version of the table with its model.
func (h *history) check(t *Table, m *model) {
	if t.Len() != len(m.rows) || !slices.Equal(t.Columns(), m.defs) {
		h.Fatalf("%d rows of %v, want %d of %v", t.Len(), t.Columns(), len(m.rows), m.defs)
	}
	places := map[Position]int{}
	for _, s := range t.Shards() {
		rows, first := s.liveRows(), len(places)
		for _, row := range rows {
			places[Position{s, int(row)}] = len(places)
		}
		if got, row, ok := t.Locate(s.Ordinal(int(rows[0]))); !ok || got != s || row != int(rows[0]) {
			h.Fatalf("ordinal %d is not found", s.Ordinal(int(rows[0])))
		}
		// Reading loads and folds, so some columns are left for the next write to find untouched.
		if column := h.r.IntN(2 * len(m.defs)); column < len(m.defs) {
			h.checkValues(s, column, rows, m.rows[first:])
		}
	}
	for range 2 {
		c := h.condition(m, 2)
		for range 1 + h.r.IntN(2)*scansPerIndex {
			h.checkSelect(t, m, &c, places)
		}
		h.checkOrdered(t, m, &c, places)
	}
	h.checkOrdered(t, m, new(Condition), places)
}

func (h *history) checkValues(s *Shard, column int, rows []uint16, want []modelRow) {
	got, err := s.Gather(column, rows, new(Scratch))
	h.must(err)
	if len(rows) > 0 {
		from := int(slices.Min(rows))
		stretch, err := s.Decode(column, from, int(slices.Max(rows))+1, new(Scratch))
		h.must(err)
		for i, row := range rows {
			if cell := stretch.Get(int(row) - from); !cell.Identical(want[i].cells[column]) {
				h.Fatalf("column %d decodes to %v, want %v", column, cell, want[i].cells[column])
			}
		}
	}
	if h.r.IntN(4) == 0 {
		c, err := s.Column(column)
		h.must(err)
		all := c.Decode(0, s.Len(), new(Scratch))
		checkStats(h.T, c.Stats(), &all)
		checkCodes(h.T, c)
		got = c.Gather(rows, new(Scratch))
	}
	for i, row := range rows {
		one, err := s.Get(column, int(row))
		h.must(err)
		if cell := want[i].cells[column]; !one.Identical(cell) || !got.Get(i).Identical(cell) {
			h.Fatalf("column %d has %v and %v, want %v", column, one, got.Get(i), cell)
		}
	}
}

func (h *history) condition(m *model, depth int) Condition {
	var known []Cell
	if len(m.rows) > 0 {
		known = m.rows[h.r.IntN(len(m.rows))].cells
	}
	column := h.r.IntN(len(m.defs))
	value := func() Cell {
		if len(m.rows) > 0 {
			if c := m.rows[h.r.IntN(len(m.rows))].cells[column]; !c.IsNil() && !c.IsNaN() {
				return c
			}
		}
		return Cell{Type: m.defs[column].Type}
	}
	c := Condition{Op: Op(h.r.IntN(int(NotNil) + 1)), Column: column}
	switch {
	case h.r.IntN(4) == 0 && known != nil:
		c.Op = And
		for column, cell := range known {
			if (m.defs[column].Key || h.r.IntN(3) == 0) && !cell.IsNil() && !cell.IsNaN() {
				c.Terms = append(c.Terms, Equal(column, cell))
			}
		}
	case h.r.IntN(4) == 0:
		return Equal(column, value())
	case c.Op == And || c.Op == Or:
		for range h.r.IntN(2*depth + 1) {
			c.Terms = append(c.Terms, h.condition(m, depth-1))
		}
	case c.Op == InSet:
		for range h.r.IntN(4) {
			c.Values = append(c.Values, value())
		}
	case c.Op == InRange:
		c.Low, c.High = []Cell{value(), value(), {}}[h.r.IntN(3)], []Cell{value(), value(), {}}[h.r.IntN(3)]
		c.LowOpen, c.HighOpen = h.r.IntN(2) == 0, h.r.IntN(2) == 0
	}
	return c
}

func (h *history) checkSelect(t *Table, m *model, c *Condition, places map[Position]int) {
	var sel Selection
	h.must(t.Select(h.Context(), c, &sel))
	var got []int
	for _, candidate := range sel.Candidates {
		rows := candidate.Rows
		if rows == nil {
			rows = candidate.Shard.liveRows()
		}
		for _, row := range rows {
			place, live := places[Position{candidate.Shard, int(row)}]
			if !live {
				h.Fatalf("index %q offers a deleted row", sel.Index)
			}
			if meets(c, m.rows[place].cells) {
				got = append(got, place)
			} else if sel.Exact && candidate.Rows != nil {
				h.Fatalf("%+v does not hold for row %d of an exact selection", c, place)
			}
		}
	}
	if want := m.matching(c); !slices.Equal(got, want) {
		h.Fatalf("%+v by index %q finds %v, want %v", c, sel.Index, got, want)
	}
	t.Observe(c, &sel, len(got))
	switch {
	case strings.HasPrefix(sel.Index, "key"):
		h.counts["key"]++
	case sel.Index != "":
		h.counts["index"]++
	case sel.Pruned > 0:
		h.counts["pruned"]++
	}
}

func (h *history) checkOrdered(t *Table, m *model, c *Condition, places map[Position]int) {
	column, descending := h.r.IntN(len(m.defs)), h.r.IntN(2) == 0
	o := t.Ordered(h.Context(), c, column, descending)
	if o == nil {
		return
	}
	h.counts["ordered"]++
	var got []int
	for p, ok := o.Next(); ok; p, ok = o.Next() {
		place, live := places[p]
		if !live {
			h.Fatalf("index %s offers a deleted row", o.Index)
		}
		if meets(c, m.rows[place].cells) {
			got = append(got, place)
		}
	}
	h.must(o.Err())
	want := m.matching(c)
	m.sortPlaces(want, column, descending)
	if !slices.Equal(got, want) {
		h.Fatalf("%+v by column %d (descending: %v) of index %s gives %v, want %v", c, column, descending, o.Index, got, want)
	}
}

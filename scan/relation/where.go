package relation

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

// Where returns the rows in which all conditions hold. Each must give a boolean or nil
// where those before it hold. Nothing is evaluated yet.
func (r *Relation) Where(conditions ...*Column) *Relation {
	tests := make([]*Column, len(conditions))
	for i := range conditions {
		tests[i] = r.Run.Derive(conditions[i:i+1], openTest)
	}
	some := r.Run.relation(r)
	some.conditions = tests
	return some
}

// A search is the conditions that have piled up on some rows.
type search struct {
	base       *Relation
	candidates *Relation // those of base that pruning and indexes have left
	safe       []*Column // quick conditions that cannot fail, and so may go first
	others     []*Column
	written    []*Column // all, in their order

	condition shard.Condition
	found     shard.Selection
}

// search gathers the conditions that have not been applied. Unless it is to pass over
// everything, it stops at a lazy one, which may well need all of the rows before it.
func (r *Relation) search(t *lisp.Thread, everything bool) *search {
	s := r.Run.searches.next()
	for s.base = r; !s.base.known && s.base.parent != nil; {
		conditions := s.base.conditions
		s.written, s.base = slices.Concat(conditions, s.written), s.base.parent
		if !everything && slices.ContainsFunc(conditions, func(c *Column) bool { return c.late }) {
			break
		}
	}
	s.candidates, s.others = s.base, s.written
	if s.base.table != nil {
		s.prune(t)
	}
	return s
}

// prune reads the conditions on stored columns, and asks the table for the rows that may meet them.
func (s *search) prune(t *lisp.Thread) {
	table, report := s.base.table, s.base.report
	var terms []shard.Condition
	s.others = nil
	for _, test := range s.written {
		safe := false
		if c := test.inputs[0]; c.function != nil && !slices.ContainsFunc(c.inputs, func(in *Column) bool { return !in.stored }) {
			columns := make([]int, len(c.inputs))
			for i, in := range c.inputs {
				columns[i] = in.index
			}
			m := c.function.Machine(t, columns)
			terms, safe = m.AppendConditions(terms, c.function.Root, table.Columns())
			m.Close()
		}
		if safe {
			s.safe = append(s.safe, test)
		} else {
			s.others = append(s.others, test)
		}
	}
	if len(terms) == 1 {
		s.condition = terms[0]
	} else if len(terms) > 1 {
		s.condition = shard.Condition{Op: shard.And, Terms: terms}
	}
	lisp.Check(table.Select(t.Context(), &s.condition, &s.found))
	selections := make([]scan.Selection, len(s.found.Candidates))
	for i, c := range s.found.Candidates {
		selections[i] = scan.Candidates(c)
	}
	s.candidates = s.base.of(selections)
	report.Index, report.Pruned = s.found.Index, s.found.Pruned
	report.Read, report.Rows, report.Hits = 0, 0, 0
}

func (r *Relation) workOut(t *lisp.Thread) {
	s := r.search(t, false)
	passed := s.sift(t, s.candidates)
	r.known, r.parts, r.rows = true, passed.Parts(t), passed.rows
	if s.base.table != nil && len(s.written) > 0 {
		s.base.table.Observe(&s.condition, &s.found, r.rows)
	}
}

// Head returns the first n rows, and applies conditions to few more than it takes to find them.
func (r *Relation) Head(t *lisp.Thread, n int) *Relation {
	return r.end(t, n, false).Slice(t, 0, n)
}

// Tail is Head for the last n rows.
func (r *Relation) Tail(t *lisp.Thread, n int) *Relation {
	found := r.end(t, n, true)
	return found.Slice(t, found.Len(t)-n, found.Len(t))
}

// end returns the first or last rows: at least n, or all.
func (r *Relation) end(t *lisp.Thread, n int, last bool) *Relation {
	const leastWave, growth = 16, 4
	if r.known {
		return r
	}
	s := r.search(t, true)
	total := s.candidates.Len(t)
	var found []scan.Selection
	for done, hits, wave := 0, 0, max(n, leastWave); done < total && hits < n; wave *= growth {
		wave = min(wave, total-done)
		from := done
		if last {
			from = total - done - wave
		}
		passed := s.sift(t, s.candidates.Slice(t, from, from+wave))
		if last {
			found = joined(passed.selections(t), found)
		} else {
			found = joined(found, passed.selections(t))
		}
		done, hits = done+wave, hits+passed.rows
	}
	if report := s.base.report; report != nil {
		report.Pruned = max(report.Table.NumShards()-report.Read, 0)
	}
	return r.of(found)
}

func (r *Relation) selections(t *lisp.Thread) []scan.Selection {
	selections := make([]scan.Selection, len(r.Parts(t)))
	for i := range selections {
		selections[i] = r.parts[i].Selection
	}
	return selections
}

// joined returns the rows of a and then those of b, which may begin in the shard where a ends.
func joined(a, b []scan.Selection) []scan.Selection {
	if len(a) > 0 && len(b) > 0 && a[len(a)-1].Shard == b[0].Shard {
		rows := slices.Concat(a[len(a)-1].List(new([]uint16)), b[0].List(new([]uint16)))
		a, b[0] = a[:len(a)-1], scan.Candidates(shard.Candidate{Shard: b[0].Shard, Rows: rows})
	}
	return append(a, b...)
}

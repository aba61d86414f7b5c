package relation

import (
	"math"
	"sort"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/shard"
)

// MaxRows is the most rows that can be numbered.
const MaxRows = math.MaxInt32

// A Relation is an ordered set of rows. It never changes, though it is worked out late.
type Relation struct {
	Run *Run

	table  *shard.Table // if the rows are all of its rows
	report *scan.Report // on that table

	// It is part of parent, if it has one: until it is known, the rows where the conditions hold.
	parent     *Relation
	conditions []*Column

	known   bool
	parts   []Part
	onePart [1]Part // room for them
	rows    int

	kept map[any]any
}

// A Part is the rows of a relation that lie in one shard. It is not empty.
type Part struct {
	scan.Selection
	// First is the number of its first row.
	First int
}

// Table returns the rows of a table.
func (run *Run) Table(table *shard.Table) *Relation {
	r := run.relation(nil)
	r.table, r.report = table, run.tables.next()
	r.report.Table, run.reports = table, append(run.reports, r.report)
	return r
}

func (run *Run) relation(parent *Relation) *Relation {
	r := run.relations.next()
	r.Run, r.parent = run, parent
	return r
}

// Rows returns n new rows, for which no column holds yet.
func (run *Run) Rows(n int) *Relation {
	CheckRows(n)
	selections := make([]scan.Selection, 0, n/shard.MaxRows+1)
	for first := 0; first < n; first += shard.MaxRows {
		selections = append(selections, scan.Candidates(shard.Candidate{Shard: shard.Blank(int64(first), min(shard.MaxRows, n-first))}))
	}
	r := run.relation(nil)
	r.set(selections)
	return r
}

// CheckRows raises an error if a relation cannot have n rows.
func CheckRows(n int) {
	if n > MaxRows {
		lisp.Fail("the result would have %d rows, and the most is %d", n, MaxRows)
	}
}

// of returns some of r's rows.
func (r *Relation) of(selections []scan.Selection) *Relation {
	some := r.Run.relation(r)
	some.set(selections)
	return some
}

func (r *Relation) set(selections []scan.Selection) {
	if r.known, r.parts = true, r.onePart[:0]; len(selections) > 1 {
		r.parts = make([]Part, 0, len(selections))
	}
	for _, s := range selections {
		if s.Count > 0 {
			r.parts = append(r.parts, Part{s, r.rows})
			r.rows += s.Count
		}
	}
}

// Parts works the rows out, and returns them by shard.
func (r *Relation) Parts(t *lisp.Thread) []Part {
	if !r.known {
		r.workOut(t)
	}
	return r.parts
}

// Len works the rows out, and counts them.
func (r *Relation) Len(t *lisp.Thread) int {
	r.Parts(t)
	return r.rows
}

// Slice returns the rows numbered from up to to, as far as there are any.
func (r *Relation) Slice(t *lisp.Thread, from, to int) *Relation {
	if from <= 0 && to >= r.Len(t) {
		return r
	}
	var selections []scan.Selection
	for _, p := range r.Parts(t) {
		if low, high := max(from-p.First, 0), min(to-p.First, p.Count); low < high {
			selections = append(selections, p.Slice(low, high))
		}
	}
	return r.of(selections)
}

// Subset returns the rows that have the given numbers, which strictly ascend.
func (r *Relation) Subset(t *lisp.Thread, numbers []int32) *Relation {
	if len(numbers) == r.Len(t) {
		return r
	}
	r.Run.Hold(t, 2*len(numbers))
	var selections []scan.Selection
	var room []uint16
	for rest := r.parts; len(numbers) > 0; t.Poll() {
		rest = rest[sort.Search(len(rest), func(i int) bool { return rest[i].First > int(numbers[0]) })-1:]
		p := &rest[0]
		rows := make([]uint16, sort.Search(len(numbers), func(i int) bool { return int(numbers[i]) >= p.First+p.Count }))
		for i := range rows {
			rows[i] = uint16(int(numbers[i]) - p.First)
		}
		if p.Count < p.Shard.Len() {
			list := p.List(&room)
			for i, rank := range rows {
				rows[i] = list[rank]
			}
		}
		selections, numbers = append(selections, scan.Candidates(shard.Candidate{Shard: p.Shard, Rows: rows})), numbers[len(rows):]
	}
	return r.of(selections)
}

// Marked is Subset for a set of numbers, of rows that came from Rows.
func (r *Relation) Marked(t *lisp.Thread, numbers shard.Bitmap) *Relation {
	if numbers.Count() == r.Len(t) {
		return r
	}
	selections := make([]scan.Selection, len(r.parts))
	for i, p := range r.parts {
		selections[i] = scan.Marked(p.Shard, numbers[p.First/64:][:shard.Words(p.Count)]).Kept()
	}
	return r.of(selections)
}

// partOf returns the part that lies in s, which must exist.
func (r *Relation) partOf(s *shard.Shard) *Part {
	start := s.Ordinal(0)
	return &r.parts[sort.Search(len(r.parts), func(i int) bool { return r.parts[i].Shard.Ordinal(0) >= start })]
}

// Keep returns what build has made for a comparable key and these rows, and calls it if nothing yet.
func Keep[T any](r *Relation, key any, build func() T) T {
	if kept, ok := r.kept[key]; ok {
		return kept.(T) //nolint:forcetypeassert // each user has keys of its own type
	}
	made := build()
	if r.kept == nil {
		r.kept = map[any]any{}
	}
	r.kept[key] = made
	return made
}

package join

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A Kind says which rows without a match a join keeps.
type Kind uint8

// The kinds of join.
const (
	Inner Kind = iota // none
	Left              // ours
	Full              // ours, and after all of ours, theirs
)

// Joined is the rows of a join, with the functions that bring a column of either side into them.
type Joined struct {
	Rows         *relation.Relation
	Ours, Theirs func(*relation.Column) *relation.Column
}

// Join pairs each of our rows with all of theirs that have its keys, in our order and then theirs.
func Join(t *lisp.Thread, ours, theirs Side, kind Kind) Joined {
	link := First(ours.Keys, theirs)
	m := link.match(t, ours.Rows, kind != Full)
	if m.unique() && kind != Full {
		link.whole = m.target // it has a match for all of our rows that have one
		joined := Joined{Rows: ours.Rows, Ours: func(c *relation.Column) *relation.Column { return c }, Theirs: link.Fetch}
		if kind == Inner {
			joined.Rows = link.Filter(ours.Rows, true)
		}
		return joined
	}
	p := &pairing{match: m, kind: kind}
	if m.count < len(m.numbers) || m.nils > 0 {
		p.layout = m.layOut(t, nil)
	}
	p.find(t)
	left, right := p.list(t)
	rows, route := ours.Rows.Take(t, left)
	return Joined{Rows: rows, Ours: route.Fetch, Theirs: m.rows.Through(rows.SpreadNumbers(t, right, m.rows.Len(t))).Fetch}
}

// layOut puts the rows in the order of their numbers, and last those that leftOut, if it is set, names.
func (x *index) layOut(t *lisp.Thread, leftOut func(row int) bool) *group.Layout {
	run := x.rows.Run
	run.Hold(t, 4*len(x.numbers)+group.LayoutBytes(len(x.numbers), x.count+1))
	numbers := make([]int32, len(x.numbers))
	run.Engine.Pool.EachSpan(t, len(numbers), func(_ *lisp.Thread, from, to int) {
		for i := from; i < to; i++ {
			if numbers[i] = int32(x.numbers[i]); leftOut != nil && leftOut(i) {
				numbers[i] = int32(x.count)
			}
		}
	})
	return group.NewLayout(t, run.Engine.Pool, numbers, x.count+1)
}

// A pairing counts the pairs of a join, so that too many are refused, and then lists them.
type pairing struct {
	*match
	kind   Kind
	layout *group.Layout // or nil in a full join where each of their rows has its own number

	found  []int32 // the number of each of our rows' keys, or -1
	starts []int   // of the pairs of each of our parts, and then their end
}

func (p *pairing) find(t *lisp.Thread) {
	w := p.asked.Walk(t, p.keys...)
	relation.CheckRows(p.asked.Len(t))
	p.asked.Run.Hold(t, 4*p.asked.Len(t))
	p.found, p.starts = make([]int32, p.asked.Len(t)), make([]int, len(w.Parts)+1)
	w.Tasks(t, len(w.Parts), func(r *relation.Reader, part int) {
		find, pairs := p.searcher(p.keys).find, 0
		numbers := make([]int64, min(expr.BatchSize, w.Parts[part].Count))
		for n := range r.Batches(&w.Parts[part]) {
			find(r, numbers[:n])
			for i, number := range numbers[:n] {
				if p.found[r.First+i] = int32(number); number >= 0 && p.layout != nil {
					pairs += int(p.layout.Starts[number+1] - p.layout.Starts[number])
				} else if p.kind != Inner {
					pairs++
				}
			}
		}
		p.starts[part+1] = pairs
	})
	for part := range w.Parts {
		p.starts[part+1] += p.starts[part]
	}
}

// list returns the rows of each pair, with -1 for none.
func (p *pairing) list(t *lisp.Thread) (left, right []int32) {
	run, parts, unmatched := p.asked.Run, p.asked.Parts(t), p.unmatched(t)
	paired := p.starts[len(parts)]
	total := paired + len(unmatched)
	relation.CheckRows(total)
	run.Hold(t, 8*total+4*len(p.numbers))
	left, right = make([]int32, total), make([]int32, total)
	var theirs []int32
	if p.layout != nil {
		theirs = p.layout.Rows(t, run.Engine.Pool)
	}
	parallel.Each(t, run.Engine.Pool.Size(len(parts), total), len(parts), func(t *lisp.Thread, part int) {
		first, next, none := parts[part].First, p.starts[part], []int32{-1}
		if p.layout == nil {
			t.Step(parts[part].Count)
			for row := first; row < first+parts[part].Count; row++ {
				left[row], right[row] = int32(row), p.found[row]
			}
			return
		}
		for i, number := range p.found[first:][:parts[part].Count] {
			matches := none
			if number >= 0 {
				matches = theirs[p.layout.Starts[number]:p.layout.Starts[number+1]]
			} else if p.kind == Inner {
				continue
			}
			t.Step(len(matches))
			for _, row := range matches {
				left[next], right[next] = int32(first+i), row
				next++
			}
		}
	})
	for i, row := range unmatched {
		left[paired+i], right[paired+i] = -1, row
	}
	return left, right
}

// unmatched returns those of their rows that come last in a full join.
func (p *pairing) unmatched(t *lisp.Thread) (rows []int32) {
	if p.kind != Full {
		return nil
	}
	p.asked.Run.Hold(t, 4*len(p.numbers))
	matched := make(shard.Bitmap, shard.Words(p.count))
	for from, to := range parallel.Spans(t, len(p.found)) {
		for _, number := range p.found[from:to] {
			if number >= 0 {
				matched.Set(int(number))
			}
		}
	}
	for from, to := range parallel.Spans(t, len(p.numbers)) {
		for i, number := range p.numbers[from:to] {
			if !matched.Has(int(number)) {
				rows = append(rows, int32(from+i))
			}
		}
	}
	return rows
}

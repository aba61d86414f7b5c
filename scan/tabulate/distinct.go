package tabulate

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// sightings has a bit for each value in each group.
type sightings struct {
	number func(*relation.Reader) []uint32
	words  uint32 // for each group
	seen   shard.Bitmap
}

func (s *sightings) add(r *relation.Reader, groups []uint32) {
	codes, seen := s.number(r), s.seen
	if groups == nil {
		for _, code := range codes {
			seen[code/64] |= 1 << (code % 64)
		}
		return
	}
	for i, code := range codes[:len(groups)] {
		seen[groups[i]*s.words+code/64] |= 1 << (code % 64)
	}
}

func (s *sightings) merge(_ *lisp.Thread, later tally) {
	for i, word := range later.(*sightings).seen {
		s.seen[i] |= word
	}
}

func countDistinct(j *job, call Call) func() *relation.Array {
	values := By(j.t, j.rows, call.Inputs)
	counts, c := make([]uint32, j.groups.Count), values.code
	if words := shard.Words(c.Size); words*j.groups.Count <= j.rows.Len(j.t)/2+1024 || j.groups.Count == 1 {
		j.packed, j.width = true, max(j.width, words*j.groups.Count)
		tally := need(j, tallyKey{kind: "sightings", x: values.Column}, 8*words, func() *sightings {
			return &sightings{c.Numberer(), uint32(words), make(shard.Bitmap, words*j.groups.Count)}
		})
		return func() *relation.Array {
			for g := range counts {
				seen := tally().seen[g*words:][:words]
				if c.NilLast {
					seen.Clear(c.Size - 1)
				}
				counts[g] = uint32(seen.Count())
			}
			return j.naturals(counts)
		}
	}
	return func() *relation.Array {
		layout := j.layout()
		codes := relation.Allocate[uint32](j.t, j.run, len(layout.Places))
		deal(j.t, j.rows, layout, values.Column, func() func(*relation.Reader, []int32) {
			number := c.Numberer()
			return func(in *relation.Reader, places []int32) { scatter(number(in), places, codes) }
		})
		layout.EachGroup(j.t, j.run.Engine.Pool, func(t *lisp.Thread) func(g, from, to int) {
			seen := relation.Allocate[uint64](t, j.run, shard.Words(c.Size))
			return func(g, from, to int) {
				t.Poll()
				counts[g] = countCodes(codes[from:to], seen, c.Code)
			}
		})
		return j.naturals(counts)
	}
}

// countCodes counts the distinct numbers other than that of nil. It leaves seen empty, as it finds it.
func countCodes(numbers []uint32, seen shard.Bitmap, c *relation.Code) (count uint32) {
	for _, number := range numbers {
		count += uint32(^seen[number/64] >> (number % 64) & 1)
		seen[number/64] |= 1 << (number % 64)
	}
	if c.NilLast && seen.Has(c.Size-1) {
		count--
	}
	if len(numbers) > len(seen) {
		clear(seen)
		return count
	}
	for _, number := range numbers {
		seen[number/64] = 0
	}
	return count
}

// debuts lists the first row of each group in a stretch.
type debuts struct {
	seen   shard.Bitmap
	rows   []int32
	groups []uint32
}

func (d *debuts) add(r *relation.Reader, groups []uint32) {
	for place, g := range groups {
		if d.seen[g/64]>>(g%64)&1 == 0 {
			d.seen[g/64] |= 1 << (g % 64)
			d.rows, d.groups = append(d.rows, int32(r.First+place)), append(d.groups, g)
		}
	}
}

func (d *debuts) merge(_ *lisp.Thread, later tally) {
	for i, g := range later.(*debuts).groups {
		if !d.seen.Has(int(g)) {
			d.seen.Set(int(g))
			d.rows = append(d.rows, later.(*debuts).rows[i])
		}
	}
}

// Distinct returns the first row of each group.
func Distinct(t *lisp.Thread, r *relation.Relation, keys []*relation.Column) *relation.Relation {
	groups := By(t, r, keys)
	if groups.Count == 1 {
		return r.Slice(t, 0, 1)
	}
	j := newJob(t, r, groups)
	firsts := need(j, tallyKey{kind: "debuts"}, 8, func() *debuts {
		room := min(groups.Count, r.Len(t)/2)
		return &debuts{make(shard.Bitmap, shard.Words(groups.Count)), make([]int32, 0, room), make([]uint32, 0, room)}
	})
	j.pass()
	return r.Subset(t, firsts().rows)
}

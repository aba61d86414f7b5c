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
	j.packed = true
	counts, c := make([]uint32, j.groups.Count), values.code
	if words := shard.Words(c.size); words*j.groups.Count <= j.rows.Len(j.t)/4+1024 {
		j.width = max(j.width, words*j.groups.Count)
		tally := need(j, tallyKey{kind: "sightings", x: values.Column}, 8*words, func() *sightings {
			return &sightings{c.numberer(), uint32(words), make(shard.Bitmap, words*j.groups.Count)}
		})
		return func() *relation.Array {
			for g := range counts {
				seen := tally().seen[g*words:][:words]
				if c.nilLast {
					seen.Clear(c.size - 1)
				}
				counts[g] = uint32(seen.Count())
			}
			return j.naturals(counts)
		}
	}
	j.bucket()
	j.run.Hold(j.t, 4*j.rows.Len(j.t))
	codes := make([]uint32, j.rows.Len(j.t))
	need(j, tallyKey{kind: "codes", x: values.Column, unique: len(j.makers) + 1}, 0, func() copier {
		kernel := c.open()
		return func(r *relation.Reader, _ []uint32) { kernel(r, codes[r.First:][:r.Batch.Len()]) }
	})
	return func() *relation.Array {
		items := byGroup(j, codes, nil)
		j.eachGroup(func(t *lisp.Thread, from, to int) {
			t.Poll()
			seen := make(shard.Bitmap, shard.Words(c.size))
			for g := from; g < to; g++ {
				for _, code := range items(g) {
					counts[g] += uint32(^seen[code/64] >> (code % 64) & 1)
					seen[code/64] |= 1 << (code % 64)
				}
				if c.nilLast && seen.Has(c.size-1) {
					counts[g]--
				}
				for _, code := range items(g) {
					seen[code/64] = 0
				}
			}
		})
		return j.naturals(counts)
	}
}

// Distinct returns the first row of each group.
func Distinct(t *lisp.Thread, r *relation.Relation, keys []*relation.Column) *relation.Relation {
	groups := By(t, r, keys)
	r.Run.Hold(t, 4*min(groups.Count, r.Len(t)))
	seen, firsts := make(shard.Bitmap, shard.Words(groups.Count)), make([]int32, 0, min(groups.Count, r.Len(t)))
	w, number := r.Walk(t, groups.Column), groups.Numberer()
	w.With(t, func(in *relation.Reader) {
		for i := 0; i < len(w.Parts) && len(firsts) < groups.Count; i++ {
			for range in.Batches(&w.Parts[i]) {
				for place, g := range number(in) {
					if seen[g/64]>>(g%64)&1 == 0 {
						seen[g/64] |= 1 << (g % 64)
						firsts = append(firsts, int32(in.First+place))
					}
				}
			}
		}
	})
	return r.Subset(t, firsts)
}

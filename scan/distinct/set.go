// Package distinct numbers the distinct values of a column, for grouping and for joins.
//
// Each value becomes a word: an integer is its own, a float gives its bits, and a string
// a hash, which is why strings that share a word are then compared. The work has two stages:
//
//   - Each worker sifts a stretch of rows into pieces, which list the words that are new.
//     It keeps a table of those for as long as enough of them come again.
//   - The pieces are united. Their words are cut into partitions by hash, and each
//     partition is looked up in a table of its own, which fits the cache.
//
// So a few values, or the frequent ones among many, never leave the first stage, and
// unique ones pass straight through it. Values of several types are boxed, and united
// on one goroutine.
package distinct

import (
	"math"
	"runtime"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/parallel"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// A Set is the distinct values that a column has in some rows. They are numbered from 0
// in the order of their first appearance, apart from nil, which comes last. Values are
// the same if they are lisp.Equal, and so are all NaNs.
type Set struct {
	// Numbers has the number of each row.
	Numbers []uint32
	// Len counts the values, nil included, and Nils the rows that are nil.
	Len, Nils int
	// Blurred is set if a number may stand for values that differ, as 2 and 2.0 do.
	Blurred bool

	rows    *relation.Relation
	lookUps int // that are to be expected
	hash    hash
	pieces  []*piece

	typ    shard.Type
	blocks []block          // if pieces were united
	tables group.Partitions // by word, if there are to be look-ups
	boxed  *group.Index     // instead, if typ is shard.Any
	values *relation.Array  // once needed
	tails  []uint64         // of the strings among them, if there are to be look-ups
}

// Of returns the set of a column's values. It can be searched only if it is told to
// expect some look-ups.
func Of(t *lisp.Thread, r *relation.Relation, c *relation.Column, lookUps int) *Set {
	relation.CheckRows(r.Len(t))
	numbers := relation.Allocate[uint32](t, r.Run, r.Len(t))
	for { // until no two strings have the same hash
		s := &Set{Numbers: numbers, rows: r, lookUps: lookUps, hash: newHash()}
		if s.sift(t, c) && s.unite(t) {
			if lookUps > 0 && s.typ == shard.String {
				s.keepTails(t)
			}
			s.seal(t)
			return s
		}
	}
}

func (s *Set) keepTails(t *lisp.Thread) {
	strings, run := s.Values(t).Strings, s.rows.Run
	s.tails = relation.Allocate[uint64](t, run, len(strings))
	run.Engine.Pool.EachSpan(t, len(strings), func(_ *lisp.Thread, from, to int) {
		for i, text := range strings[from:to] {
			s.tails[from+i] = tailOf(text)
		}
	})
}

// seal gives the tables their filters, if there will be enough look-ups to pay for that.
func (s *Set) seal(t *lisp.Thread) {
	const fewValues = 1 << 10
	if s.Len < fewValues || s.lookUps < s.Len || !s.tables[0].IsHashed() {
		return
	}
	s.rows.Run.Hold(t, 4*s.Len)
	parallel.Each(t, s.rows.Run.Engine.Pool.Size(len(s.tables), s.Len), len(s.tables), func(t *lisp.Thread, part int) {
		t.Poll()
		s.tables[part].Seal()
	})
}

// sift cuts the rows into pieces, and reports false if two strings in one had the same hash.
func (s *Set) sift(t *lisp.Thread, c *relation.Column) bool {
	const mostSlack = 1 << 18
	r, rows := s.rows, s.rows.Len(t)
	w, workers := r.Walk(t, c), 1
	// Integers that lie close together are best looked up in the array of a single piece.
	if s.lookUps == 0 || c.Type == 0 || !c.Type.UsesInts() {
		workers = r.Run.Engine.Pool.Size(runtime.GOMAXPROCS(0), rows*c.Cost())
	}
	stretches := w.Stretches(workers)
	sifters := make([]sifter, len(stretches))
	for i, parts := range stretches {
		last := &parts[len(parts)-1]
		rest := s.Numbers[parts[0].First : last.First+last.Count]
		room := max(len(rest), min(s.lookUps/8, mostSlack)) // many look-ups pay for a sparse array
		sifters[i] = sifter{run: r.Run, hash: s.hash, rest: rest, index: group.NewIntIndex(room), borrowed: r.Borrows(t, c)}
	}
	if _, stored := c.Stored(); stored && c.Type.UsesInts() && len(sifters) == 1 && s.lookUps > 0 {
		if bounds, index := r.Bounds(t, c), sifters[0].index; index.Cover(bounds.Min.Int, bounds.Max.Int) {
			sifters[0].index, sifters[0].forgets = index, true
		}
	}
	w.Tasks(t, len(stretches), func(in *relation.Reader, task int) {
		for i := range stretches[task] {
			for range in.Batches(&stretches[task][i]) {
				sifters[task].add(in.Thread, in.Read(c))
			}
		}
	})
	for i := range sifters {
		f := &sifters[i]
		if f.collided {
			return false
		}
		s.pieces, s.Nils, s.Blurred = append(s.pieces, f.pieces...), s.Nils+f.nils, s.Blurred || f.blurred
	}
	if s.tables = make(group.Partitions, 1); len(s.pieces) == 1 {
		s.tables[0] = sifters[0].index
	}
	return true
}

// Code returns the numbers as a code, though they do not ascend with the values.
func (s *Set) Code() *relation.Code { return s.rows.Listed(s.Numbers, max(s.Len, 1), s.Nils > 0) }

// Values returns the values by number. If the set is blurred, they are only equal to those in the rows.
// A set of integers that is to be searched does not keep them.
func (s *Set) Values(t *lisp.Thread) *relation.Array {
	if s.values == nil {
		s.values = s.collect(t)
	}
	return s.values
}

func (s *Set) collect(t *lisp.Thread) *relation.Array {
	run := s.rows.Run
	if s.typ == shard.Any {
		values := s.boxed.Values()
		return run.Boxed(t, s.Len, func(i int) lisp.Value {
			if i == len(values) {
				return lisp.Nil
			}
			return values[i]
		})
	}
	a := run.NewArray(t, s.typ, s.Len)
	s.eachPiece(t, func(p *piece, _ *scratch) {
		for i, text := range p.strings {
			if number, first := s.numberOf(p.first + uint32(i)); first {
				a.Strings[number] = text
			}
		}
		for i := 0; s.typ != shard.String && i < len(p.words); i++ {
			switch number, first := s.numberOf(p.id(i)); {
			case !first:
			case s.typ == shard.Float:
				a.Floats[number] = math.Float64frombits(uint64(p.words[i]))
			default:
				a.Ints[number] = p.words[i]
			}
		}
	})
	if s.Nils > 0 {
		a.Nils.Set(s.Len - 1)
	}
	if s.typ.UsesInts() {
		return relation.Ints(s.typ, a.Ints, a.Nils)
	}
	return a
}

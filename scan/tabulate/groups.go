// Package tabulate groups the rows of a relation, and aggregates each group.
//
// Grouping gives each row a number that stands for its keys, so an aggregate is an array
// indexed by that number. Each key is turned into such a code in the cheapest way that applies:
//
//   - Integers and decimals from a narrow range, and strings from dictionaries, have a relation.Code.
//   - A column that is fetched from another relation is coded there.
//   - What is computed from one column of few values is computed once for each.
//   - Anything else is hashed, by package distinct.
//
// Codes of several keys are the digits of one number, which is hashed if its range is wide.
// Only the first way gives numbers that ascend with the keys. Other groups are sorted if
// somebody asks for their order.
//
// Rows are aggregated in stretches, in parallel, and the stretches are merged in row
// order. How they are cut depends only on the rows, so floats round alike on every run.
package tabulate

import (
	"math/bits"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/distinct"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

// Groups numbers the rows of a relation, and of any subset of it, by their keys.
type Groups struct {
	// Count bounds the numbers. Some may have no rows.
	Count int
	// Column gives each row its number. A walk must be prepared for it to use a Numberer.
	Column *relation.Column

	code *code
}

// A code numbers the values of one or more keys.
type code struct {
	*relation.Code
	// keys returns the keys as columns of rows that have the given numbers.
	keys func(numbers *relation.Column) []*relation.Column
	// blurred is set if a number may stand for values that differ, as 2 and 2.0 do.
	blurred bool
	// order returns all numbers in the order of their keys, or nil if they ascend. It may be nil itself.
	order func(t *lisp.Thread) []int32
}

// sorted calls order, once.
func (c *code) sorted(t *lisp.Thread) []int32 {
	if c.order == nil {
		return nil
	}
	numbers := c.order(t)
	c.order = func(*lisp.Thread) []int32 { return numbers }
	return numbers
}

// ranks returns the place of each number in the order of the keys, or nil if that is the number.
func (c *code) ranks(t *lisp.Thread, run *relation.Run) []uint32 {
	sorted := c.sorted(t)
	if sorted == nil {
		return nil
	}
	ranks := relation.Allocate[uint32](t, run, len(sorted))
	run.Engine.Pool.EachSpan(t, len(sorted), func(_ *lisp.Thread, from, to int) {
		for rank := from; rank < to; rank++ {
			ranks[sorted[rank]] = uint32(rank)
		}
	})
	return ranks
}

// A keyPath finds the groups that a relation keeps, one key at a time.
type keyPath struct {
	groups *Groups
	longer map[*relation.Column]*keyPath
}

// By returns the groups of r, which it keeps for the run. Without keys there is one.
func By(t *lisp.Thread, r *relation.Relation, keys []*relation.Column) *Groups {
	path := relation.Keep(r, (*keyPath)(nil), func() *keyPath { return new(keyPath) })
	for _, key := range keys {
		if path.longer == nil {
			path.longer = map[*relation.Column]*keyPath{}
		}
		if path.longer[key] == nil {
			path.longer[key] = new(keyPath)
		}
		path = path.longer[key]
	}
	if path.groups == nil {
		c := codeKeys(t, r, keys)
		path.groups = &Groups{Count: c.Size, Column: r.Run.Digits(c.Code), code: c}
	}
	return path.groups
}

// Ascending returns a code for the groups of r that ascends with the keys, nil last.
func Ascending(t *lisp.Thread, r *relation.Relation, keys ...*relation.Column) *relation.Code {
	c := By(t, r, keys).code
	if ranks := c.ranks(t, r.Run); ranks != nil {
		return c.Mapped(ranks, c.Size, c.NilLast)
	}
	return c.Code
}

// Numberer returns a function for one reader, which gives the number in each place of
// its batch. The slice is valid until the next call.
func (g *Groups) Numberer() func(r *relation.Reader) []uint32 { return g.code.Numberer() }

// Split returns the groups whose numbers have those of g as their first digit and those of a code as
// their second, or nil if they would be more than the given number. They know no keys.
func (g *Groups) Split(run *relation.Run, by *relation.Code, most int) *Groups {
	if g.Count*by.Size > most {
		return nil
	}
	if g.Count > 1 {
		by = relation.Combined(g.code.Code, by)
	}
	return &Groups{Count: by.Size, Column: run.Digits(by), code: &code{Code: by}}
}

// widest returns the most numbers for which arrays cost less than finding those in use.
func widest(rows int) int { return min(rows+1024, relation.MaxRows) }

func codeKeys(t *lisp.Thread, r *relation.Relation, keys []*relation.Column) *code {
	relation.CheckRows(r.Len(t))
	r.ShareAmong(t, keys)
	var codes []*code
	size := uint64(1)
	for _, key := range keys {
		c := codeKey(t, r, key)
		if over, product := bits.Mul64(size, uint64(c.Size)); over != 0 || product >= 1<<62 {
			codes = []*code{combine(t, r, codes, size)}
			size = uint64(codes[0].Size)
		}
		codes, size = append(codes, c), size*uint64(c.Size)
	}
	return combine(t, r, codes, size)
}

// combine returns one code for several, the product of whose sizes is given.
func combine(t *lisp.Thread, r *relation.Relation, codes []*code, size uint64) *code {
	if len(codes) == 1 {
		return codes[0]
	}
	split := func(numbers *relation.Column) (keys []*relation.Column) {
		unit := int64(size)
		for _, c := range codes {
			unit /= int64(c.Size)
			keys = append(keys, c.keys(r.Run.Digit(numbers, unit, int64(c.Size)))...)
		}
		return keys
	}
	all, digits := &code{keys: split}, make([]*relation.Code, len(codes))
	for i, c := range codes {
		digits[i], all.blurred = c.Code, all.blurred || c.blurred
	}
	if size <= uint64(widest(r.Len(t))) {
		all.Code = relation.Combined(digits...)
		if slices.ContainsFunc(codes, func(c *code) bool { return c.order != nil }) {
			all.order = func(t *lisp.Thread) []int32 { return sortDigits(t, r.Run, codes, nil, int(size)) }
		}
		return all
	}
	set := distinct.Of(t, r, r.Run.Digits(digits...), 0)
	all.Code = set.Code()
	all.keys = func(numbers *relation.Column) []*relation.Column { return split(r.Run.Lookup(set.Values(t), numbers)) }
	all.order = func(t *lisp.Thread) []int32 { return sortDigits(t, r.Run, codes, set.Values(t), set.Len) }
	return all
}

// sortDigits is the order of n numbers that stand for the given words, or else for
// themselves, whose digits are the codes.
func sortDigits(t *lisp.Thread, run *relation.Run, codes []*code, words *relation.Array, n int) []int32 {
	var ranked *relation.Array // the words, with its rank in the place of each digit
	unit := int64(1)
	for _, c := range slices.Backward(codes) {
		if ranks := c.ranks(t, run); ranks != nil {
			if ranked == nil {
				ranked = run.NewArray(t, shard.Int, n)
				run.Engine.Pool.EachSpan(t, n, func(_ *lisp.Thread, from, to int) {
					for i := from; i < to; i++ {
						if ranked.Ints[i] = int64(i); words != nil {
							ranked.Ints[i] = words.Ints[i]
						}
					}
				})
				words = ranked
			}
			run.Engine.Pool.EachSpan(t, n, func(_ *lisp.Thread, from, to int) {
				for i, word := range ranked.Ints[from:to] {
					digit := word / unit % int64(c.Size)
					ranked.Ints[from+i] += (int64(ranks[digit]) - digit) * unit
				}
			})
		}
		unit *= int64(c.Size)
	}
	if words == nil {
		return nil
	}
	return run.Sort(t, []*relation.Array{words}, []bool{false})
}

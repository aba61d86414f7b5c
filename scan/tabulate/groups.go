// Package tabulate groups the rows of a relation, and aggregates each group.
//
// Grouping gives each row a number that ascends with its keys, so an aggregate is an
// array indexed by that number, and the groups come out sorted. Each key is turned into
// such a code in the cheapest way that applies:
//
//   - Integers and decimals from a narrow range, and strings from dictionaries, have a relation.Code.
//   - A column that is fetched from another relation is coded there.
//   - What is computed from one column of few values is computed once for each.
//   - Anything else is hashed, and the distinct values are sorted.
//
// Codes of several keys are the digits of one number, which is coded again if its range is wide.
//
// Rows are aggregated in stretches, in parallel, and the stretches are merged in row
// order. How they are cut depends only on the rows, so floats round alike on every run.
package tabulate

import (
	"math/bits"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/relation"
)

// Groups numbers the rows of a relation, and of any subset of it, by their keys.
type Groups struct {
	// Count bounds the numbers. They ascend with the keys, nil last, and some may have no rows.
	Count int
	// Column gives each row its number. A walk must be prepared for it to use a Numberer.
	Column *relation.Column

	code *code
}

// A code numbers the values of one or more keys, in their order.
type code struct {
	*relation.Code
	// keys returns the keys as columns of rows that have the given numbers.
	keys func(numbers *relation.Column) []*relation.Column
	// blurred is set if a number may stand for values that differ, as 2 and 2.0 do.
	blurred bool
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

// Code returns the numbers as a code.
func (g *Groups) Code() *relation.Code { return g.code.Code }

// Numberer returns a function for one reader, which gives the number in each place of
// its batch. The slice is valid until the next call.
func (g *Groups) Numberer() func(r *relation.Reader) []uint32 { return g.code.Numberer() }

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
	digits, blurred := make([]*relation.Code, len(codes)), false
	for i, c := range codes {
		digits[i], blurred = c.Code, blurred || c.blurred
	}
	if size <= uint64(widest(r.Len(t))) {
		return &code{relation.Combined(digits...), split, blurred}
	}
	c := codeByHashing(t, r, r.Run.Digits(digits...))
	return &code{c.Code, func(numbers *relation.Column) []*relation.Column { return split(c.keys(numbers)[0]) }, blurred}
}

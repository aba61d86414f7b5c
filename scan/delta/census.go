package delta

import (
	"math/bits"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// A census counts the values of a column by type.
type census struct {
	counts [shard.Any + 1]int
	types  uint16 // the set of those that occur, where 0 is that of nil
}

func (c *census) add(v lisp.Value, count int) {
	typ := shard.Any
	if v.IsInt() {
		typ = shard.Int
	} else if v.IsFloat() {
		typ = shard.Float
	} else if one, ok := cell.Of(v); ok {
		typ = one.Type
	}
	if c.counts[typ] += count; c.counts[typ] > 0 {
		c.types |= 1 << typ
	} else {
		c.types &^= 1 << typ
	}
}

func (c *census) hasNils() bool { return c.types&1 != 0 }

// narrowest returns the type that holds every value as it is, or 0 if all are nil.
func (c *census) narrowest() shard.Type {
	if types := c.types &^ 1; types&(types-1) == 0 {
		return shard.Type(bits.Len16(types >> 1))
	}
	return shard.Any
}

// eachKind calls f for the values of a column of a new table: with one of them, and how many of its type it stands for.
func eachKind(t *lisp.Thread, table *shard.Table, column int, f func(v lisp.Value, count int)) {
	for _, s := range table.Shards() {
		c, err := s.Column(column)
		lisp.Check(err)
		nils := c.Nils().Count()
		f(lisp.Nil, nils)
		for row := range s.Len() {
			if c.Nils().Has(row) {
				continue
			}
			if t.Step(1); c.Type() != shard.Any {
				f(cell.Value(t, c.Get(row)), s.Len()-nils)
				break
			}
			f(cell.Value(t, c.Get(row)), 1)
		}
	}
}

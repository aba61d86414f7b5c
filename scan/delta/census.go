package delta

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// A census counts the values of a column by type.
type census [shard.Any + 1]int

func (c *census) add(v lisp.Value, sign int) {
	typ := shard.Any
	if v.IsInt() {
		typ = shard.Int
	} else if v.IsFloat() {
		typ = shard.Float
	} else if one, ok := cell.Of(v); ok {
		typ = one.Type
	}
	c[typ] += sign
}

// narrowest returns the type that holds every value as it is, or 0 if all are nil.
func (c *census) narrowest() (typ shard.Type) {
	for other := shard.Int; other.Valid(); other++ {
		if c[other] > 0 && typ != 0 {
			return shard.Any
		} else if c[other] > 0 {
			typ = other
		}
	}
	return typ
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

package relation

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/shard"
)

// A Chain is the rows of several relations, one after the other. Its parts stand for
// theirs, row for row, so their columns are read where they are.
type Chain struct {
	Rows *Relation

	sides   []*Relation
	origins []origin // by part
}

// An origin is the shard that a part of a chain stands for, and the side that has it.
type origin struct {
	side  int
	shard *shard.Shard
}

// Chain returns the chain of some relations.
func (run *Run) Chain(t *lisp.Thread, sides ...*Relation) *Chain {
	c := &Chain{Rows: run.relation(nil), sides: sides}
	var selections []scan.Selection
	for side, r := range sides {
		for _, p := range r.Parts(t) {
			c.origins = append(c.origins, origin{side, p.Shard})
			p.Shard = shard.Blank(int64(len(selections))*shard.MaxRows, p.Shard.Len())
			selections = append(selections, p.Selection)
		}
	}
	c.Rows.set(selections)
	CheckRows(c.Rows.rows)
	return c
}

func (c *Chain) originOf(s *shard.Shard) *origin { return &c.origins[s.Ordinal(0)/shard.MaxRows] }

// Column returns the lazy column that has, in the rows of each side, the values of the column given for it.
func (c *Chain) Column(columns []*Column) *Column {
	run, typ := c.Rows.Run, CommonType(columns)
	lazy := run.Lazy(func(t *lisp.Thread, asked *Relation) *Column {
		walks := make([]*Walk, len(columns))
		chained := run.Derive(nil, func(*Reader) Kernel {
			readers := make([]*Reader, len(walks))
			return func(outer *Reader, _ *expr.Vec) *expr.Vec {
				from, batch := c.originOf(outer.Batch.Shard), outer.Batch
				if readers[from.side] == nil {
					readers[from.side] = walks[from.side].reader(outer.Thread)
					outer.nested = append(outer.nested, readers[from.side])
				}
				batch.Shard = from.shard
				readers[from.side].Load(batch, outer.Live)
				return readers[from.side].Read(columns[from.side])
			}
		})
		chained.Type, chained.borrows = typ, true
		for side, column := range columns {
			rows := c.within(t, asked, side)
			rows.Settle(t, columns[side:side+1])
			walks[side] = rows.Walk(t, column)
			chained.serial = chained.serial || walks[side].serial
			chained.borrows = chained.borrows && (rows.rows == 0 || rows.Borrows(t, column))
		}
		return chained
	})
	lazy.Type = typ
	return lazy
}

// CommonType returns the type that all of some columns are known to have, or 0.
func CommonType(columns []*Column) shard.Type {
	if slices.ContainsFunc(columns, func(c *Column) bool { return c.Type != columns[0].Type }) {
		return 0
	}
	return columns[0].Type
}

// withinSide is the key under which some rows of a chain keep what they are on one side.
type withinSide struct {
	chain *Chain
	side  int
}

// within returns those of some rows of the chain that come from one side, as rows of that.
func (c *Chain) within(t *lisp.Thread, some *Relation, side int) *Relation {
	return Keep(some, withinSide{c, side}, func() *Relation {
		var selections []scan.Selection
		rows := 0
		for _, p := range some.Parts(t) {
			if from := c.originOf(p.Shard); from.side == side {
				p.Shard = from.shard
				selections, rows = append(selections, p.Selection), rows+p.Count
			}
		}
		if rows == c.sides[side].rows {
			return c.sides[side]
		}
		return c.sides[side].of(selections)
	})
}

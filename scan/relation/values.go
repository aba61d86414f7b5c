package relation

import (
	"slices"

	"github.com/memlisp/memlisp/lisp"
)

// Values returns a column's value for each row, and keeps them for the run. A costly
// column is not computed again for these rows.
func (r *Relation) Values(t *lisp.Thread, c *Column) *Array { return r.ValuesOf(t, []*Column{c})[0] }

// ValuesOf is Values for several columns, in one pass.
func (r *Relation) ValuesOf(t *lisp.Thread, columns []*Column) []*Array {
	arrays := r.collect(t, columns)
	for i, c := range columns {
		if r.array(c) == nil {
			c.kept = append(c.kept, keptValues{r, arrays[i]})
		}
	}
	return arrays
}

// keptValues are those of a column in all rows of a relation.
type keptValues struct {
	rows  *Relation
	array *Array
}

// array returns the values of c that Values has kept, or nil.
func (r *Relation) array(c *Column) *Array {
	for _, kept := range c.kept {
		if kept.rows == r {
			return kept.array
		}
	}
	return nil
}

// Collect is Values for values that nobody will ask for again.
func (r *Relation) Collect(t *lisp.Thread, c *Column) *Array { return r.collect(t, []*Column{c})[0] }

func (r *Relation) collect(t *lisp.Thread, columns []*Column) []*Array {
	arrays, builders := make([]*Array, len(columns)), make([]*Builder, len(columns))
	var missing []*Column
	for i, c := range columns {
		if arrays[i] = r.array(c); arrays[i] == nil && r.Len(t) > 0 && r.Resolve(t, c).over == r {
			arrays[i] = r.Resolve(t, c).array
		}
		if arrays[i] == nil {
			builders[i], missing = r.Run.NewBuilder(t, r.Len(t)), append(missing, c)
			builders[i].Borrowed = r.Borrows(t, c)
		}
	}
	if missing == nil {
		return arrays
	}
	r.Walk(t, missing...).Each(t, func(in *Reader) {
		for i, b := range builders {
			if b != nil {
				b.Put(in.Thread, in.First, in.Read(columns[i]))
			}
		}
	})
	for i, b := range builders {
		if b != nil {
			arrays[i] = b.Array(t)
		}
	}
	return arrays
}

// Borrows reports whether a column's strings lie in a table, or in an array whose memory is held already.
func (r *Relation) Borrows(t *lisp.Thread, c *Column) bool {
	return r.Len(t) > 0 && r.Resolve(t, c).borrows
}

// remembered returns c spread from the values that r, or a relation that it is part of, has kept. Or else nil.
func (r *Relation) remembered(c *Column) *Column {
	for ; r != nil && !c.standsIn; r = r.parent {
		if a := r.array(c); a != nil {
			return r.Spread(a)
		}
	}
	return nil
}

// Share prepares for several passes over r, each of which reads some columns. What is
// costly and would be computed in more than one of them is computed now.
func (r *Relation) Share(t *lisp.Thread, passes ...[]*Column) {
	const shared = -1
	var readBy map[*Column]int
	var wanted []*Column
	var visit func(c *Column, pass int)
	visit = func(c *Column, pass int) {
		switch first, seen := readBy[c]; {
		case c.cost < costly:
		case !seen:
			if readBy == nil {
				readBy = map[*Column]int{}
			}
			readBy[c] = pass
			for _, in := range c.inputs {
				visit(in, pass)
			}
		case first != pass && first != shared:
			readBy[c], wanted = shared, append(wanted, c)
		}
	}
	for pass, columns := range passes {
		for _, c := range columns {
			visit(c, pass)
		}
	}
	if wanted != nil {
		r.ValuesOf(t, wanted)
	}
}

// ShareAmong is Share for a pass over each column.
func (r *Relation) ShareAmong(t *lisp.Thread, columns []*Column) {
	if len(columns) > 1 {
		r.Share(t, slices.Collect(slices.Chunk(columns, 1))...)
	}
}

// Fixed returns c in a form that no later effect can change: what calls procedures is computed now.
func (r *Relation) Fixed(t *lisp.Thread, c *Column) *Column {
	if !c.late && c.cost < costly {
		return c
	}
	fixed := r.Spread(r.Values(t, c))
	if fixed.Type == 0 {
		fixed.Type = c.Type
	}
	return fixed
}

// Settle computes now whatever is costly in some columns or their inputs, so that no
// later pass over these rows computes it again.
func (r *Relation) Settle(t *lisp.Thread, columns []*Column) {
	var wanted []*Column
	var visit func(columns []*Column)
	visit = func(columns []*Column) {
		for _, c := range columns {
			if c.cost >= costly && !slices.Contains(wanted, c) && r.remembered(c) == nil {
				wanted = append(wanted, c)
				visit(c.inputs)
			}
		}
	}
	if visit(columns); wanted != nil {
		r.ValuesOf(t, wanted)
	}
}

package expr

import (
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/cell"
	"github.com/memlisp/memlisp/shard"
)

// A Batch is up to BatchSize rows of a shard: those in Rows or, if that is nil,
// those from From, a multiple of 64, up to To.
type Batch struct {
	Shard    *shard.Shard
	From, To int
	Rows     []uint16
	// Partial says that most of the shard will not be read.
	Partial bool
}

// Len returns the number of places.
func (b *Batch) Len() int { return b.To - b.From + len(b.Rows) }

// Row returns the row in place i.
func (b *Batch) Row(i int) int {
	if b.Rows != nil {
		return int(b.Rows[i])
	}
	return b.From + i
}

func (m *Machine) loadColumn(n *Node, r *register) *Vec {
	if m.Supply != nil {
		return m.Supply(n.index)
	}
	if r.serial != m.serial {
		r.Load(m.thread, &m.batch, m.columns[n.index])
		r.serial = m.serial
	}
	return &r.Vec
}

// Load makes v the values of a column. It keeps b, and leaves codes where they are
// until they are needed.
func (v *Vec) Load(t *lisp.Thread, b *Batch, index int) *Vec {
	// Folding a column's patches in pays only if many of its rows are read.
	if (b.Partial || b.Rows != nil && len(b.Rows) < BatchSize) && b.Shard.Patched(index) {
		values, err := b.unfolded(index, &v.scratch)
		lisp.Check(err)
		bounds := b.Shard.Bounds(index)
		return v.adopt(t, values, &bounds)
	}
	c, err := b.Shard.Column(index)
	lisp.Check(err)
	if _, ends := c.Text(); ends != nil && c.Type() == shard.String {
		v.reset(shard.String, b.Len())
		v.loadText(c, b)
		return v.loadNils(c, b)
	}
	if c.Coding() == shard.Plain || c.Type() == shard.Any {
		bounds := b.Shard.Bounds(index)
		if b.Rows != nil {
			return v.adopt(t, c.Gather(b.Rows, &v.scratch), &bounds)
		}
		return v.adopt(t, c.Decode(b.From, b.To, &v.scratch), &bounds)
	}
	v.reset(c.Type(), b.Len())
	v.column, v.batch = c, b
	if v.ends.column != c {
		v.ends.column, v.ends.min, v.ends.max = c, c.Value(0).Int, c.Value(c.MaxCode()).Int
	}
	v.Min, v.Max = v.ends.min, v.ends.max
	return v.loadNils(c, b)
}

func (b *Batch) unfolded(column int, scratch *shard.Scratch) (shard.Vector, error) {
	if b.Rows != nil {
		return b.Shard.Gather(column, b.Rows, scratch)
	}
	return b.Shard.Decode(column, b.From, b.To, scratch)
}

func (v *Vec) loadNils(c *shard.Column, b *Batch) *Vec {
	switch {
	case c.Nils() == nil:
	case b.Rows != nil:
		v.setNils(c.GatherNils(b.Rows, &v.scratch))
	default:
		v.setNils(c.Nils()[b.From/64:])
	}
	return v
}

func (v *Vec) setNils(nils shard.Bitmap) {
	if v.nilRoom.Load(nils); v.nilRoom.Any() {
		v.Nils = &v.nilRoom
	}
}

// adopt makes v the decoded values of a column.
func (v *Vec) adopt(t *lisp.Thread, values shard.Vector, bounds *shard.Stats) *Vec {
	v.reset(values.Type, values.Len())
	v.ints, v.floats, v.strings = values.Ints, values.Floats, values.Strings
	v.Min, v.Max = bounds.Min.Int, bounds.Max.Int
	v.setNils(values.Nils)
	switch values.Type {
	case shard.Any:
		boxed := sized(&v.valueRoom, v.n)
		for i := range boxed {
			boxed[i] = cell.At(t, &values, i)
		}
		var all Mask
		all.Fill(v.n)
		v.SetValues(boxed, &all)
	case shard.Float:
		v.has = hasFloats
	case shard.String:
		v.has = hasStrings
	default:
		v.has = hasInts
	}
	return v
}

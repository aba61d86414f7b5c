package expr

import (
	"slices"

	"github.com/memlisp/memlisp/shard"
)

// A domain gives each of a few values a place in a table. The places stay from batch
// to batch, and from shard to shard, as long as the codes can be shifted onto them.
type domain struct {
	dictionary *shard.Column // the last one met, if the values come from one
	scale      scale         // or else how the codes count
	base       int64         // up from this
	offset     int           // the place of code 0
	size       int
}

type scale struct {
	typ    shard.Type
	digits int
}

// enter moves on to the codes of c, and reports whether the places keep their meaning.
func (d *domain) enter(c *shard.Column) (kept bool) {
	if c.Coding() != shard.Dictionary {
		return d.enterRange(scale{c.Type(), c.Scale()}, c.Base(), int(c.MaxCode())+1)
	}
	last := d.dictionary
	if d.dictionary = c; last != nil && last.Type() == c.Type() {
		a, b := last.Dict(), c.Dict()
		if last == c || slices.Equal(a.Strings, b.Strings) && slices.Equal(a.Ints, b.Ints) && slices.Equal(a.Floats, b.Floats) {
			return true
		}
	}
	d.scale, d.offset, d.size = scale{}, 0, int(c.MaxCode())+1
	return false
}

// enterRange is enter for so many codes that count up from base.
func (d *domain) enterRange(s scale, base int64, codes int) (kept bool) {
	offset := int64(d.offset) + base - d.base
	// Bases that are 2^64 apart, less a little, would look near.
	kept = s == d.scale && 0 <= offset && offset <= int64(d.size-codes) && (offset > int64(d.offset)) == (base > d.base)
	if d.dictionary, d.scale, d.base, d.offset = nil, s, base, int(offset); !kept {
		d.offset = codes/8 + 16 // the next range is likely to differ a little
		d.size = codes + 2*d.offset
	}
	return kept
}

// narrowColumn returns the one column that n reads, if that has few enough codes
// for a table of results to pay.
func (m *Machine) narrowColumn(n *Node) *Vec {
	if !n.ofOneColumn() {
		return nil
	}
	source := n
	for source.kind != column {
		if source.kind == ref {
			source = source.target
		} else {
			source = source.args[slices.IndexFunc(source.args, func(arg *Node) bool { return arg.column >= 0 })]
		}
	}
	v := m.loadColumn(source, m.register(source))
	c := v.column
	if c == nil || c.Layout() == shard.Sequence || int(c.MaxCode()) > min(2*c.Len(), 64*v.n) {
		return nil
	}
	// A large dictionary serves one shard only, and kernels get through that sooner.
	if n.cost == costly && c.Coding() == shard.Dictionary && int(c.MaxCode()) > max(256, c.Len()/16) {
		return nil
	}
	return v
}

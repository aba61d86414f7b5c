package shard

import (
	"slices"
	"sort"
)

// fold returns a source with p's patches applied. p has the given number of
// rows and its source is ready.
func (p *part) fold(rows int) *Source {
	if !p.patched() {
		return p.source
	}
	if folded := p.folded.Load(); folded != nil {
		return folded
	}
	var folded *Source
	if p.source.tail != nil {
		v := p.vector(rows)
		folded = newTail(&v, p.source.tail.values.Len())
	} else if c := p.source.view(rows).recoded(p.allPatches(), p.stats(rows)); c != nil {
		folded = NewSource(c)
	} else {
		folded = NewSource(Encode(p.vector(rows)))
	}
	p.folded.CompareAndSwap(nil, folded)
	return p.folded.Load()
}

// vector returns a copy of p's values, patches included.
func (p *part) vector(rows int) Vector {
	c := p.source.view(rows)
	v := c.Decode(0, rows, new(Scratch))
	if c.coding == Plain && c.layout == Dense {
		v = v.Clone()
	} else {
		v.Nils = slices.Clone(v.Nils)
	}
	if set := p.allPatches(); set != nil {
		for i, row := range set.rows {
			v.Set(int(row), set.values.Get(i))
		}
	}
	return v
}

// recoded returns c with the patches applied to a copy of its lanes, which is
// far cheaper than encoding afresh, or nil if the coding cannot hold them.
func (c *Column) recoded(set *patchSet, bounds Stats) *Column {
	if c.coding == Plain || c.layout != Dense || len(set.rows) > c.rows/2 {
		return nil
	}
	next := &Column{
		typ: c.typ, coding: c.coding, scale: c.scale, rows: c.rows, nils: slices.Clone(c.nils),
		base: c.base, maxCode: c.maxCode, dict: c.dict,
	}
	codes := make([]uint32, len(set.rows))
	for i, row := range set.rows {
		value := set.values.Get(i)
		if value.IsNil() {
			next.nils.Set(int(row))
			continue
		}
		code, ok := c.codeOf(value)
		if !ok {
			return nil
		}
		next.nils.Clear(int(row))
		codes[i], next.maxCode = code, max(next.maxCode, code)
	}
	next.codes = Lanes{scatter(c.codes.U8, set.rows, codes), scatter(c.codes.U16, set.rows, codes), scatter(c.codes.U32, set.rows, codes)}
	next.nils = next.nils.fitted(c.rows)
	bounds.Nils = next.nils.Count()
	next.setStats(bounds)
	return next
}

// codeOf returns the code for a value, if there is one that fits the lanes.
func (c *Column) codeOf(value Cell) (uint32, bool) {
	k := value.Int
	switch c.coding {
	case Dictionary:
		code := sort.Search(int(c.maxCode), func(i int) bool { return c.dict.Get(i).Compare(value) >= 0 })
		return uint32(code), c.dict.Get(code).Identical(value)
	case Decimal:
		var exact bool
		if k, exact = scaled(value.Float, c.Power()); !exact {
			return 0, false
		}
	case Plain, Offset:
	}
	return uint32(k - c.base), k >= c.base && laneWidth(uint64(k-c.base)) <= c.Width()
}

func scatter[L Lane](lanes []L, rows []uint16, codes []uint32) []L {
	if lanes == nil {
		return nil
	}
	lanes = cloneExact(lanes)
	for i, row := range rows {
		lanes[row] = L(codes[i])
	}
	return lanes
}

// stats returns bounds on p's values.
func (p *part) stats(rows int) Stats {
	s := *p.source.stats(rows)
	if b := p.bounds; b != nil {
		s.Merge(b)
	}
	return s
}

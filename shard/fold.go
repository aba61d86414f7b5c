package shard

import (
	"slices"
	"sort"
	"strings"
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
	p.folded.CompareAndSwap(nil, p.source.with(p.allPatches(), rows))
	return p.folded.Load()
}

// with returns a new source that has the first rows values of s, which is ready,
// with patches applied. It keeps nothing of the set but the bytes of strings.
func (s *Source) with(set *patchSet, rows int) *Source {
	c := s.view(rows)
	if recoded := c.recoded(set); recoded != nil {
		return NewSource(recoded)
	}
	v := set.values
	if len(set.rows) < rows {
		e := encoders.Get().(*encoder)
		defer e.release()
		v = c.copied(&e.Scratch)
		set.applyTo(&v)
	}
	if s.tail != nil {
		return newTail(&v, s.tail.values.Len())
	}
	return NewSource(Encode(v))
}

// vector returns a copy of p's values, patches included, in s.
func (p *part) vector(rows int, s *Scratch) Vector {
	v := p.source.view(rows).copied(s)
	if set := p.allPatches(); set != nil {
		set.applyTo(&v)
	}
	return v
}

// copied returns all values of c in s, where they may be changed.
func (c *Column) copied(s *Scratch) Vector {
	v := c.Decode(0, c.rows, s)
	if c.coding == Plain && c.layout == Dense && c.text.ends == nil {
		own := s.vector(c.typ, c.rows)
		copy(own.Ints, v.Ints)
		copy(own.Floats, v.Floats)
		copy(own.Strings, v.Strings)
		v = own
	}
	v.Nils = slices.Clone(c.nils)
	return v
}

// recoded returns c with a few patches applied to a copy of its lanes or its text,
// which is far cheaper than encoding afresh, or nil if those cannot hold them.
func (c *Column) recoded(set *patchSet) *Column {
	if c.coding == Plain && c.text.ends == nil || c.layout != Dense || len(set.rows) > max(c.rows/8, 1) {
		return nil
	}
	next := &Column{
		typ: c.typ, coding: c.coding, scale: c.scale, rows: c.rows, nils: slices.Clone(c.nils),
		base: c.base, maxCode: c.maxCode, dict: c.dict, values: c.values,
	}
	var fits bool
	if c.coding == Plain {
		next.text, fits = c.text.with(set)
	} else {
		next.codes, next.maxCode, fits = c.codesWith(set)
	}
	if !fits {
		return nil
	}
	set.applyToNils(&next.nils)
	next.nils = next.nils.fitted(c.rows)
	bounds := *set.bounds()
	bounds.Min.Str, bounds.Max.Str = strings.Clone(bounds.Min.Str), strings.Clone(bounds.Max.Str)
	bounds.Merge(c.Stats())
	bounds.Nils = next.nils.Count()
	next.setStats(bounds)
	return next
}

// codesWith returns a patched copy of c's dense lanes, if every patch has a code.
func (c *Column) codesWith(set *patchSet) (_ Lanes, maxCode uint32, ok bool) {
	codes, maxCode := make([]uint32, len(set.rows)), c.maxCode
	for i := range codes {
		if value := set.values.Get(i); !value.IsNil() {
			if codes[i], ok = c.codeOf(value); !ok {
				return Lanes{}, 0, false
			}
			maxCode = max(maxCode, codes[i])
		}
	}
	return Lanes{withCodes(c.codes.U8, set.rows, codes), withCodes(c.codes.U16, set.rows, codes), withCodes(c.codes.U32, set.rows, codes)}, maxCode, true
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

func withCodes[L Lane](lanes []L, rows []uint16, codes []uint32) []L {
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
	if p.patches != nil {
		s.Merge(p.patches.bounds())
	}
	if p.log != nil {
		s.Merge(p.log.values.bounds(p.logged))
	}
	return s
}

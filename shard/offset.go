package shard

// The Offset coding keeps each integer's distance from the least one:
//
//	values  1003 1000 1255     Base 1000
//	codes      3    0  255

// setCodes stores values minus base as the column's codes, up to c.maxCode. In
// the Sequence layout, values holds only the first two.
func (c *Column) setCodes(values []int64, base int64, s *Scratch) {
	switch c.Width() {
	case 1:
		c.codes.U8 = narrow(c, values, base, &s.u8)
	case 2:
		c.codes.U16 = narrow(c, values, base, &s.u16)
	default:
		c.codes.U32 = narrow(c, values, base, &s.u32)
	}
}

func narrow[L Lane](c *Column, values []int64, base int64, buf *[]L) []L {
	if c.layout == Sequence {
		return []L{L(values[0] - base), L(values[1] - base)}
	}
	codes := room(buf, len(values))[:len(values)]
	for i, v := range values {
		codes[i] = L(v - base)
	}
	setAt(codes, c.nils, 0)
	return arrange(c, codes, c.Width())
}

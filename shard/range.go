package shard

import "sort"

// Covers reports whether value lies in the range of an InRange condition.
func (c *Condition) Covers(value Cell) bool { return !c.above(value) && !c.below(value) }

// Codes translates the range of an InRange condition to the codes of a coded
// column: from low up to, but without, end.
func (c *Condition) Codes(column *Column) (low, end int) {
	codes := int(column.MaxCode()) + 1
	if column.coding == Offset {
		return c.offsets(column.base, codes)
	}
	low = sort.Search(codes, func(code int) bool { return !c.below(column.Value(uint32(code))) })
	end = low + sort.Search(codes-low, func(i int) bool { return c.above(column.Value(uint32(low + i))) })
	return low, end
}

// Patched reports whether Column may have to copy the column.
func (s *Shard) Patched(column int) bool { return s.parts[column].patched() }

// offsets is Codes for the Offset coding.
func (c *Condition) offsets(base int64, codes int) (low, end int) {
	// upTo counts the codes below x, and with it if inclusive.
	upTo := func(x int64, inclusive bool) int {
		if x < base {
			return 0
		}
		n := int(min(uint64(x-base), uint64(codes)))
		if inclusive {
			n = min(n+1, codes)
		}
		return n
	}
	if end = codes; !c.High.IsNil() {
		end = upTo(c.High.Int, !c.HighOpen)
	}
	if !c.Low.IsNil() {
		low = upTo(c.Low.Int, c.LowOpen)
	}
	return low, max(low, end)
}

package shard

import "github.com/memlisp/memlisp/internal/kernel"

// Text returns the strings of a column that keeps them end to end: that of a row is
// bytes[ends[row]:ends[row+1]]. For any other column ends is nil.
func (c *Column) Text() (bytes string, ends []uint32) { return c.text.bytes, c.text.ends }

// IsASCII reports whether the bytes that Text returns are all ASCII. It reads them only once.
func (c *Column) IsASCII() bool {
	c.asciiOnce.Do(func() { c.ascii = kernel.IsASCII(c.text.bytes) })
	return c.ascii
}

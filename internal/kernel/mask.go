package kernel

import (
	"math/bits"
	"slices"
)

// InRange marks the values from low to high, both included. NaN is in no range.
func InRange[T Lane | Number](values []T, low, high T, out []uint64) {
	if low > high {
		clear(out[:(len(values)+block-1)/block])
		return
	}
	for from := fastInRange(values, low, high, out); from < len(values); from += block {
		var word uint64
		for i, v := range values[from:min(from+block, len(values))] {
			word |= (bit(low <= v) & bit(v <= high)) << (i & 63)
		}
		out[from/block] = word
	}
}

// A ByteSet is a set of 8-bit codes, laid out for a byte shuffle.
type ByteSet [32]uint8

// Add puts code into the set.
func (s *ByteSet) Add(code uint8) { s[code>>7<<4|code&15] |= 1 << (code >> 4 & 7) }

// Has reports whether code is in the set.
func (s *ByteSet) Has(code uint8) bool { return s[code>>7<<4|code&15]>>(code>>4&7)&1 != 0 }

// InSet marks the codes that are in set.
func InSet(codes []uint8, set *ByteSet, out []uint64) {
	for from := fastInSet(codes, set, out); from < len(codes); from += block {
		var word uint64
		for i, code := range codes[from:min(from+block, len(codes))] {
			word |= bit(set.Has(code)) << (i & 63)
		}
		out[from/block] = word
	}
}

// InTable marks the codes whose entry in table has the flag, which is one bit.
func InTable[L Lane](codes []L, table []uint8, flag uint8, out []uint64) {
	whole, shift := len(codes)/block, bits.TrailingZeros8(flag)&7
	for w := range out[:whole] {
		var word uint64
		for part := codes[w*block:][:block]; len(part) >= 8; part = part[8:] {
			entries := uint64(table[part[0]]) | uint64(table[part[1]])<<8 | uint64(table[part[2]])<<16 | uint64(table[part[3]])<<24 |
				uint64(table[part[4]])<<32 | uint64(table[part[5]])<<40 | uint64(table[part[6]])<<48 | uint64(table[part[7]])<<56
			const toTopByte = 0x0102040810204080 // moves the low bit of each byte there
			word = word>>8 | (entries>>shift&eachByte)*toTopByte&(0xff<<56)
		}
		out[w] = word
	}
	if rest := codes[whole*block:]; len(rest) > 0 {
		out[whole] = 0
		for i, code := range rest {
			out[whole] |= bit(table[code]&flag != 0) << i
		}
	}
}

// Flagged marks the codes whose flag is 1.
func Flagged[L Lane](codes []L, flags []uint8, out []uint64) { InTable(codes, flags, 1, out) }

// Less marks where a[i] < b[i].
func Less[T Number | string](a, b []T, out []uint64) {
	for from := 0; from < len(a); from += block {
		var word uint64
		x := a[from:min(from+block, len(a))]
		y := b[from:][:len(x)]
		for i, v := range slices.Backward(x) {
			word += word + bit(v < y[i])
		}
		out[from/block] = word
	}
}

// Equal marks where a[i] == b[i].
func Equal[T Number | string](a, b []T, out []uint64) {
	for from := 0; from < len(a); from += block {
		var word uint64
		x := a[from:min(from+block, len(a))]
		y := b[from:][:len(x)]
		for i, v := range slices.Backward(x) {
			word += word + bit(v == y[i])
		}
		out[from/block] = word
	}
}

// RowsSlack is the room that Rows needs behind its last row.
const RowsSlack = 8

// Rows writes first+i to out for each of the count marks i of mask, and returns
// those. Out must have room for count+RowsSlack.
func Rows(mask []uint64, count, first int, out []uint16) []uint16 {
	out = out[:count+RowsSlack]
	// With under one mark in 32, skipping empty words beats visiting each byte.
	if count > 2*len(mask) && fastRows(mask, first, out) {
		return out[:count]
	}
	n := 0
	for w, word := range mask {
		for ; word != 0; word &= word - 1 {
			out[n] = uint16(first + w*block + bits.TrailingZeros64(word))
			n++
		}
	}
	return out[:n]
}

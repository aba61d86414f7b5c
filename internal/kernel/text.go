package kernel

import (
	"encoding/binary"
	"unsafe"
)

const eachByte = 0x0101010101010101

// Pairs marks the places i of text that hold first, and last at i+gap. Those are the
// first len(text)-gap elements.
func Pairs(text string, first, last byte, gap int, out []uint64) {
	a, b := text[:len(text)-gap], text[gap:]
	for from := fastPairs(a, b, first, last, out); from < len(a); from += block {
		var word uint64
		for i := from; i < min(from+block, len(a)); i++ {
			word |= (bit(a[i] == first) & bit(b[i] == last)) << (i & 63)
		}
		out[from/block] = word
	}
}

// IsASCII reports whether all bytes of text are below 128.
func IsASCII(text string) bool {
	b := unsafe.Slice(unsafe.StringData(text), len(text))
	var all uint64
	for ; len(b) >= 16; b = b[16:] {
		all |= binary.LittleEndian.Uint64(b) | binary.LittleEndian.Uint64(b[8:])
	}
	for _, c := range b {
		all |= uint64(c)
	}
	return all&(0x80*eachByte) == 0
}

// FlipCase changes the case of the 26 letters from a on, which is 'a' or 'A'.
func FlipCase(text []byte, a byte) {
	text = text[fastFlipCase(text, a):]
	for i, c := range text {
		text[i] = c ^ byte(bit(c-a < 26))<<5
	}
}

package persist

import "math/bits"

// Packing keeps only the low n bits of each byte. The data is cut into eight
// strips, which become n: byte i of each packed strip in turn holds the bits of
// byte i of each strip in turn, so that a word at a time can be shifted into place.
// For n = 3, with the least significant bit on the left:
//
//	strips  aaa bbb ccc ddd eee fff ggg hhh
//	packed  aaabbbcc cdddeeef ffggghhh
//
// Strips are whole words. The bytes that are left over stay as they are.

const lowBits = 0x0101010101010101

func stripSize(size int) int { return size / 64 * 8 }

func packedSize(size int, n uint) int { return size - int(8-n)*stripSize(size) }

// usedBits returns how many low bits hold all that is in the strips of data.
func usedBits(data []byte) uint {
	var all uint64
	for data = data[:8*stripSize(len(data))]; len(data) >= 8; data = data[8:] {
		all |= le.Uint64(data)
	}
	all |= all >> 32
	all |= all >> 16
	return uint(bits.Len8(uint8(all | all>>8)))
}

// A field is where one strip's bits lie: shifted up in the packed strip low, and
// what does not fit there at the bottom of high.
type field struct {
	low, high         []byte
	shift             uint
	lowMask, highMask uint64
}

func fieldOf(packed []byte, size int, strip, n uint) field {
	first, last, shift := int(strip*n/8), int((strip*n+n-1)/8), strip*n%8
	lowMask := uint64(1<<min(n, 8-shift)-1) * lowBits
	return field{packed[first*size:][:size], packed[last*size:][:size], shift, lowMask, uint64(1<<n-1) * lowBits &^ lowMask}
}

// packBits appends packedSize(len(data), n) bytes.
func packBits(dst, data []byte, n uint) []byte {
	if n == 8 {
		return append(dst, data...)
	}
	start, size := len(dst), stripSize(len(data))
	dst = append(dst, make([]byte, int(n)*size)...)
	for strip := uint(0); strip < 8 && n > 0; strip++ {
		in, f := data[int(strip)*size:][:size], fieldOf(dst[start:], size, strip, n)
		for i := 0; i < size; i += 8 {
			x := le.Uint64(in[i:])
			le.PutUint64(f.low[i:], le.Uint64(f.low[i:])|x&f.lowMask<<f.shift)
			le.PutUint64(f.high[i:], le.Uint64(f.high[i:])|x&f.highMask>>(8-f.shift))
		}
	}
	return append(dst, data[8*size:]...)
}

// unpackBits fills data from what packBits made of it.
func unpackBits(data, packed []byte, n uint) {
	size := stripSize(len(data))
	copy(data[8*size:], packed[int(n)*size:])
	switch n {
	case 0:
		clear(data[:8*size])
	case 8:
		copy(data, packed)
	default:
		for strip := range uint(8) {
			fieldOf(packed, size, strip, n).unpack(data[int(strip)*size:][:size])
		}
	}
}

func (f field) unpack(out []byte) {
	low, high, lowMask, highMask := f.low[:len(out):len(out)], f.high[:len(out):len(out)], f.lowMask, f.highMask
	down, up := f.shift&7, uint64(1)<<(8-f.shift) // a second variable shift would cost more than a product
	for i := 0; i <= len(out)-8; i += 8 {
		le.PutUint64(out[i:i+8], le.Uint64(low[i:i+8])>>down&lowMask|le.Uint64(high[i:i+8])*up&highMask)
	}
}

package persist

import "math/bits"

// Packing keeps only the low n bits of each byte, least significant first, so
// that eight bytes become n. Bytes after the last whole eight stay as they are.

// usedBits returns how many low bits hold all that is in data.
func usedBits(data []byte) uint {
	var all uint64
	for ; len(data) >= 8; data = data[8:] {
		all |= le.Uint64(data)
	}
	all |= all >> 32
	all |= all >> 16
	return uint(bits.Len8(uint8(all | all>>8)))
}

func packedSize(size int, n uint) int { return size/8*int(n) + size%8 }

// bitMasks select the lower field of each pair, as a word goes from eight
// fields of n bits to four of 2n and two of 4n.
func bitMasks(n uint) (ones, twos, fours uint64) {
	return (1<<n - 1) * 0x0001000100010001, (1<<(2*n) - 1) * 0x0000000100000001, 1<<(4*n) - 1
}

func packBits(dst, data []byte, n uint) []byte {
	ones, twos, fours := bitMasks(n)
	for ; n < 8 && len(data) >= 8; data = data[8:] {
		x := le.Uint64(data)
		x = x&ones | (x>>8&ones)<<n
		x = x&twos | (x>>16&twos)<<(2*n)
		x = x&fours | x>>32<<(4*n)
		dst = le.AppendUint64(dst, x)[:len(dst)+int(n)]
	}
	return append(dst, data...)
}

// unpackBits fills data from packedSize(len(data), n) bytes.
func unpackBits(data, packed []byte, n uint) {
	whole := len(data) / 8 * 8
	copy(data[whole:], packed[whole/8*int(n):])
	switch data = data[:whole]; n {
	case 0:
		clear(data)
	case 8:
		copy(data, packed)
	default:
		// Whole words are read, so the last few bytes need room behind them.
		data, packed = spreadBits(data, packed, n)
		var padded [16]byte
		copy(padded[:], packed)
		spreadBits(data, padded[:], n)
	}
}

// spreadBits unpacks until either side has less than a word, and returns the rest.
func spreadBits(data, packed []byte, n uint) (_, _ []byte) {
	ones, twos, fours := bitMasks(n)
	// Multiplying moves the upper fields, and is cheaper than a variable shift.
	byFours, byTwos, byOnes := uint64(1)<<(32-4*n), uint64(1)<<(16-2*n), uint64(1)<<(8-n)
	from, to := 0, 0
	for ; to+8 <= len(data) && from+8 <= len(packed); from, to = from+int(n), to+8 {
		x := le.Uint64(packed[from : from+8 : from+8])
		x = x&fours | x*byFours&(fours<<32)
		x = x&twos | x*byTwos&(twos<<16)
		le.PutUint64(data[to:to+8:to+8], x&ones|x*byOnes&(ones<<8))
	}
	return data[to:], packed[from:]
}

package shard

import (
	"encoding/binary"
	"slices"
)

// Numbers of several bytes are stored as planes, which compress far better: all
// their lowest bytes, then all their second bytes, and so on.
//
//	numbers  0x0102 0x0103 0x0207
//	planes   02 03 07   01 01 02

func appendPlanes[T Lane | int64](sections [][]byte, values []T, width int) [][]byte {
	for shift := 0; shift < 8*width && len(values) > 0; shift += 8 {
		plane := make([]byte, len(values))
		for i, v := range values {
			plane[i] = byte(v >> (shift & 63))
		}
		sections = append(sections, plane)
	}
	return sections
}

// join64 returns the numbers whose bits are in eight planes.
func join64[T int64 | float64](planes []byte, fromBits func(uint64) T) []T {
	n := len(planes) / 8
	if n == 0 {
		return nil
	}
	out := make([]T, n)
	a, b, c, d := planes[:n], planes[n:][:n], planes[2*n:][:n], planes[3*n:][:n]
	e, f, g, h := planes[4*n:][:n], planes[5*n:][:n], planes[6*n:][:n], planes[7*n:][:n]
	for i := range out {
		out[i] = fromBits(uint64(a[i]) | uint64(b[i])<<8 | uint64(c[i])<<16 | uint64(d[i])<<24 |
			uint64(e[i])<<32 | uint64(f[i])<<40 | uint64(g[i])<<48 | uint64(h[i])<<56)
	}
	return out
}

// gaps returns the first number and then each one's distance from the one before.
func gaps[T Lane | int64](ascending []T) []T {
	out := slices.Clone(ascending)
	for i := 1; i < len(out); i++ {
		out[i] -= ascending[i-1]
	}
	return out
}

// addUp undoes gaps in place, and reports whether the numbers ascend up to at most the limit.
func addUp[T Lane | int64](numbers []T, limit T) bool {
	for i := 1; i < len(numbers); i++ {
		if numbers[i] += numbers[i-1]; numbers[i] < numbers[i-1] || numbers[i] > limit {
			return false
		}
	}
	return true
}

// bytesAtMost reports whether no code is above the limit. It takes eight at a
// time: such a code carries out of its byte when the limit's complement is added.
func bytesAtMost(codes []uint8, limit uint8) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	complement, carries := ones*uint64(^limit), uint64(0)
	for ; len(codes) >= 8; codes = codes[8:] {
		word := binary.LittleEndian.Uint64(codes)
		carries |= word&complement | (word|complement)&^(word+complement)
	}
	return carries&tops == 0 && (len(codes) == 0 || slices.Max(codes) <= limit)
}

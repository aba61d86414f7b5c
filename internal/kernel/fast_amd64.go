//go:build !purego

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Each function here hands the whole blocks of its input to assembly, and
// returns how many elements that covered.

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT

func wholeBlocks(n int) int {
	if !hasAVX2 {
		return 0
	}
	return n / block
}

// first gives the address of s[0], having checked that s holds n elements.
func first[T any](s []T, n int) *T { return &s[:n:len(s)][0] }

func fastInRange[T Lane | Number](values []T, low, high T, out []uint64) int {
	n := wholeBlocks(len(values))
	if n == 0 {
		return 0
	}
	switch p := any(&values[0]).(type) {
	case *uint8:
		inRange8(p, n, uint64(low), uint64(high-low), first(out, n))
	case *uint16:
		inRange16(p, n, uint64(low), uint64(high-low), first(out, n))
	case *uint32:
		inRange32(p, n, uint64(low), uint64(high-low), first(out, n))
	case *int64:
		inRange64(p, n, int64(low), int64(high), first(out, n))
	case *float64:
		inRangeFloats(p, n, float64(low), float64(high), first(out, n))
	}
	return n * block
}

func fastInSet(codes []uint8, set *ByteSet, out []uint64) int {
	n := wholeBlocks(len(codes))
	if n > 0 {
		inSet8(&codes[0], n, (*[32]uint8)(set), first(out, n))
	}
	return n * block
}

func fastPairs(a, b string, x, y byte, out []uint64) int {
	n := wholeBlocks(len(a))
	if n > 0 {
		pairs8(unsafe.StringData(a), unsafe.StringData(b[:len(a)]), n, uint64(x), uint64(y), first(out, n))
	}
	return n * block
}

func fastFlipCase(text []byte, a byte) int {
	n := wholeBlocks(len(text))
	if n > 0 {
		flipCase8(&text[0], n, uint64(a))
	}
	return n * block
}

// bitPlaces lists the set bits of each byte.
var bitPlaces = func() (places [256][8]uint8) {
	for b := range places {
		n := 0
		for i := range uint8(8) {
			if b>>i&1 != 0 {
				places[b][n] = i
				n++
			}
		}
	}
	return places
}()

func fastRows(mask []uint64, firstRow int, out []uint16) bool {
	if hasAVX2 {
		maskRows((*uint8)(unsafe.Pointer(&mask[0])), len(mask), uint64(firstRow), &bitPlaces, &out[0])
	}
	return hasAVX2
}

func fastSum[L Lane](codes []L) (sum uint64, done int) {
	n := wholeBlocks(len(codes))
	if n == 0 {
		return 0, 0
	}
	switch p := any(&codes[0]).(type) {
	case *uint8:
		sum = sum8(p, n)
	case *uint16:
		sum = sum16(p, n)
	case *uint32:
		sum = sum32(p, n)
	}
	return sum, n * block
}

func fastWiden[L Lane](codes []L, base int64, out []int64) int {
	n := wholeBlocks(len(codes))
	if n == 0 {
		return 0
	}
	switch p := any(&codes[0]).(type) {
	case *uint8:
		widen8(p, n, base, &out[0])
	case *uint16:
		widen16(p, n, base, &out[0])
	case *uint32:
		widen32(p, n, base, &out[0])
	}
	return n * block
}

func fastRebase[L Lane](codes []L, by uint32, out []uint32) int {
	n := wholeBlocks(len(codes))
	if n == 0 {
		return 0
	}
	switch p := any(&codes[0]).(type) {
	case *uint8:
		rebase8(p, n, uint64(by), &out[0])
	case *uint16:
		rebase16(p, n, uint64(by), &out[0])
	case *uint32:
		rebase32(p, n, uint64(by), &out[0])
	}
	return n * block
}

func fastUnscale[L Lane](codes []L, base int64, power float64, out []float64) int {
	n := wholeBlocks(len(codes))
	if n == 0 {
		return 0
	}
	switch p := any(&codes[0]).(type) {
	case *uint8:
		unscale8(p, n, float64(base), power, 1/power, &out[0])
	case *uint16:
		unscale16(p, n, float64(base), power, 1/power, &out[0])
	case *uint32:
		unscale32(p, n, float64(base), power, 1/power, &out[0])
	}
	return n * block
}

var floatOps = [...]func(a, b *float64, blocks int, out *float64){Add: addFloats, Sub: subFloats, Mul: mulFloats, Div: divFloats}

func fastArithmetic[T Number](op Op, a, b, out []T) int {
	n := wholeBlocks(len(a))
	if n == 0 {
		return 0
	}
	p, floats := any(&a[0]).(*float64)
	if !floats {
		return 0
	}
	floatOps[op](p, any(&b[0]).(*float64), n, any(&out[0]).(*float64))
	return n * block
}

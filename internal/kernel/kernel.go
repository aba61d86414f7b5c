// Package kernel holds the tight loops over codes, numbers and masks.
//
// Each function is a portable loop. On amd64 with AVX2, generated assembly first
// takes the whole blocks of 64 elements, and the loop finishes the rest. The build
// tag purego leaves the assembly out.
//
// A mask has bit i%64 of word i/64 for element i. A function that writes one
// fills exactly the words that its input needs, with zeros past the last element.
package kernel

//go:generate go -C gen run . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

// A Lane is the type of a code.
type Lane interface{ uint8 | uint16 | uint32 }

// A Number is a decoded value.
type Number interface{ int64 | float64 }

const block = 64

// bit compiles to a flag instruction, not a branch.
func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

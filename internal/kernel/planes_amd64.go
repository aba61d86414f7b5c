//go:build !purego

package kernel

import "slices"

func fastJoin16(planes []uint8, out []uint16) (done int, greatest uint16) {
	var most [16]uint16
	n := wholeBlocks(len(out))
	if n > 0 {
		join16(first(planes, 2*len(out)), len(out), n, &out[0], &most)
	}
	return n * block, slices.Max(most[:])
}

func fastJoin32(planes []uint8, out []uint32) (done int, greatest uint32) {
	var most [8]uint32
	n := wholeBlocks(len(out))
	if n > 0 {
		join32(first(planes, 4*len(out)), len(out), n, &out[0], &most)
	}
	return n * block, slices.Max(most[:])
}

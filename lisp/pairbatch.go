package lisp

import "unsafe"

// A PairBatch makes the pairs of one list. Beyond the first few it allocates
// them in blocks, which is faster than one by one. The zero PairBatch is ready.
type PairBatch struct {
	block *[pairsPerBlock]Pair
	made  uint
}

const (
	pairsPerBlock = 8

	// A pair keeps its whole block alive, so it says where it lies in it.
	flagInBlock     = 1 << 53
	blockPlaceShift = 40
)

// Cons returns a new pair and counts its memory.
func (b *PairBatch) Cons(t *Thread, car, cdr Value) Value {
	place := b.made % pairsPerBlock
	if b.made++; b.made <= pairsPerBlock {
		t.Alloc(PairSize)
		return Cons(car, cdr)
	}
	if place == 0 {
		t.Alloc(pairsPerBlock * PairSize)
		b.block = new([pairsPerBlock]Pair)
	}
	b.block[place] = Pair{car, cdr}
	return reference(KindPair, unsafe.Pointer(&b.block[place]), flagInBlock|uint64(place)<<blockPlaceShift)
}

// allocation returns the start and the number of the values that the pair v keeps alive.
func (v Value) allocation() (unsafe.Pointer, int) {
	if v.bits&flagInBlock == 0 {
		return v.ptr, 2
	}
	return unsafe.Add(v.ptr, -PairSize*int(v.bits>>blockPlaceShift%pairsPerBlock)), 2 * pairsPerBlock
}

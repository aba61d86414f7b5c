package lisp

import "unsafe"

// The pairs of one list are allocated in blocks, which is faster than one by one. A
// pair keeps its whole block alive, so its flags say where it lies in it.
const (
	pairsPerBlock   = 16
	blockPlaceShift = 40
	blockLastShift  = 44
)

// newBlock returns the first of n new pairs.
func newBlock(n int) Value {
	if n == 1 {
		return Cons(Nil, Nil)
	}
	return reference(KindPair, unsafe.Pointer(&make([]Pair, n)[0]), uint64(n-1)<<blockLastShift)
}

func (v Value) blockPlace() int { return int(v.bits >> blockPlaceShift % pairsPerBlock) }

func (v Value) blockLast() int { return int(v.bits >> blockLastShift % pairsPerBlock) }

// endsBlock holds for nil and the empty list too.
func (v Value) endsBlock() bool { return v.blockPlace() == v.blockLast() }

func (v Value) nextInBlock() Value {
	return Value{unsafe.Add(v.ptr, PairSize), v.bits + 1<<blockPlaceShift}
}

// allocation returns the start and the number of the values that the pair v keeps alive.
func (v Value) allocation() (unsafe.Pointer, int) {
	return unsafe.Add(v.ptr, -PairSize*v.blockPlace()), 2 * (v.blockLast() + 1)
}

// growList returns the first pair of a block for a list that has so many pairs by now.
func (t *Thread) growList(length int) Value {
	n := 1
	if length >= pairsPerBlock/2 {
		n = min(length, pairsPerBlock)
	}
	t.Alloc(n * PairSize)
	return newBlock(n)
}

// A PairBatch makes the pairs of one list. The zero PairBatch is ready.
type PairBatch struct {
	latest Value
	made   int
}

// Cons returns a new pair and counts its memory.
func (b *PairBatch) Cons(t *Thread, car, cdr Value) Value {
	if b.latest.endsBlock() {
		b.latest = t.growList(b.made)
	} else {
		b.latest = b.latest.nextInBlock()
	}
	b.made++
	*b.latest.Pair() = Pair{car, cdr}
	return b.latest
}

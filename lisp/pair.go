package lisp

import (
	"iter"
	"unsafe"
)

// A Pair is a cell of a list.
type Pair struct{ Car, Cdr Value }

// Sizes in bytes, for Thread.Alloc.
const (
	ValueSize = 16
	PairSize  = 2 * ValueSize
)

// Cons returns a new pair. Builtins use Thread.Cons, which counts its memory.
func Cons(car, cdr Value) Value { return reference(KindPair, unsafe.Pointer(&Pair{car, cdr}), 0) }

// IsPair reports whether v is a pair.
func (v Value) IsPair() bool { return v.is(KindPair) }

// Pair returns the cell of the pair v.
func (v Value) Pair() *Pair { return (*Pair)(v.ptr) }

// Car returns the first part of the pair v.
func (v Value) Car() Value { return (*Pair)(v.ptr).Car }

// Cdr returns the second part of the pair v.
func (v Value) Cdr() Value { return (*Pair)(v.ptr).Cdr }

// List returns a new list. Builtins use Thread.List, which counts its memory.
func List(items ...Value) Value { return ListOnto(items, Empty) }

// ListOnto returns a list of items that ends in tail.
func ListOnto(items []Value, tail Value) Value {
	for len(items) > 0 {
		// The rest of a list must not keep alive an earlier element that may hold much.
		start := len(items) - 1
		for start > 0 && len(items)-start < pairsPerBlock && items[start-1].isLeaf() {
			start--
		}
		first := newBlock(len(items) - start)
		pair := first
		for _, item := range items[start : len(items)-1] {
			next := pair.nextInBlock()
			*pair.Pair(), pair = Pair{item, next}, next
		}
		*pair.Pair() = Pair{items[len(items)-1], tail}
		items, tail = items[:start], first
	}
	return tail
}

// isLeaf reports whether v is small and refers to no other value.
func (v Value) isLeaf() bool {
	return !v.isReference() || v.IsSymbol() || v.IsString() && v.length() <= bytesPerStep
}

// ListLength returns the length of v. It reports false if v is not a list, is
// improper or is circular.
func (v Value) ListLength() (n int, ok bool) {
	mark := v
	for v.IsPair() {
		v = v.Cdr()
		n++
		if v == mark {
			return n, false
		}
		if n&(n-1) == 0 {
			mark = v
		}
	}
	return n, v.IsEmpty()
}

// Items yields the elements of v, which must be known not to be circular.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := v; rest.IsPair() && yield(rest.Car()); rest = rest.Cdr() {
		}
	}
}

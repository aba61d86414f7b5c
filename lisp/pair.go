package lisp

import (
	"iter"
	"slices"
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
	for _, item := range slices.Backward(items) {
		tail = Cons(item, tail)
	}
	return tail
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

package shard

import (
	"iter"
	"slices"
)

const chunkSize = 16

// A list is an immutable sequence in which replacing an element copies one
// chunk and the list of chunks, and replacing the last copies nothing, so that
// a write to a large table stays cheap.
type list[T any] struct {
	chunks []*[chunkSize]T
	last   T
	length int
}

func listOf[T any](items []T) list[T] {
	l := list[T]{length: len(items)}
	if l.length == 0 {
		return l
	}
	l.last = items[l.length-1]
	for some := range slices.Chunk(items[:l.length-1], chunkSize) {
		chunk := new([chunkSize]T)
		copy(chunk[:], some)
		l.chunks = append(l.chunks, chunk)
	}
	return l
}

func (l *list[T]) len() int { return l.length }

func (l *list[T]) at(i int) T {
	if i == l.length-1 {
		return l.last
	}
	return l.chunks[uint(i)/chunkSize][uint(i)%chunkSize]
}

func (l *list[T]) all() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for i := range l.length {
			if !yield(i, l.at(i)) {
				return
			}
		}
	}
}

// set replaces element i, without touching what copies of l can see.
func (l *list[T]) set(i int, item T) {
	if i == l.length-1 {
		l.last = item
		return
	}
	chunk := *l.chunks[i/chunkSize]
	chunk[i%chunkSize] = item
	l.chunks = cloneExact(l.chunks)
	l.chunks[i/chunkSize] = &chunk
}

// splice replaces elements from to to-1, without touching what copies of l can see.
func (l *list[T]) splice(from, to int, items ...T) {
	flat := make([]T, 0, l.length+len(items))
	for _, item := range l.all() {
		flat = append(flat, item)
	}
	*l = listOf(slices.Replace(flat, from, to, items...))
}

// cloneExact is slices.Clone without the cost of rounding up the capacity.
func cloneExact[T any](items []T) []T {
	out := make([]T, len(items))
	copy(out, items)
	return out
}

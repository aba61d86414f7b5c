package shard

import (
	"iter"
	"slices"
)

const chunkSize = 16

// A list is an immutable sequence in which replacing an element copies one
// chunk and the list of chunks, so that a write to a large table stays cheap.
type list[T any] struct {
	full []*[chunkSize]T
	last []T
}

func listOf[T any](items []T) list[T] {
	var l list[T]
	for ; len(items) > chunkSize; items = items[chunkSize:] {
		chunk := [chunkSize]T(items)
		l.full = append(l.full, &chunk)
	}
	l.last = slices.Clone(items)
	return l
}

func (l *list[T]) len() int { return len(l.full)*chunkSize + len(l.last) }

func (l *list[T]) at(i int) T {
	if i/chunkSize < len(l.full) {
		return l.full[i/chunkSize][i%chunkSize]
	}
	return l.last[i%chunkSize]
}

func (l *list[T]) all() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for i := range l.len() {
			if !yield(i, l.at(i)) {
				return
			}
		}
	}
}

// set replaces element i, without touching what copies of l can see.
func (l *list[T]) set(i int, item T) {
	if i/chunkSize >= len(l.full) {
		l.last = cloneExact(l.last)
		l.last[i%chunkSize] = item
		return
	}
	chunk := *l.full[i/chunkSize]
	chunk[i%chunkSize] = item
	l.full = cloneExact(l.full)
	l.full[i/chunkSize] = &chunk
}

// splice replaces elements from to to-1, without touching what copies of l can see.
func (l *list[T]) splice(from, to int, items ...T) {
	flat := make([]T, 0, l.len()+len(items))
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

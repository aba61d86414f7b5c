// Package swiss is the project's one use of github.com/dolthub/swiss, an
// open-addressing hash map. That library is archived and reads runtime
// internals, so it is imported here alone and tested against the built-in map.
package swiss

import "github.com/dolthub/swiss"

// Map is an unordered hash map. The zero Map is empty and ready to use; it must
// not be copied after its first Put. Goroutines may share one that none changes.
type Map[K comparable, V any] struct {
	m *swiss.Map[K, V]
}

// Get returns the value of key, and whether there is one.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	if m.m == nil {
		return value, false
	}
	return m.m.Get(key)
}

// Put sets the value of key.
func (m *Map[K, V]) Put(key K, value V) {
	if m.m == nil {
		m.m = swiss.NewMap[K, V](0)
	}
	m.m.Put(key, value)
}

// Delete removes key, and reports whether it was there.
func (m *Map[K, V]) Delete(key K) bool {
	return m.m != nil && m.m.Delete(key)
}

// Len returns the number of entries.
func (m *Map[K, V]) Len() int {
	if m.m == nil {
		return 0
	}
	return m.m.Count()
}

// All yields the entries in no fixed order: for k, v := range m.All.
func (m *Map[K, V]) All(yield func(K, V) bool) {
	if m.m != nil {
		m.m.Iter(func(k K, v V) bool { return !yield(k, v) })
	}
}

package memo

import "sync"

// A Cache keeps the values that were used most recently, within a bound on their bytes.
// Goroutines may share it, and its zero value is empty.
type Cache[V any] struct {
	mu sync.Mutex
	// When young has grown to half of the bound, it takes the place of old.
	young, old generation[V]
}

type generation[V any] struct {
	items map[string]item[V]
	bytes int
}

type item[V any] struct {
	value V
	bytes int
}

// itemBytes is what an item takes beside its key and its value.
const itemBytes = 96

// Get returns the value for a key, if the cache has one.
func (c *Cache[V]) Get(key string, bound int) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	it, ok := c.young.items[key]
	if !ok {
		if it, ok = c.old.items[key]; ok {
			c.put(key, it, bound)
		}
	}
	return it.value, ok
}

// Put keeps a value that takes so many bytes, unless they are more than half of the bound.
func (c *Cache[V]) Put(key string, value V, bytes, bound int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.put(key, item[V]{value, bytes + len(key) + itemBytes}, bound)
}

func (c *Cache[V]) put(key string, it item[V], bound int) {
	c.young.remove(key)
	if c.old.remove(key); it.bytes > bound/2 {
		return
	}
	if c.young.bytes+it.bytes > bound/2 {
		c.young, c.old = generation[V]{}, c.young
	}
	if c.young.items == nil {
		c.young.items = map[string]item[V]{}
	}
	c.young.items[key] = it
	c.young.bytes += it.bytes
}

func (g *generation[V]) remove(key string) {
	g.bytes -= g.items[key].bytes
	delete(g.items, key)
}

// Clear empties the cache.
func (c *Cache[V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old = generation[V]{}, generation[V]{}
}

// Bytes returns what the values take.
func (c *Cache[V]) Bytes() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.young.bytes + c.old.bytes
}

package library

import (
	"strings"
	"sync"
	"sync/atomic"
)

// A textCache keeps immutable things that are slow to make from text, such as
// compiled patterns. Goroutines may share it. It starts afresh when it is full.
type textCache[T any] struct {
	entries sync.Map
	bytes   atomic.Int64
}

const textCacheBytes = 8 << 20

// get returns the thing for text. build makes one, and gives its size in bytes.
func (c *textCache[T]) get(text string, build func(text string) (T, int)) T {
	if found, ok := c.entries.Load(text); ok {
		return found.(T)
	}
	key := strings.Clone(text) // text may be part of something much larger
	made, size := build(key)
	if c.bytes.Add(int64(size)) > textCacheBytes {
		c.entries.Clear()
		c.bytes.Store(int64(size))
	}
	c.entries.Store(key, made)
	return made
}

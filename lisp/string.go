package lisp

import (
	"sync/atomic"
	"unsafe"
)

// String returns a string that shares the bytes of s. It does not allocate.
func String(s string) Value { return sequence(KindString, bytesOf(s)) }

// bytesOf returns the bytes of s, which must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// frozenBytes returns b, which must not change while the result is in use.
func frozenBytes(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.is(KindString) }

// Str returns the text of the string v. It does not allocate.
func (v Value) Str() string { return unsafe.String((*byte)(v.ptr), v.length()) }

// String returns a string for text that was just built, and counts its memory.
func (t *Thread) String(s string) Value {
	t.Alloc(len(s))
	return String(s)
}

// A long result of Concat is a prefix of a buffer with room to spare:
//
//	| stringBuffer | bytes in use …      | room … |
//	               ^ ptr
//
// Appending to the string that ends where the room begins fills the room, which
// makes a loop of appends linear. Bytes in use never change.
type stringBuffer struct {
	used     atomic.Int64 // claimed by compare-and-swap, since threads share strings
	capacity int64
}

const (
	flagBuffered = 1 << 54 // string: a stringBuffer precedes the bytes

	bufferHeader = int(unsafe.Sizeof(stringBuffer{}))
	minBuffered  = 64 // copying a shorter string costs less than a buffer
)

// Concat joins strings. Building a string by appending to it again and again
// takes time in proportion to its final length.
func Concat(t *Thread, parts ...Value) Value {
	total := 0
	for _, part := range parts {
		if !part.IsString() {
			panic(Expected("a string", part))
		}
		total += part.length()
	}
	if total == 0 {
		return String("")
	}
	first := parts[0]
	if first.length() == total {
		return first
	}
	if first.length() < minBuffered {
		t.Alloc(total)
		text := make([]byte, total)
		fill(text, parts)
		return sequence(KindString, text)
	}
	capacity := total
	if first.bits&flagBuffered != 0 {
		buffer := (*stringBuffer)(unsafe.Add(first.ptr, -bufferHeader))
		if int64(total) <= buffer.capacity && buffer.used.CompareAndSwap(int64(first.length()), int64(total)) {
			fill(unsafe.Slice((*byte)(first.ptr), total)[first.length():], parts[1:])
			return reference(KindString, first.ptr, flagBuffered|uint64(total))
		}
		if buffer.used.Load() == int64(first.length()) {
			capacity += total / 2
		}
	}
	t.Alloc(bufferHeader + capacity)
	// Words, so that the header is aligned for atomic use.
	words := make([]uint64, (bufferHeader+capacity+7)/8)
	buffer := (*stringBuffer)(unsafe.Pointer(&words[0]))
	buffer.capacity = int64(capacity)
	buffer.used.Store(int64(total))
	text := unsafe.Add(unsafe.Pointer(buffer), bufferHeader)
	fill(unsafe.Slice((*byte)(text), total), parts)
	return reference(KindString, text, flagBuffered|uint64(total))
}

func fill(text []byte, parts []Value) {
	for _, part := range parts {
		text = text[copy(text, part.Str()):]
	}
}

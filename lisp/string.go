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

// A long result of Concat lies at one end of a buffer with room to spare:
//
//	| stringBuffer | bytes in use …      | room … |     to append to
//	| room … | bytes in use …      | stringBuffer |     to prepend to
//
// Adding to the string that borders on the room fills the room, which makes a loop
// of appends, or of prepends, linear. Bytes in use never change.
type stringBuffer struct {
	used     atomic.Int64 // claimed by compare-and-swap, since threads share strings
	capacity int64
}

const (
	flagAppendable  = 1 << 54 // string: a stringBuffer precedes the bytes
	flagPrependable = 1 << 53 // string: a stringBuffer follows the bytes

	bufferHeader = int(unsafe.Sizeof(stringBuffer{}))
	minBuffered  = 64 // copying a shorter string costs less than a buffer
)

// Concat joins strings. Building a string by adding to one of its ends again and
// again takes time in proportion to its final length.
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
	switch first, last := parts[0], parts[len(parts)-1]; {
	case first.length() == total:
		return first
	case max(first.length(), last.length()) < minBuffered:
		t.Alloc(total)
		text := make([]byte, total)
		fill(text, parts)
		return sequence(KindString, text)
	case first.length() >= last.length():
		return appendTo(t, first, parts, total)
	default:
		return prependTo(t, last, parts, total)
	}
}

func appendTo(t *Thread, first Value, parts []Value, total int) Value {
	text, capacity := first.ptr, total
	if first.bits&flagAppendable != 0 {
		capacity = (*stringBuffer)(unsafe.Add(text, -bufferHeader)).claim(first.length(), total)
	}
	if capacity == 0 {
		fill(unsafe.Slice((*byte)(text), total)[first.length():], parts[1:])
	} else {
		words := newStringBuffer(t, capacity)
		(*stringBuffer)(unsafe.Pointer(&words[0])).start(total, capacity)
		text = unsafe.Pointer(&words[bufferHeader/wordSize])
		fill(unsafe.Slice((*byte)(text), total), parts)
	}
	return reference(KindString, text, flagAppendable|uint64(total))
}

func prependTo(t *Thread, last Value, parts []Value, total int) Value {
	var end unsafe.Pointer
	capacity := total
	if last.bits&flagPrependable != 0 {
		end = unsafe.Add(last.ptr, last.length())
		capacity = (*stringBuffer)(end).claim(last.length(), total)
	}
	if capacity == 0 {
		parts = parts[:len(parts)-1]
	} else {
		words := newStringBuffer(t, capacity)
		end = unsafe.Pointer(&words[len(words)-bufferHeader/wordSize])
		(*stringBuffer)(end).start(total, capacity)
	}
	text := unsafe.Add(end, -total)
	fill(unsafe.Slice((*byte)(text), total), parts)
	return reference(KindString, text, flagPrependable|uint64(total))
}

// newStringBuffer returns words, so that the header is aligned for atomic use.
func newStringBuffer(t *Thread, capacity int) []uint64 {
	t.Alloc(bufferHeader + capacity)
	return make([]uint64, (bufferHeader+capacity+wordSize-1)/wordSize)
}

func (b *stringBuffer) start(used, capacity int) {
	b.used.Store(int64(used))
	b.capacity = int64(capacity)
}

// claim takes the room to grow a string of b from length to total bytes, and returns 0.
// If it cannot, it returns the capacity that a new buffer should have.
func (b *stringBuffer) claim(length, total int) (capacity int) {
	switch {
	case int64(total) <= b.capacity && b.used.CompareAndSwap(int64(length), int64(total)):
		return 0
	case b.used.Load() == int64(length):
		return total + total/2
	}
	return total
}

func fill(text []byte, parts []Value) {
	for _, part := range parts {
		text = text[copy(text, part.Str()):]
	}
}

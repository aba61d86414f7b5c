package lisp

import "unsafe"

// String returns a string that shares the bytes of s. It does not allocate.
func String(s string) Value {
	return sequence(KindString, unsafe.Slice(unsafe.StringData(s), len(s)))
}

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.is(KindString) }

// Str returns the text of the string v. It does not allocate.
func (v Value) Str() string { return unsafe.String((*byte)(v.ptr), v.length()) }

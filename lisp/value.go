package lisp

import (
	"math"
	"math/big"
	"unsafe"
)

// A Value is any Scheme value. The zero Value is nil, the missing value.
//
// It is two words, so that numbers are never boxed:
//
//	            ptr            bits
//	immediate   &tags[kind]    all 64 bits of the number, character, date…
//	reference   the object     kind (8) | flags (16) | length (40)
//	nil, #f     nil            kind (8) | 0
//
// ptr is always a real pointer or nil, and it is nil only for the two false
// values. Values that are == are the same object.
//
// Accessors such as Int and Car do not check the kind: test it first, or use
// the checking forms AsInt, AsPair and so on, which raise an error.
type Value struct {
	ptr  unsafe.Pointer
	bits uint64
}

const (
	kindShift  = 56
	lengthMask = 1<<40 - 1

	// Bits 40 to 55 are flags, whose meaning depends on the kind.
	flagConstant = 1 << 55 // pair, vector, bytevector: part of a literal
	flagSource   = 1 << 54 // pair: ptr is a *sourcePair
	flagAlias    = 1 << 54 // symbol: ptr is an *alias
)

// tags gives each immediate kind an address.
var tags [kindCount]byte

func immediate(k Kind, bits uint64) Value { return Value{unsafe.Pointer(&tags[k]), bits} }

func reference(k Kind, ptr unsafe.Pointer, bits uint64) Value {
	return Value{ptr, uint64(k)<<kindShift | bits}
}

// sequence refers to the elements of s without allocating a header.
func sequence[T any](k Kind, s []T) Value {
	if len(s) == 0 {
		return reference(k, unsafe.Pointer(&noElements), 0)
	}
	return reference(k, unsafe.Pointer(unsafe.SliceData(s)), uint64(len(s)))
}

// noElements is what empty sequences point to, since ptr must not be nil.
var noElements Value

func (v Value) tag() uintptr { return uintptr(v.ptr) - uintptr(unsafe.Pointer(&tags)) }

// is tests for a reference kind.
func (v Value) is(k Kind) bool { return Kind(v.bits>>kindShift) == k && v.tag() >= uintptr(kindCount) }

func (v Value) isReference() bool { return v.ptr != nil && v.tag() >= uintptr(kindCount) }

func (v Value) length() int { return int(v.bits & lengthMask) }

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if tag := v.tag(); tag < uintptr(kindCount) {
		return Kind(tag)
	}
	return Kind(v.bits >> kindShift)
}

// The values that are one of a kind.
var (
	Nil         = Value{}
	False       = Value{nil, uint64(KindBool) << kindShift}
	True        = Value{unsafe.Pointer(&tags[KindBool]), 0}
	Empty       = Value{unsafe.Pointer(&tags[KindEmpty]), 0} // '()
	EOF         = Value{unsafe.Pointer(&tags[KindEOF]), 0}
	Unspecified = Value{unsafe.Pointer(&tags[KindUnspecified]), 0}
)

// Truthy reports whether v counts as true: it is neither nil nor #f.
func (v Value) Truthy() bool { return v.ptr != nil }

// IsNil reports whether v is nil, the missing value.
func (v Value) IsNil() bool { return v == Value{} }

// IsEmpty reports whether v is the empty list.
func (v Value) IsEmpty() bool { return v.ptr == unsafe.Pointer(&tags[KindEmpty]) }

// Bool returns #t or #f.
func Bool(b bool) Value {
	if b {
		return immediate(KindBool, 0)
	}
	return Value{nil, uint64(KindBool) << kindShift}
}

// IsBool reports whether v is #t or #f.
func (v Value) IsBool() bool { return v.Kind() == KindBool }

// Bool returns the boolean v.
func (v Value) Bool() bool { return v.ptr != nil }

// Int returns an exact integer.
func Int(i int64) Value { return Value{unsafe.Pointer(&tags[KindInt]), uint64(i)} }

// IsInt reports whether v is an exact integer that fits in an int64.
func (v Value) IsInt() bool { return v.ptr == unsafe.Pointer(&tags[KindInt]) }

// Int returns the integer v.
func (v Value) Int() int64 { return int64(v.bits) }

// Big returns an exact integer, of KindInt if it fits. The caller must not
// change b afterwards.
func Big(b *big.Int) Value {
	if b.IsInt64() {
		return Int(b.Int64())
	}
	return reference(KindBig, unsafe.Pointer(b), 0)
}

// IsBig reports whether v is an exact integer too large for an int64.
func (v Value) IsBig() bool { return v.is(KindBig) }

// Big returns the big integer v, which must not be changed.
func (v Value) Big() *big.Int { return (*big.Int)(v.ptr) }

// Float returns an inexact number.
func Float(f float64) Value { return Value{unsafe.Pointer(&tags[KindFloat]), math.Float64bits(f)} }

// IsFloat reports whether v is an inexact number.
func (v Value) IsFloat() bool { return v.ptr == unsafe.Pointer(&tags[KindFloat]) }

// Float returns the float v.
func (v Value) Float() float64 { return math.Float64frombits(v.bits) }

// IsNumber reports whether v is an integer or a float.
func (v Value) IsNumber() bool { return v.IsInt() || v.IsFloat() || v.IsBig() }

// Char returns a character.
func Char(r rune) Value { return immediate(KindChar, uint64(r)) }

// IsChar reports whether v is a character.
func (v Value) IsChar() bool { return v.ptr == unsafe.Pointer(&tags[KindChar]) }

// Char returns the character v.
func (v Value) Char() rune { return rune(v.bits) }

// Date returns the date that is a number of days after 1970-01-01.
func Date(days int64) Value { return immediate(KindDate, uint64(days)) }

// IsDate reports whether v is a date.
func (v Value) IsDate() bool { return v.ptr == unsafe.Pointer(&tags[KindDate]) }

// Date returns the days from 1970-01-01 to the date v.
func (v Value) Date() int64 { return int64(v.bits) }

// Timestamp returns the instant that is a number of microseconds after the
// start of 1970 in UTC.
func Timestamp(micros int64) Value { return immediate(KindTimestamp, uint64(micros)) }

// IsTimestamp reports whether v is a timestamp.
func (v Value) IsTimestamp() bool { return v.ptr == unsafe.Pointer(&tags[KindTimestamp]) }

// Timestamp returns the microseconds from the start of 1970 to v.
func (v Value) Timestamp() int64 { return int64(v.bits) }

type monthsAndMicros struct{ months, micros int64 }

// Duration returns a span of calendar months plus microseconds. It allocates
// only if months is not zero.
func Duration(months, micros int64) Value {
	if months == 0 {
		return immediate(KindDuration, uint64(micros))
	}
	return reference(KindDuration, unsafe.Pointer(&monthsAndMicros{months, micros}), 0)
}

// IsDuration reports whether v is a duration.
func (v Value) IsDuration() bool { return v.Kind() == KindDuration }

// Duration returns the parts of the duration v.
func (v Value) Duration() (months, micros int64) {
	if v.ptr == unsafe.Pointer(&tags[KindDuration]) {
		return 0, int64(v.bits)
	}
	d := (*monthsAndMicros)(v.ptr)
	return d.months, d.micros
}

// Vector returns a vector that shares the elements of items.
func Vector(items []Value) Value { return sequence(KindVector, items) }

// IsVector reports whether v is a vector.
func (v Value) IsVector() bool { return v.is(KindVector) }

// Vector returns the elements of the vector v, not a copy.
func (v Value) Vector() []Value { return unsafe.Slice((*Value)(v.ptr), v.length()) }

// Bytevector returns a bytevector that shares the elements of b.
func Bytevector(b []byte) Value { return sequence(KindBytevector, b) }

// IsBytevector reports whether v is a bytevector.
func (v Value) IsBytevector() bool { return v.is(KindBytevector) }

// Bytevector returns the elements of the bytevector v, not a copy.
func (v Value) Bytevector() []byte { return unsafe.Slice((*byte)(v.ptr), v.length()) }

// IsConstant reports whether v is a pair, vector or bytevector that is part of
// a literal and so cannot be changed.
func (v Value) IsConstant() bool {
	return v.bits&flagConstant != 0 && (v.IsPair() || v.IsVector() || v.IsBytevector())
}

// constant marks a new pair, vector or bytevector as part of a literal. The
// mark is in the reference, so no unmarked reference may be kept.
func (v Value) constant() Value { return Value{v.ptr, v.bits | flagConstant} }

// Values returns what (values item …) does. It keeps items.
func Values(items ...Value) Value {
	if len(items) == 1 {
		return items[0]
	}
	return sequence(KindValues, items)
}

// Values returns the multiple values in v, or v alone if it is a single value.
func (v Value) Values() []Value {
	if v.is(KindValues) {
		return v.Vector()
	}
	return []Value{v}
}

// Value returns h as a Scheme value.
func (h *HashTable) Value() Value { return reference(KindHashTable, unsafe.Pointer(h), 0) }

// IsHashTable reports whether v is a hash table.
func (v Value) IsHashTable() bool { return v.is(KindHashTable) }

// HashTable returns the hash table v.
func (v Value) HashTable() *HashTable { return (*HashTable)(v.ptr) }

// Value returns p as a Scheme value.
func (p *Port) Value() Value { return reference(KindPort, unsafe.Pointer(p), 0) }

// IsPort reports whether v is a port.
func (v Value) IsPort() bool { return v.is(KindPort) }

// Port returns the port v.
func (v Value) Port() *Port { return (*Port)(v.ptr) }

// Package datum is the byte format of a cell of type any, and its JSON form.
//
// A cell is one value. A value is a kind byte and then what that kind holds.
// Databases store these bytes, so a kind's number and layout never change.
//
//	byte  kind         followed by
//	0     Nil
//	1     False
//	2     True
//	3     Int          varint
//	4     BigInt       length, a sign byte (1 if negative), the big-endian magnitude
//	5     Float        the 8 bytes of IEEE 754, little-endian
//	6     String       length, bytes
//	7     Symbol       length, bytes
//	8     Char         varint code point
//	9     Bytes        length, bytes
//	10    Date         varint days since 1970
//	11    Timestamp    varint microseconds since 1970
//	12    Duration     varint months, varint microseconds
//	13    List         value … End, or value value … Dot value End
//	14    Vector       value … End
//	15    Object       key value … End: a hash table, in its order
//	16    StrictObject the same, with keys that compare by eqv?
//	17    Dot
//	18    End
//
// A length is an unsigned varint and the other varints are signed, both as in
// package encoding/binary. An integer that fits in 64 bits is always an Int, so
// one value has one spelling. For example, the JSON {"a": [1, null]} is
//
//	0f      06 01 61   0e      03 02   00    12    12
//	Object  "a"        Vector  1       Nil   End   End
//
// The Append functions write a cell and a [Reader] walks one.
package datum

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"

	"github.com/memlisp/memlisp/internal/calendar"
)

// Kind says what a token is.
type Kind byte

// The kinds, in the order of the package comment.
const (
	Nil Kind = iota
	False
	True
	Int
	BigInt
	Float
	String
	Symbol
	Char
	Bytes
	Date
	Timestamp
	Duration
	List
	Vector
	Object
	StrictObject
	Dot
	End
)

// MaxDepth bounds nesting, so code that walks a cell may recurse.
const MaxDepth = 10_000

// ErrTooDeep reports nesting beyond MaxDepth.
var ErrTooDeep = fmt.Errorf("the value is nested more than %d deep", MaxDepth)

// AppendKind appends a token that holds nothing: Nil, the start of a List, Vector or Object, Dot or End.
func AppendKind(b []byte, k Kind) []byte { return append(b, byte(k)) }

// AppendBool appends True or False.
func AppendBool(b []byte, v bool) []byte {
	if v {
		return AppendKind(b, True)
	}
	return AppendKind(b, False)
}

// AppendInt appends an Int, Char, Date or Timestamp.
func AppendInt(b []byte, k Kind, n int64) []byte { return binary.AppendVarint(AppendKind(b, k), n) }

// AppendBig appends an integer of any size.
func AppendBig(b []byte, n *big.Int) []byte {
	if n.IsInt64() {
		return AppendInt(b, Int, n.Int64())
	}
	signed := n.FillBytes(make([]byte, 1+(n.BitLen()+7)/8))
	if n.Sign() < 0 {
		signed[0] = 1
	}
	return AppendText(b, BigInt, signed)
}

// AppendFloat appends a Float.
func AppendFloat(b []byte, f float64) []byte {
	return binary.LittleEndian.AppendUint64(AppendKind(b, Float), math.Float64bits(f))
}

// AppendText appends a String, Symbol or Bytes.
func AppendText[T string | []byte](b []byte, k Kind, text T) []byte {
	return append(binary.AppendUvarint(AppendKind(b, k), uint64(len(text))), text...)
}

// AppendDuration appends a Duration.
func AppendDuration(b []byte, d calendar.Duration) []byte {
	return binary.AppendVarint(AppendInt(b, Duration, int64(d.Months)), d.Micros)
}

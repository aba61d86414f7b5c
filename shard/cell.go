package shard

import (
	"cmp"
	"math"
	"strconv"

	"github.com/memlisp/memlisp/internal/calendar"
)

// Type is the type of a column. The zero Type belongs only to the nil Cell.
type Type uint8

// The column types. Their numbers are part of the file format.
const (
	Int       Type = iota + 1 // 64 bits, signed
	Float                     // float64
	String                    // bytes
	Bool                      // 0 or 1
	Date                      // days since 1970-01-01
	Timestamp                 // microseconds since 1970-01-01T00:00:00Z
	Duration                  // microseconds
	Any                       // bytes whose meaning is the caller's business
)

var typeNames = [...]string{"nil", "int", "float", "string", "bool", "date", "timestamp", "duration", "any"}

// String returns the name that users write.
func (t Type) String() string {
	if t > Any {
		return "invalid"
	}
	return typeNames[t]
}

// ParseType returns the type that has the given name.
func ParseType(name string) (Type, bool) {
	for t := Int; t <= Any; t++ {
		if typeNames[t] == name {
			return t, true
		}
	}
	return 0, false
}

// Valid reports whether t is one of the column types.
func (t Type) Valid() bool { return t >= Int && t <= Any }

// UsesInts reports whether values of the type live in Vector.Ints and Cell.Int.
func (t Type) UsesInts() bool { return t != Float && !t.UsesStrings() }

// UsesStrings reports whether values of the type live in Vector.Strings and Cell.Str.
func (t Type) UsesStrings() bool { return t == String || t == Any }

// A Cell is one value, held in the field that its Type uses. The zero Cell is nil.
type Cell struct {
	Type  Type
	Int   int64
	Float float64
	Str   string
}

// IntCell returns a cell of type Int.
func IntCell(i int64) Cell { return Cell{Type: Int, Int: i} }

// FloatCell returns a cell of type Float.
func FloatCell(f float64) Cell { return Cell{Type: Float, Float: f} }

// StringCell returns a cell of type String.
func StringCell(s string) Cell { return Cell{Type: String, Str: s} }

// IsNil reports whether c is the missing value.
func (c Cell) IsNil() bool { return c.Type == 0 }

// IsNaN reports whether c is a float that is not a number.
func (c Cell) IsNaN() bool { return math.IsNaN(c.Float) }

// Identical reports whether c and d are the same bit for bit.
func (c Cell) Identical(d Cell) bool {
	return c.Type == d.Type && c.Int == d.Int && c.Str == d.Str &&
		math.Float64bits(c.Float) == math.Float64bits(d.Float)
}

// Compare orders two cells of one type as an ascending sort does: 0.0 equals
// -0.0, NaN follows every number, and nil comes last.
func (c Cell) Compare(d Cell) int {
	switch {
	case c.IsNil() || d.IsNil():
		return cmp.Compare(d.Type, c.Type)
	case c.Type == Float:
		// cmp.Compare puts NaN first; mirroring both sides puts it last.
		return cmp.Compare(-d.Float, -c.Float)
	case c.Type.UsesStrings():
		return cmp.Compare(c.Str, d.Str)
	}
	return cmp.Compare(c.Int, d.Int)
}

// String spells the value for a message.
func (c Cell) String() string {
	switch c.Type {
	case Int:
		return strconv.FormatInt(c.Int, 10)
	case Float:
		return strconv.FormatFloat(c.Float, 'g', -1, 64)
	case String, Any:
		return strconv.Quote(c.Str)
	case Bool:
		return strconv.FormatBool(c.Int != 0)
	case Date:
		return calendar.Date(c.Int).String()
	case Timestamp:
		return calendar.Timestamp(c.Int).String()
	case Duration:
		return calendar.Duration{Micros: c.Int}.String()
	}
	return "nil"
}

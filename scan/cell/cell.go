// Package cell converts between Scheme values and the cells of columns. A
// conversion never loses anything, and values of type any are copied both ways.
package cell

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/codec"
	"github.com/memlisp/memlisp/shard"
)

// Value returns a cell as a Scheme value.
func Value(t *lisp.Thread, c shard.Cell) lisp.Value {
	switch c.Type {
	case shard.Int:
		return lisp.Int(c.Int)
	case shard.Float:
		return lisp.Float(c.Float)
	case shard.String:
		return lisp.String(c.Str)
	case shard.Bool:
		return lisp.Bool(c.Int != 0)
	case shard.Date:
		return lisp.Date(c.Int)
	case shard.Timestamp:
		return lisp.Timestamp(c.Int)
	case shard.Duration:
		return lisp.Duration(0, c.Int)
	case shard.Any:
		return codec.Decode(t, c.Str)
	}
	return lisp.Nil
}

// At returns element i of a vector as a Scheme value.
func At(t *lisp.Thread, v *shard.Vector, i int) lisp.Value {
	switch {
	case v.Nils.Has(i):
		return lisp.Nil
	case v.Type == shard.Int:
		return lisp.Int(v.Ints[i])
	case v.Type == shard.Float:
		return lisp.Float(v.Floats[i])
	}
	return Value(t, v.Get(i))
}

// Of returns v as a cell of its own type, or false if only any can hold it.
func Of(v lisp.Value) (shard.Cell, bool) {
	switch v.Kind() {
	case lisp.KindNil:
		return shard.Cell{}, true
	case lisp.KindInt:
		return shard.IntCell(v.Int()), true
	case lisp.KindFloat:
		return shard.FloatCell(v.Float()), true
	case lisp.KindString:
		return shard.StringCell(v.Str()), true
	case lisp.KindBool:
		if v.Bool() {
			return shard.Cell{Type: shard.Bool, Int: 1}, true
		}
		return shard.Cell{Type: shard.Bool}, true
	case lisp.KindDate:
		return shard.Cell{Type: shard.Date, Int: v.Date()}, true
	case lisp.KindTimestamp:
		return shard.Cell{Type: shard.Timestamp, Int: v.Timestamp()}, true
	case lisp.KindDuration:
		months, micros := v.Duration()
		return shard.Cell{Type: shard.Duration, Int: micros}, months == 0
	default:
		return shard.Cell{}, false
	}
}

// Exact returns v as a cell of a type other than any, or false if something
// would be lost. Nil suits every type.
func Exact(v lisp.Value, to shard.Type) (shard.Cell, bool) {
	c, ok := Of(v)
	switch {
	case !ok && v.IsBig() && to == shard.Float:
		f, accuracy := new(big.Float).SetInt(v.Big()).Float64()
		return shard.FloatCell(f), accuracy == big.Exact
	case !ok || c.Type == to || c.IsNil():
		return c, ok
	case c.Type == shard.String:
		if c, ok = parse(c.Str, to); !ok || c.Type == to {
			return c, ok
		}
	}
	const limit = 1 << 63
	switch [2]shard.Type{c.Type, to} {
	case [2]shard.Type{shard.Int, shard.Float}:
		f := float64(c.Int)
		return shard.FloatCell(f), f < limit && int64(f) == c.Int
	case [2]shard.Type{shard.Float, shard.Int}:
		return shard.IntCell(int64(c.Float)), c.Float >= -limit && c.Float < limit && c.Float == math.Trunc(c.Float)
	case [2]shard.Type{shard.Date, shard.Timestamp}:
		return shard.Cell{Type: to, Int: int64(calendar.Date(c.Int).Timestamp())}, true
	case [2]shard.Type{shard.Timestamp, shard.Date}:
		instant := calendar.Timestamp(c.Int)
		return shard.Cell{Type: to, Int: int64(instant.Date())}, instant.TimeOfDay() == 0
	}
	return shard.Cell{}, false
}

// parse reads ISO text that is meant for a column of dates, timestamps or durations.
func parse(text string, to shard.Type) (shard.Cell, bool) {
	if to == shard.Duration {
		d, ok := calendar.ParseDuration(text)
		return shard.Cell{Type: to, Int: d.Micros}, ok && d.Months == 0
	}
	if d, ok := calendar.ParseDate(text); ok {
		return shard.Cell{Type: shard.Date, Int: int64(d)}, true
	}
	instant, ok := calendar.ParseTimestamp(text)
	return shard.Cell{Type: shard.Timestamp, Int: int64(instant)}, ok
}

// Convert returns v as a cell for a column, or raises an error that names the column.
func Convert(t *lisp.Thread, v lisp.Value, column *shard.ColumnDef) shard.Cell {
	return convert(t, v, column, -1)
}

// AppendRow adds v to a column's vector, or raises an error that also names the
// row, which is counted here from 0.
func AppendRow(t *lisp.Thread, out *shard.Vector, v lisp.Value, column *shard.ColumnDef, row int) {
	switch {
	case column.Type == shard.Int && v.IsInt():
		out.Ints = append(out.Ints, v.Int())
	case column.Type == shard.Float && v.IsFloat():
		out.Floats = append(out.Floats, v.Float())
	case column.Type == shard.String && v.IsString():
		out.Strings = append(out.Strings, v.Str())
	default:
		out.Append(convert(t, v, column, row))
	}
}

func convert(t *lisp.Thread, v lisp.Value, column *shard.ColumnDef, row int) shard.Cell {
	if column.Type != shard.Any || v.IsNil() {
		c, ok := Exact(v, column.Type)
		if !ok {
			lisp.Fail("%s has type %s and cannot hold %v%s", place(column, row), column.Type, v, reason(v, column.Type))
		}
		return c
	}
	c := shard.Cell{Type: shard.Any}
	err := t.Try(func() { c.Str = codec.Encode(t, v) })
	if refusal, ok := errors.AsType[*lisp.Error](err); ok && refusal.Cause == nil {
		refusal.Message = place(column, row) + ": " + refusal.Message
	}
	lisp.Check(err)
	return c
}

func place(column *shard.ColumnDef, row int) string {
	if row < 0 {
		return fmt.Sprintf("column %q", column.Name)
	}
	return fmt.Sprintf("row %d: column %q", row+1, column.Name)
}

// reason explains a refusal that the types alone do not.
func reason(v lisp.Value, to shard.Type) string {
	switch {
	case v.IsNumber() && (to == shard.Int || to == shard.Float):
		return " exactly"
	case v.IsTimestamp() && to == shard.Date:
		return ": the time of day would be lost"
	case v.IsDuration() && to == shard.Duration:
		return ": months have no fixed length, so use days, or a column of type any"
	case v.IsString() && to == shard.Date:
		return `: write a date as "2024-03-01"`
	case v.IsString() && to == shard.Timestamp:
		return `: write a timestamp as "2024-03-01T09:30:00Z"`
	}
	return ""
}

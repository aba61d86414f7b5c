package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strings"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/tagged"
	"github.com/memlisp/memlisp/shard"
)

// A leaf says how the values of one Parquet type become cells.
type leaf struct {
	// typ is the usual type, or 0 for a column that can only be null.
	typ shard.Type
	// value returns false for a value that typ cannot hold.
	value func(pq.Value) (shard.Cell, bool)
	// wide is a type that holds every value, and widen returns one as that.
	wide  shard.Type
	widen func(pq.Value) shard.Cell

	// bulk says that whole pages can be read at once. Then fromInt, unless it is
	// nil, converts each integer, and fromBytes each value of a fixed length.
	// They return a float as its bits.
	bulk      bool
	fromInt   func(int64) (int64, bool)
	fromBytes func([]byte) (int64, bool)
}

// leafOf describes a column. Our own files give its type, where Parquet cannot.
func leafOf(column *pq.Column, element *format.SchemaElement, own shard.Type) leaf {
	kind := column.Type().Kind()
	logical := element.LogicalType.Value
	if converted := column.Type().LogicalType(); logical == nil && converted != nil {
		logical = converted.Value
	}
	if _, isNull := logical.(*format.NullType); isNull {
		return always(0, func(pq.Value) shard.Cell { return shard.Cell{} })
	}
	// The library decodes by the annotation, and asking a number for its bytes is not safe.
	_, isHalf := logical.(*format.Float16Type)
	isInterval := element.ConvertedType.Valid && element.ConvertedType.V == deprecated.Interval
	if kind != pq.Kind(element.Type.V) || (isHalf || isInterval) && kind != pq.FixedLenByteArray {
		panic(fmt.Sprintf("the type of column %q does not match how it is stored", column.Name()))
	}
	switch t := logical.(type) {
	case *format.DecimalType:
		return decimalLeaf(kind, int(t.Scale))
	case *format.DateType:
		return dateLeaf()
	case *format.TimestampType:
		return timestampLeaf(t.Unit.Value.Duration())
	case *format.TimeType:
		return clockLeaf(t.Unit.Value.Duration())
	case *format.IntType:
		if !t.IsSigned {
			return unsignedLeaf(kind)
		}
	case *format.JsonType:
		return jsonLeaf(own == shard.Any)
	case *format.UUIDType:
		return always(shard.String, func(v pq.Value) shard.Cell {
			b := v.ByteArray()
			return shard.StringCell(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
		})
	case *format.Float16Type:
		return always(shard.Float, func(v pq.Value) shard.Cell {
			return shard.FloatCell(halfFloat(binary.LittleEndian.Uint16(v.ByteArray())))
		})
	}
	if isInterval {
		return intervalLeaf()
	}
	return physicalLeaf(kind, own)
}

func physicalLeaf(kind pq.Kind, own shard.Type) leaf {
	switch kind {
	case pq.Boolean:
		return always(shard.Bool, func(v pq.Value) shard.Cell { return shard.Cell{Type: shard.Bool, Int: int64(v.Byte() & 1)} }).inBulk()
	case pq.Int32, pq.Int64:
		t := shard.Int
		if own == shard.Duration {
			t = own
		}
		return always(t, func(v pq.Value) shard.Cell { return shard.Cell{Type: t, Int: intOf(v)} }).inBulk()
	case pq.Int96:
		return int96Leaf()
	case pq.Float:
		return always(shard.Float, func(v pq.Value) shard.Cell { return shard.FloatCell(float64(v.Float())) }).inBulk()
	case pq.Double:
		return always(shard.Float, func(v pq.Value) shard.Cell { return shard.FloatCell(v.Double()) }).inBulk()
	default:
		// Many writers leave strings unmarked, so only their bytes can tell.
		return leaf{
			typ: shard.String, wide: shard.Any, bulk: kind == pq.ByteArray,
			value: func(v pq.Value) (shard.Cell, bool) {
				return shard.StringCell(string(v.ByteArray())), utf8.Valid(v.ByteArray())
			},
			widen: func(v pq.Value) shard.Cell { return anyCell(datum.AppendText(nil, datum.Bytes, v.ByteArray())) },
		}
	}
}

func (l leaf) inBulk() leaf {
	l.bulk = true
	return l
}

// always describes a type that holds every value.
func always(t shard.Type, value func(pq.Value) shard.Cell) leaf {
	return leaf{typ: t, value: func(v pq.Value) (shard.Cell, bool) { return value(v), true }}
}

// integral describes a type that is stored as integers, and spelt as text where it must be.
func integral(t shard.Type, fromInt func(int64) (int64, bool), spell func(int64) string) leaf {
	return leaf{
		typ: t, wide: shard.String, bulk: true, fromInt: fromInt,
		value: func(v pq.Value) (shard.Cell, bool) {
			n, ok := fromInt(intOf(v))
			return cellOf(t, n), ok
		},
		widen: func(v pq.Value) shard.Cell { return shard.StringCell(spell(intOf(v))) },
	}
}

// packed is integral for a type that is stored as bytes.
func packed(t shard.Type, kind pq.Kind, fromBytes func([]byte) (int64, bool), spell func([]byte) string) leaf {
	return leaf{
		typ: t, wide: shard.String, bulk: kind != pq.ByteArray, fromBytes: fromBytes,
		value: func(v pq.Value) (shard.Cell, bool) {
			n, ok := fromBytes(v.ByteArray())
			return cellOf(t, n), ok
		},
		widen: func(v pq.Value) shard.Cell { return shard.StringCell(spell(v.ByteArray())) },
	}
}

func cellOf(t shard.Type, n int64) shard.Cell {
	if t == shard.Float {
		return shard.FloatCell(math.Float64frombits(uint64(n)))
	}
	return shard.Cell{Type: t, Int: n}
}

func intOf(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func anyCell(cell []byte) shard.Cell { return shard.Cell{Type: shard.Any, Str: string(cell)} }

func unsignedLeaf(kind pq.Kind) leaf {
	if kind == pq.Int32 {
		l := always(shard.Int, func(v pq.Value) shard.Cell { return shard.IntCell(int64(v.Uint32())) })
		l.fromInt = func(n int64) (int64, bool) { return int64(uint32(n)), true }
		return l.inBulk()
	}
	return leaf{
		typ: shard.Int, wide: shard.Any, bulk: true, fromInt: func(n int64) (int64, bool) { return n, n >= 0 },
		value: func(v pq.Value) (shard.Cell, bool) { return shard.IntCell(v.Int64()), v.Int64() >= 0 },
		widen: func(v pq.Value) shard.Cell { return anyCell(datum.AppendBig(nil, new(big.Int).SetUint64(v.Uint64()))) },
	}
}

func jsonLeaf(hasTags bool) leaf {
	return always(shard.Any, func(v pq.Value) shard.Cell {
		cell, n, err := datum.ParseJSON(nil, v.ByteArray())
		switch {
		case err != nil || n < len(v.ByteArray()):
			return anyCell(datum.AppendText(nil, datum.String, strings.ToValidUTF8(string(v.ByteArray()), "\ufffd")))
		case hasTags:
			return shard.Cell{Type: shard.Any, Str: tagged.Untag(string(cell))}
		}
		return anyCell(cell)
	})
}

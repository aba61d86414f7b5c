package delta

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/lisp"
)

const (
	ordinalBytes = 8
	signBit      = 1 << 63
	nilKey       = 0xFF
)

func appendOrdinal(place []byte, ordinal int64) []byte {
	return binary.BigEndian.AppendUint64(place, uint64(ordinal))
}

// ordinalOf returns the ordinal that a place ends with.
func ordinalOf[P string | []byte](place P) int64 {
	return int64(binary.BigEndian.Uint64([]byte(place[len(place)-ordinalBytes:])))
}

func appendInt(key []byte, i int64) []byte { return appendOrdinal(key, i^math.MinInt64) }

// kindOf returns the kind of v, where all numbers are of one.
func kindOf(v lisp.Value) lisp.Kind {
	if v.IsNumber() {
		return lisp.KindInt
	}
	return v.Kind()
}

// appendKey appends bytes that compare as lisp.SortCompare does, and of which none
// is a prefix of another. It raises an error for a value that has no such bytes.
func appendKey(key []byte, v lisp.Value) []byte {
	switch v.Kind() {
	case lisp.KindNil:
		return append(key, nilKey)
	case lisp.KindInt:
		// What the nearest float misses keeps large integers apart.
		f, rest := float64(v.Int()), v.Int()-math.MaxInt64-1
		if f < signBit {
			rest = v.Int() - int64(f)
		}
		return appendNumber(key, f, rest)
	case lisp.KindFloat:
		return appendNumber(key, v.Float(), 0)
	case lisp.KindString, lisp.KindSymbol:
		return append(append(append(key, byte(v.Kind())), strings.ReplaceAll(v.AsName(), "\x00", "\x00\x01")...), 0, 0)
	case lisp.KindBool:
		if v.Bool() {
			return append(key, byte(lisp.KindBool), 1)
		}
		return append(key, byte(lisp.KindBool), 0)
	case lisp.KindDate:
		return append(appendInt(append(key, byte(lisp.KindDate)), int64(calendar.Date(v.Date()).Timestamp())), 0)
	case lisp.KindTimestamp:
		return append(appendInt(append(key, byte(lisp.KindDate)), v.Timestamp()), 1)
	case lisp.KindDuration:
		months, micros := v.Duration()
		return appendInt(appendInt(append(key, byte(lisp.KindDuration)), months), micros)
	default:
		panic(lisp.Errorf("%v cannot be kept as a key", v))
	}
}

func appendNumber(key []byte, f float64, rest int64) []byte {
	bits := math.Float64bits(f)
	switch {
	case math.IsNaN(f):
		bits = math.MaxUint64
	case f < 0:
		bits = ^bits
	default:
		bits |= signBit
	}
	key = binary.BigEndian.AppendUint64(append(key, byte(lisp.KindInt)), bits)
	return binary.BigEndian.AppendUint16(key, uint16(rest+1<<15))
}

func appendKeys(key []byte, values []register) []byte {
	for _, v := range values {
		key = appendKey(key, *v)
	}
	return key
}

func appendValues(key []byte, values []lisp.Value) []byte {
	for _, v := range values {
		key = appendKey(key, v)
	}
	return key
}

// An ordering is sort keys with their directions.
type ordering struct {
	keys       []register
	descending directions
}

// append appends the keys that are in the registers.
func (o *ordering) append(place []byte) []byte {
	for i, key := range o.keys {
		place = appendDirected(place, *key, o.descending[i])
	}
	return place
}

// Directions say which keys descend.
type directions []bool

func (d directions) spell(place []byte, keys []lisp.Value) []byte {
	for i, key := range keys {
		place = appendDirected(place, key, d[i])
	}
	return place
}

func appendDirected(place []byte, key lisp.Value, descending bool) []byte {
	start := len(place)
	if place = appendKey(place, key); descending && !key.IsNil() {
		for i := start; i < len(place); i++ {
			place[i] = ^place[i]
		}
	}
	return place
}

// identical reports whether nothing could tell two values apart.
func identical(a, b lisp.Value) bool {
	return a == b || a.IsString() && b.IsString() && a.Str() == b.Str() || lisp.Eqv(a, b)
}

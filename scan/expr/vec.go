package expr

import (
	"math"
	"strings"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// maxExact bounds the integers that a float64 holds exactly.
const maxExact = 1 << 53

// A Vec is the values of a node for a batch. Only the places that were asked for
// mean anything, and of those only the ones not in Nils. It converts its values on
// demand, and is valid until its node is evaluated again. Callers must not change it.
type Vec struct {
	// Type is shard.Any for values of several or other types, and 0 if all are nil.
	Type shard.Type
	Nils *Mask
	// Exact marks the integers among floats, as (/ x 2) and (if c x 0) give them.
	Exact *Mask
	// Min and Max bound the values of a type that uses Ints.
	Min, Max int64

	n        int
	constant bool
	value    lisp.Value    // if constant
	column   *shard.Column // if the values are its codes
	batch    *Batch        // the rows of that column
	has      form

	codes   shard.Lanes
	ints    []int64
	floats  []float64
	strings []string
	text    text
	values  []lisp.Value
	truth   *Mask

	room
}

// A form is one of the representations that a Vec has at hand.
type form uint8

const (
	hasCodes form = 1 << iota
	hasInts
	hasFloats
	hasStrings
	hasText
	hasValues
	hasTruth
)

// room is the memory that a Vec keeps from batch to batch.
type room struct {
	scratch                       shard.Scratch
	intRoom                       []int64
	floatRoom, wholeRoom          []float64
	stringRoom                    []string
	byteRoom                      []byte
	startRoom, endRoom            []uint32
	valueRoom                     []lisp.Value
	nilRoom, exactRoom, truthRoom Mask

	ends struct { // of the last coded column
		column   *shard.Column
		min, max int64
	}
}

func sized[T any](buf *[]T, n int) []T {
	if cap(*buf) < n {
		*buf = make([]T, n)
	}
	return (*buf)[:n]
}

func filled[T any](buf *[]T, n int, value T) []T {
	s := sized(buf, n)
	for i := range s {
		s[i] = value
	}
	return s
}

// reset makes v n values of type t that are yet to be filled in.
func (v *Vec) reset(t shard.Type, n int) {
	v.Type, v.Nils, v.Exact, v.n = t, nil, nil, n
	v.constant, v.column, v.has = false, nil, 0
}

// Len returns the number of places.
func (v *Vec) Len() int { return v.n }

// Constant returns the value of all places, if they are known to have the same.
func (v *Vec) Constant() (lisp.Value, bool) { return v.value, v.constant }

// IsNumber reports whether the values are numbers that are not boxed.
func (v *Vec) IsNumber() bool { return v.Type == shard.Int || v.Type == shard.Float }

// AllInts reports whether the places in live hold integers, none of them big.
func (v *Vec) AllInts(live *Mask) bool {
	return v.Type == shard.Int && !new(Mask).And(live, v.Nils).Any()
}

// fitsFloats reports whether Floats loses nothing.
func (v *Vec) fitsFloats() bool {
	return v.Type == shard.Float || v.Type == shard.Int && -maxExact <= v.Min && v.Max <= maxExact
}

// exact returns the places of the integers among numbers.
func (v *Vec) exact() *Mask {
	if v.Type == shard.Int {
		return &everyPlace
	}
	return v.Exact
}

// Codes returns the column whose codes the values are, and those codes. The
// column is nil if they are not codes.
func (v *Vec) Codes() (*shard.Column, shard.Lanes) {
	if v.column != nil && v.has&hasCodes == 0 {
		v.has |= hasCodes
		if v.batch.Rows != nil {
			v.codes = v.column.GatherCodes(v.batch.Rows, &v.scratch)
		} else {
			v.codes = v.column.Codes(v.batch.From, v.batch.To, &v.scratch)
		}
	}
	return v.column, v.codes
}

func (v *Vec) decode() shard.Vector {
	column, codes := v.Codes()
	return column.Values(codes, &v.scratch)
}

// Ints returns the values of a type that uses Ints.
func (v *Vec) Ints() []int64 {
	if v.has&hasInts == 0 {
		v.has |= hasInts
		switch {
		case v.column != nil:
			v.ints = v.decode().Ints
		case v.constant:
			v.ints = filled(&v.intRoom, v.n, v.Min)
		default: // booleans
			v.ints = sized(&v.intRoom, v.n)
			for i := range v.ints {
				v.ints[i] = int64(v.truth[i/64] >> (i % 64) & 1)
			}
		}
	}
	return v.ints[:v.n]
}

// Floats returns numbers as floats.
func (v *Vec) Floats() []float64 {
	if v.has&hasFloats == 0 {
		v.has |= hasFloats
		switch {
		case v.constant:
			v.floats = filled(&v.floatRoom, v.n, v.value.AsFloat())
		case v.Type == shard.Float:
			v.floats = v.decode().Floats
		default:
			v.floats = v.convertInts(sized(&v.floatRoom, v.n))
		}
	}
	return v.floats[:v.n]
}

func (v *Vec) convertInts(out []float64) []float64 {
	if column, codes := v.Codes(); column != nil && column.Coding() == shard.Offset && v.fitsFloats() {
		switch {
		case codes.U8 != nil:
			return kernel.Unscale(codes.U8, column.Base(), 1, out)
		case codes.U16 != nil:
			return kernel.Unscale(codes.U16, column.Base(), 1, out)
		}
		return kernel.Unscale(codes.U32, column.Base(), 1, out)
	}
	for i, x := range v.Ints() {
		out[i] = float64(x)
	}
	return out
}

// Ranks returns floats that are ordered as the values are, and the type that these can be
// compared with. It returns nil if there are none.
func (v *Vec) Ranks() ([]float64, shard.Type) {
	switch {
	case v.fitsFloats():
		return v.Floats(), shard.Float
	case v.Type != 0 && v.Type != shard.Bool && v.Type.UsesInts() && -maxExact <= v.Min && v.Max <= maxExact:
		out := sized(&v.floatRoom, v.n)
		for i, x := range v.Ints() {
			out[i] = float64(x)
		}
		return out, v.Type
	}
	return nil, 0
}

// Strings returns the values of type String.
func (v *Vec) Strings() []string {
	if v.has&hasStrings == 0 {
		v.has |= hasStrings
		switch {
		case v.constant:
			v.strings = filled(&v.stringRoom, v.n, v.value.Str())
		case v.has&hasText != 0:
			v.strings = v.text.keep(sized(&v.stringRoom, v.n))
		default:
			v.strings = v.decode().Strings
		}
	}
	return v.strings[:v.n]
}

// Truth returns the places whose values count as true.
func (v *Vec) Truth() *Mask {
	if v.has&hasTruth != 0 {
		return v.truth
	}
	v.has |= hasTruth
	v.truth = &v.truthRoom
	switch {
	case v.constant && !v.value.Truthy():
		*v.truth = Mask{}
	case v.constant:
		*v.truth = everyPlace
	case v.Type == shard.Bool:
		kernel.InRange(v.Ints(), 1, 1, v.truth[:])
		v.truth.Without(v.truth, v.Nils)
	case v.Type == shard.Any:
		*v.truth = Mask{}
		for i, x := range v.values {
			if x.Truthy() {
				v.truth.Set(i)
			}
		}
	default:
		v.truth.Without(&everyPlace, v.Nils)
	}
	return v.truth
}

// Values returns the values boxed, nils included.
func (v *Vec) Values() []lisp.Value {
	if v.has&hasValues == 0 {
		v.has |= hasValues
		v.values = sized(&v.valueRoom, v.n)
		v.box(v.values)
	}
	return v.values[:v.n]
}

func (v *Vec) box(out []lisp.Value) {
	switch {
	case v.constant:
		filled(&out, v.n, v.value)
		return
	case v.Type == shard.Int:
		for i, x := range v.Ints() {
			out[i] = lisp.Int(x)
		}
	case v.Type == shard.Float && v.Exact == nil:
		for i, x := range v.Floats() {
			out[i] = lisp.Float(x)
		}
	case v.Type == shard.String:
		for i, s := range v.Strings() {
			out[i] = lisp.String(s)
		}
	default:
		for i := range out {
			out[i] = v.unboxed(i)
		}
	}
	for i := range v.Nils.All() {
		if i < len(out) {
			out[i] = lisp.Nil
		}
	}
}

// At returns the value in place i.
func (v *Vec) At(i int) lisp.Value {
	switch {
	case v.constant:
		return v.value
	case v.has&hasValues != 0:
		return v.values[i]
	}
	return v.unboxed(i)
}

func (v *Vec) unboxed(i int) lisp.Value {
	switch {
	case v.Nils.Has(i):
		return lisp.Nil
	case v.Exact.Has(i):
		return lisp.Int(int64(v.Floats()[i]))
	case v.Type == shard.Float:
		return lisp.Float(v.Floats()[i])
	case v.has&(hasText|hasStrings) == hasText && v.text.borrowed:
		return lisp.String(strings.Clone(v.text.at(i)))
	case v.has&(hasText|hasStrings) == hasText:
		return lisp.String(v.text.at(i))
	case v.Type == shard.String:
		return lisp.String(v.Strings()[i])
	}
	return Box(v.Type, v.Ints()[i])
}

// Measure returns the least and greatest of the Ints in live, or zeros if there are none.
func (v *Vec) Measure(live *Mask) (low, high int64) {
	low, high = math.MaxInt64, math.MinInt64
	ints := v.Ints()
	for i := range new(Mask).Without(live, v.Nils).All() {
		low, high = min(low, ints[i]), max(high, ints[i])
	}
	if low > high {
		return 0, 0
	}
	return low, high
}

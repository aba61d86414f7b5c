package shard

import (
	"math"
	"slices"
	"strings"
	"sync"
)

// Wrap returns a plain, dense column that takes over v's memory. The vector
// holds at most MaxRows values and must not change afterwards.
func Wrap(v Vector) *Column {
	c := newColumn(&v)
	v.Nils = c.nils
	v.zeroNils()
	v.Nils = nil
	c.values = v
	return c
}

func newColumn(v *Vector) *Column {
	if v.Len() > MaxRows {
		panic("shard: too many rows for a column")
	}
	return &Column{typ: v.Type, rows: v.Len(), nils: v.Nils.fitted(v.Len()), values: Vector{Type: v.Type}}
}

// An encoder is the working memory of Encode.
type encoder struct {
	Scratch
	ids    []uint16
	filled []int64
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// release returns e to the pool, where it must keep no text alive.
func (e *encoder) release() {
	e.strings = nil
	encoders.Put(e)
}

// Encode returns v, of at most MaxRows values, in the lossless encoding that
// suits it best. The column shares no memory with v, not even the bytes of its
// strings.
func Encode(v Vector) *Column {
	c := newColumn(&v)
	switch present := c.rows - c.nils.Count(); {
	case present == 0:
		return nilColumn(v.Type, c.rows)
	case present <= c.rows/32 && !v.Type.UsesStrings():
		if sparse := encodeSparse(&v, c.nils); sparse != nil {
			return sparse
		}
	}
	e := encoders.Get().(*encoder)
	defer e.release()
	switch {
	case v.Type == Float:
		e.encodeFloats(c, fillNils(v.Floats, c.nils, &e.floats))
	case v.Type.UsesStrings():
		e.encodeStrings(c, v.Strings)
	default:
		e.encodeInts(c, fillNils(v.Ints, c.nils, &e.filled))
	}
	return c
}

// nilColumn returns a column of nothing but nils.
func nilColumn(t Type, rows int) *Column {
	if rows == 0 {
		return Wrap(Vector{Type: t})
	}
	c := &Column{typ: t, rows: rows, coding: Dictionary, layout: Constant, codes: Lanes{U8: []uint8{0}}}
	c.nils = fullBitmap(rows)
	c.dict = Vector{Type: t}
	c.dict.Append(Cell{Type: t})
	c.setStats(Stats{Nils: rows})
	return c
}

// fillNils returns the values with each nil replaced by a value that is
// present, so that the passes that follow need not look at the mask.
func fillNils[T any](values []T, nils Bitmap, buf *[]T) []T {
	if nils == nil {
		return values
	}
	present := 0
	for nils.Has(present) {
		present++
	}
	out := room(buf, len(values))
	copy(out, values)
	setAt(out, nils, values[present])
	return out
}

func (e *encoder) encodeInts(c *Column, values []int64) {
	low, high := intBounds(values)
	c.setStats(Stats{
		Min: Cell{Type: c.typ, Int: low}, Max: Cell{Type: c.typ, Int: high},
		Nils: c.nils.Count(), Sorted: c.nils == nil && slices.IsSorted(values),
	})
	span := uint64(high - low)
	if c.nils == nil && isSequence(values) {
		c.layout = Sequence
	} else if distinct, ids := e.fewDistinct(values, laneWidth(span)); distinct != nil {
		c.dict = Vector{Type: c.typ, Ints: setDictionary(c, distinct, ids, &e.Scratch)}
		return
	}
	switch {
	case span <= math.MaxUint32:
		c.coding, c.base, c.maxCode = Offset, low, uint32(span)
		c.setCodes(values, low, &e.Scratch)
	case c.layout == Sequence:
		c.values.Ints = []int64{values[0], values[1]}
	default:
		setAt(values, c.nils, 0)
		c.values.Ints = arrange(c, values, 8)
	}
}

// fewDistinct numbers the distinct values if a dictionary of them beats slots
// of the given width.
func (e *encoder) fewDistinct(values []int64, width int) (distinct []int64, ids []uint16) {
	limit := dictionaryLimit(len(values), width)
	if limit == 0 {
		return nil, nil
	}
	ids = room(&e.ids, len(values))
	distinct, _ = numberDistinct(values, limit, ids)
	return distinct, ids
}

func (e *encoder) encodeFloats(c *Column, values []float64) {
	ints := room(&e.filled, len(values))
	scale, decimal := findScale(values, ints)
	if decimal {
		low, high := intBounds(ints)
		power, span := powersOfTen[scale], uint64(high-low)
		c.setStats(Stats{
			Min: FloatCell(float64(low) / power), Max: FloatCell(float64(high) / power),
			Nils: c.nils.Count(), Sorted: c.nils == nil && slices.IsSorted(ints),
		})
		if distinct, _ := e.fewDistinct(ints, laneWidth(span)); distinct == nil && span <= math.MaxUint32 {
			c.coding, c.scale, c.base, c.maxCode = Decimal, uint8(scale), low, uint32(span)
			c.setCodes(ints, low, &e.Scratch)
			return
		}
	} else {
		c.setStats(measure(&Vector{Type: Float, Floats: values}, c.nils))
	}
	for i, f := range values {
		ints[i] = int64(math.Float64bits(f))
	}
	// -0.0 equals 0.0, so a dictionary or a run would confuse the two.
	negativeZero := slices.Contains(ints, math.MinInt64)
	if distinct, ids := e.fewDistinct(ints, 8); distinct != nil && !negativeZero && !c.stats.HasNaN {
		floats := make([]float64, len(distinct))
		for i, pattern := range distinct {
			floats[i] = math.Float64frombits(uint64(pattern))
		}
		c.dict = Vector{Type: Float, Floats: setDictionary(c, floats, ids, &e.Scratch)}
		return
	}
	setAt(values, c.nils, 0)
	if negativeZero {
		c.values.Floats = slices.Clone(values)
	} else {
		c.values.Floats = arrange(c, values, 8)
	}
}

func (e *encoder) encodeStrings(c *Column, values []string) {
	ids := room(&e.ids, len(values))
	if distinct, ok := numberDistinctStrings(values, c.nils, (len(values)+1)/2, ids); ok {
		c.dict = Vector{Type: c.typ, Strings: copyStrings(setDictionary(c, distinct, ids, &e.Scratch))}
		c.setStats(Stats{
			Min: c.dict.Get(0), Max: c.dict.Get(len(distinct) - 1),
			Nils: c.nils.Count(), Sorted: c.nils == nil && slices.IsSorted(values),
		})
		return
	}
	if c.nils != nil {
		values = slices.Clone(values)
		setAt(values, c.nils, "")
	}
	stats := measure(&Vector{Type: c.typ, Strings: values}, c.nils)
	stats.Min.Str, stats.Max.Str = strings.Clone(stats.Min.Str), strings.Clone(stats.Max.Str)
	c.setStats(stats)
	if uint64(totalLength(values)) > math.MaxUint32 {
		c.values.Strings = copyStrings(values)
	} else {
		c.text = packStrings(values)
	}
}
